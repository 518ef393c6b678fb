"""Finding the vectors that a caller names."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, fingerprint
from embedtool.io.layout import ALL_STAGES, CONTROLS, STAGES, TEXTS
from embedtool.io.manifest import Record, last_stage_file
from embedtool.io.progress import log
from embedtool.runs.folder import Run
from embedtool.settings.stages import VectorFileSettings
from embedtool.settings.tasks import NO_VECTORS, RANDOM
from embedtool.vectors import Vectors

Source: TypeAlias = Vectors | PathLike  # a string that names a stage means that stage of the run
Sources: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]
RunLike: TypeAlias = PathLike  # or a `Run`, which is one


def as_run(run: RunLike | None) -> Run | None:
    return run if run is None or isinstance(run, Run) else Run(run)


def check_device(name: str) -> None:
    """Refuse a missing device before any work. The CPU needs no check, and so no torch."""
    if name != "cpu":
        from embedtool.neural.devices import torch_device

        torch_device(name)


def stage_in(source: Source | None) -> str | None:
    return source if isinstance(source, str) and source in ALL_STAGES else None


def load(source: Source | None, run: Run | None, settings: VectorFileSettings) -> Vectors:
    """Without a `source`, the run's last stage."""
    source = current_stages(run)[-1] if source is None else source
    if isinstance(source, Vectors):
        return source
    if isinstance(source, str) and source in (*ALL_STAGES, *CONTROLS):
        if run is None:
            raise EmbedtoolError(f"{source!r} names a stage, so give `run`. For a file, write './{source}'.")
        return run.vectors(source) if source in ALL_STAGES else _control(run, CONTROLS[source], settings)
    if not Path(source).exists():
        raise EmbedtoolError(
            f"{os.fspath(source)}: no such file. Give a file of vectors, a run folder, or a stage: "
            f"{', '.join(ALL_STAGES)}."
        )
    return Vectors.load(source, encoding=settings.encoding, ignore_header_count=settings.ignore_header_count)


def for_texts(source: Source | None, run: Run | None) -> Source:
    """What embeds texts. For a run that is its text vectors, or else its last stage."""
    if source is None:
        return TEXTS if run and run.has_texts else current_stages(run)[-1]
    if (
        source_files(source)
        and not isinstance(source, Vectors)
        and Path(source).is_dir()
        and Run(source).has_texts
    ):
        return Path(source, Path(Run(source).record(TEXTS)["file"]).name)
    return source


def _control(run: Run, stage: str, reading: VectorFileSettings) -> Vectors:
    from embedtool.graphs.controls import control_of

    record = run.record(stage) if stage in run.stages() else {}
    source = _start_of(run, stage, record["start"]) if "start" in record else current_stages(run, stage)[-1]
    start = load(source, run, reading)
    return control_of(stage, start, run).spelt_by(start.tokenizer, start.subwords)


def _start_of(run: Run, stage: str, origin: dict[str, str] | None) -> Source:
    match origin:
        case {"stage": name, "file": file} if run.record(name)["file"] == file:
            return name
        case {"path": path, "sha256": known} if (
            Path(path).is_file() and fingerprint(Path(path))["sha256"] == known
        ):
            return Path(path)
    cause = "its start is no longer at hand, or has changed" if origin else "it began from random vectors"
    raise EmbedtoolError(f"The {stage} stage has no control: {cause}. Train it from a stage or a file.")


def source_files(sources: Sources | None) -> list[Source]:
    """Those of `sources` that may be files, for `check_outputs`."""
    names = (*ALL_STAGES, *CONTROLS, RANDOM, NO_VECTORS)
    named = named_sources(sources, None).values() if sources else ()
    return [source for source in named if source not in names]


def origin(source: Source | None, run: Run) -> Record | None:
    """What identifies start vectors in the manifest."""
    if source is None or isinstance(source, Vectors):
        return None if source is None else {"in_memory": repr(source)}
    if isinstance(source, str) and source in CONTROLS:
        return {"control": source}
    if stage := stage_in(source):
        return {"stage": stage, "file": run.record(stage)["file"]}
    return fingerprint(last_stage_file(Path(source)) if Path(source).is_dir() else Path(source))


def current_stages(run: Run | None, before: str | None = None) -> list[str]:
    """The run's stages that are not stale, up to `before`. There must be one."""
    wanted = STAGES[: STAGES.index(before)] if before else STAGES
    stages = [stage for stage in run.stages() if stage in wanted] if run else []
    if not stages:
        usual = [stage for stage in wanted if stage != "blend"]
        where = f"{run.path} has no {' or '.join(usual)} stage" if run else "No vectors and no run were given"
        raise EmbedtoolError(f"{where}. Run `embedtool word2vec CORPUS` first, or name a file of vectors.")
    return stages


def named_sources(sources: Sources | None, run: Run | None) -> Mapping[str, Source]:
    """Several sets of vectors under the names that output shows. The default is the run's stages."""
    if sources is None:
        sources = current_stages(run)
        for stale in sorted(set(run.stages(include_stale=True) if run else ()) - set(sources)):
            log.warning(f"The {stale} stage is stale and is left out. Run `embedtool {stale}` again.")
    if isinstance(sources, Vectors | str | os.PathLike):
        sources = [sources]
    if not isinstance(sources, Mapping):
        sources = {
            f"vectors {number}" if isinstance(source, Vectors) else os.fspath(source): source
            for number, source in enumerate(sources, 1)
        }
    if not sources:
        raise EmbedtoolError("No vectors were given. Name at least one stage or file.")
    return sources


def load_named(sources: Sources | None, run: Run | None, settings: VectorFileSettings) -> dict[str, Vectors]:
    return {name: load(source, run, settings) for name, source in named_sources(sources, run).items()}
