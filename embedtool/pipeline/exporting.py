"""Writing vectors, and the vectors of texts, for other tools."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from embedtool.corpus.languages import same_language
from embedtool.corpus.sources import read_each
from embedtool.errors import EmbedtoolError
from embedtool.exports.folders import check_folder, writing_folder
from embedtool.io.files import PathLike, Paths, as_paths, name_files, writing
from embedtool.io.guard import check_outputs
from embedtool.io.progress import log, progress
from embedtool.pipeline.stages import RunLike, Source, as_run, current_stages, load, source_files
from embedtool.runs.folder import Trained
from embedtool.runs.inputs import find_corpus
from embedtool.settings.stages import EXPORTS, SYNONYM_COSINE, SYNONYM_WORDS, TextSettings, VectorFileSettings
from embedtool.vectors import Vectors
from embedtool.vectors.writer import format_of, vector_outputs, with_rows, write_vectors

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
    """Write `vectors`, by default the run's last stage. Without `format`, the suffix decides."""
    folder, [path] = as_run(run), as_paths(output)
    format = format_of(path, format)
    _check(format, max_vocab, float16, threshold)
    if format in _FOLDERS:
        check_folder(path)
    else:
        check_outputs(vector_outputs(path, format), source_files(vectors))
    source = current_stages(folder)[-1] if vectors is None else vectors
    found = load(
        source, folder, VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    )
    if format == "model2vec":
        from embedtool.exports.static_model import write_model2vec

        with writing_folder(path) as new:
            write_model2vec(found.vectors, max_vocab, new, float16)
    elif format == "spacy":
        from embedtool.exports.spacy_pipeline import write_spacy

        with writing_folder(path) as new:
            write_spacy(_most_frequent(found.vectors, max_vocab), new)
    elif format == "synonyms":
        _write_synonyms(found, path, max_vocab or SYNONYM_WORDS, threshold or SYNONYM_COSINE)
    else:
        entries = _most_frequent(found.vectors, max_vocab)._entries
        if float16 and max(entries.matrix.max(), -entries.matrix.min()) > np.finfo(np.float16).max:
            raise EmbedtoolError(
                "A value is beyond 65,504, the most that float16 holds. Leave out --float16."
            )
        entries = entries._replace(matrix=entries.matrix.astype(np.float16)) if float16 else entries
        write_vectors(entries, path, format, skip_unwritable)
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
    rows = np.sort(vectors._terms.by_frequency[:count]).tolist()
    return Vectors._of(with_rows(vectors._entries, {vectors.words[row]: row for row in rows}))


def _write_synonyms(found: Trained, path: Path, most: int, threshold: float) -> None:
    from embedtool.exports.synonyms import write_synonyms
    from embedtool.graphs.lexicons.opposites import Opposites
    from embedtool.graphs.lexicons.wordnet import WordNet

    words, tokenizer = found.vectors.words, found.vectors._notes.tokenizer
    pairs = [(words[a], words[b]) for a, b in zip(*found.arrays.get("antonyms", ()), strict=True)]
    is_english = not tokenizer or same_language(tokenizer.lang, "en")
    opposites = Opposites(WordNet.bundled() if is_english else None, pairs)
    write_synonyms(_most_frequent(found.vectors, most), path, threshold, opposites)


def embed(
    texts: Paths,
    *,
    output: PathLike,
    vectors: Source | None = None,
    run: RunLike | None = None,
    text_field: str | None = None,
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
) -> tuple[int, int]:
    """Write a NumPy file with a row for each line or record of the files `texts`. Returns its shape."""
    files, path = find_corpus(texts), Path(output)
    check_outputs([path], files, source_files(vectors))
    settings = TextSettings(encoding=encoding, text_field=text_field)

    def each() -> Iterator[str]:
        return (text for file in files for text in read_each(file, settings))

    count, empty = sum(1 for _ in each()), 0
    reading = VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    found, header = load(vectors, as_run(run), reading).vectors, io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (count, found.dim)})
    with writing(path) as file, progress("Embedding", count, "texts") as advance:
        file.write(header.getvalue())
        for rows in found._embedder.batches(each()):
            file.write(rows.astype("<f4", copy=False).data)
            empty += int((~rows.any(axis=1)).sum())
            advance(len(rows))
    log.info(
        f"Wrote the vectors of {count:,} texts of {name_files(files)} to {path}."
        + f" {empty:,} have no known word, and are zeros." * bool(empty)
    )
    return count, found.dim
