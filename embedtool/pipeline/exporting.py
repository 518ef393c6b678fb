"""Writing vectors, and the vectors of texts, for other tools."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from embedtool.corpus.reading.finding import find_corpus
from embedtool.corpus.reading.listing import Listing, holds_ids, ids_beside
from embedtool.corpus.reading.survey import describe, idle_on
from embedtool.errors import EmbedtoolError
from embedtool.exports.folders import check_folder, writing_folder
from embedtool.io.files import PathLike, Paths, as_paths, together, writing
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log, progress
from embedtool.pipeline.sources import (
    RunLike,
    Source,
    as_run,
    current_stages,
    for_texts,
    load,
    source_files,
    stage_in,
)
from embedtool.runs.outputs import note_output
from embedtool.settings.options import changed, warn_unused
from embedtool.settings.stages import (
    EXPORTS,
    PER,
    SYNONYM_COSINE,
    SYNONYM_WORDS,
    TextSettings,
    VectorFileSettings,
)
from embedtool.vectors import Vectors
from embedtool.vectors.writer import format_of, vector_outputs, write_vectors

_FOLDERS = ("spacy", "model2vec")
_WITHOUT_HALVES = ("word2vec-bin", "spacy", "synonyms")


def export(
    vectors: Source | None = None,
    *,
    output: PathLike,
    format: str | None = None,
    run: RunLike | None = None,
    skip_unwritable: bool = False,
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
    max_vocab: int | None = None,
    float16: bool = False,
    threshold: float | None = None,
) -> Path:
    """Write `vectors`, by default the run's last stage, or for model2vec its text vectors.

    Without `format`, the suffix decides.
    """
    folder, [path] = as_run(run), as_paths(output)
    format = format_of(path, format)
    _check(format, max_vocab, float16, threshold)
    if format in _FOLDERS:
        check_folder(path)
    else:
        check_outputs(vector_outputs(path, format), source_files(vectors), run=run)
    source = for_texts(vectors, folder) if format == "model2vec" else vectors
    source = current_stages(folder)[-1] if source is None else source
    found = load(
        source, folder, VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    )
    if format == "model2vec":
        from embedtool.exports.static_model import write_model2vec

        with writing_folder(path) as new:
            write_model2vec(found, max_vocab, new, float16)
    elif format == "spacy":
        from embedtool.exports.spacy_pipeline import write_spacy

        with writing_folder(path) as new:
            write_spacy(_most_frequent(found, max_vocab), new)
    elif format == "synonyms":
        from embedtool.pipeline.texts.synonyms import export_synonyms

        export_synonyms(found, source, folder, path, max_vocab or SYNONYM_WORDS, threshold or SYNONYM_COSINE)
    else:
        write_vectors(_most_frequent(found, max_vocab), path, format, skip_unwritable, float16)
    if folder and (stage := stage_in(source)) and format != "synonyms":
        note_output(folder, path, stage, format, follows=False)
    log.info(f"Wrote {source} to {path}.")
    return path


def _check(format: str, max_vocab: int | None, float16: bool, threshold: float | None) -> None:
    if format not in EXPORTS:
        raise EmbedtoolError(f"There is no format {format!r}. Choose from {', '.join(EXPORTS)}.")
    if max_vocab is not None and max_vocab < 1:
        raise EmbedtoolError(f"--max-vocab must be at least 1, not {max_vocab}.")
    if float16 and format in _WITHOUT_HALVES:
        raise EmbedtoolError(f"The {format} format has no float16. Leave out --float16, or use --format npz.")
    if threshold is not None and not 0 < threshold <= 1:
        raise EmbedtoolError(f"--threshold is a cosine above 0 and at most 1, not {threshold}.")
    if threshold and format != "synonyms":
        log.warning("--threshold has no effect without --format synonyms.")


def _most_frequent(vectors: Vectors, count: int | None) -> Vectors:
    if count is None or count >= len(vectors):
        return vectors
    rows = np.sort(vectors.by_frequency[:count]).tolist()
    return vectors.select({vectors.words[row]: row for row in rows})


def embed(
    texts: Paths,
    *,
    output: PathLike,
    vectors: Source | None = None,
    run: RunLike | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    per: str = "line",
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
) -> tuple[int, int]:
    """Write a NumPy file with a row for each document of `texts`, and their ids beside it. Returns its shape.

    Plain text has a document `per` line or file.
    """
    if per not in PER:
        raise EmbedtoolError(f"--per cannot be {per!r}. Choose from {', '.join(PER)}.")
    reading = {"text_field": text_field, "id_field": id_field, "include": include, "exclude": exclude}
    settings, path = changed(TextSettings(encoding=encoding), reading), Path(output)
    corpus, ids_path = find_corpus(texts, settings), ids_beside(path)
    check_outputs([path, ids_path], corpus.files, source_files(vectors), run=run)
    check_unnamed(ids_path, holds_ids)
    log.info(f"Reading {describe(corpus.files, settings)}{corpus.note}.")
    warn_unused(settings, when=idle_on(corpus.files, settings))
    documents, empty = Listing(corpus, settings, per == "line", path.parent), 0
    stored = VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    found, header = load(for_texts(vectors, as_run(run)), as_run(run), stored), io.BytesIO()
    shape = documents.count, found.dim
    npy.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    with together(), progress("Embedding", documents.count, "texts") as advance:
        with writing(path) as file:
            file.write(header.getvalue())
            for rows in found.embedder.batches(documents.texts()):
                file.write(rows.astype("<f4", copy=False).data)
                empty += int((~rows.any(axis=1)).sum())
                advance(len(rows))
        documents.write_ids(ids_path)
    log.info(
        f"Wrote the vectors of {documents.count:,} texts to {path}, and their ids to {ids_path}."
        + f" {empty:,} have no known word, and are zeros." * bool(empty)
    )
    return shape
