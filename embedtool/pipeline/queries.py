"""Taking vectors out of a run: exports and neighbours."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from embedtool.errors import UnknownWordError, quoted
from embedtool.io.files import PathLike, as_paths
from embedtool.io.guard import check_outputs
from embedtool.io.progress import log
from embedtool.io.spelling import key_in
from embedtool.pipeline.stages import (
    RunLike,
    Source,
    Sources,
    as_run,
    current_stages,
    load,
    load_named,
    source_files,
)
from embedtool.settings.stages import VectorFileSettings
from embedtool.vectors import Vectors
from embedtool.vectors.writer import vector_outputs


def export(
    vectors: Source | None = None,
    *,
    output: PathLike,
    format: str | None = None,
    run: RunLike | None = None,
    skip_unwritable: bool = False,
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
) -> Path:
    """Write `vectors`, by default the run's last stage. Without `format`, the suffix decides."""
    folder, [path] = as_run(run), as_paths(output)
    check_outputs(vector_outputs(path, format), source_files(vectors))
    source = current_stages(folder)[-1] if vectors is None else vectors
    found = load(
        source, folder, VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    )
    found.vectors.save(path, format, skip_unwritable=skip_unwritable)
    log.info(f"Wrote {source} to {path}.")
    return path


def similar(
    words: str | Iterable[str],
    vectors: Sources | None = None,
    *,
    count: int = 10,
    run: RunLike | None = None,
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
) -> dict[str, dict[str, list[tuple[str, float]]]]:
    """Each word's neighbours and their cosines in each set of vectors, by default the run's stages.

    A word that a set lacks is tried in its other spellings, and then has no neighbours there.
    """
    settings = VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    sets = {name: found.vectors for name, found in load_named(vectors, as_run(run), settings).items()}
    neighbours = {
        word: {name: nearest_if_known(found, word, count) for name, found in sets.items()}
        for word in ([words] if isinstance(words, str) else words)
    }
    unknown = [word for word in neighbours if all(key_in(s, word) is None for s in sets.values())]
    if unknown:
        close = difflib.get_close_matches(unknown[0].lower(), next(iter(sets.values())).words[:100_000], n=1)
        hint = f" Did you mean {quoted(close[0])}?" if close else ""
        message = f"There is no vector for {', '.join(map(quoted, unknown))}.{hint}"
        if len(unknown) == len(neighbours):
            raise UnknownWordError(message)
        log.warning(message)
    return neighbours


def nearest_if_known(vectors: Vectors, word: str, count: int) -> list[tuple[str, float]]:
    key = key_in(vectors, word)
    return [] if key is None else vectors.nearest(key, count)
