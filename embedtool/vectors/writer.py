"""Writing each export format."""

import pickle
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import format_suffix, reading, write_text, writing
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.io.tables import as_text_cell
from embedtool.io.vector_files import HEADER, count_values
from embedtool.settings.stages import FORMATS
from embedtool.vectors.archive import write_npz
from embedtool.vectors.core import Vectors
from embedtool.vectors.halves import is_rounded, text_rows
from embedtool.vectors.reader import projector_words_path

_BY_SUFFIX = {".bin": "word2vec-bin", ".npz": "npz", ".kv": "gensim", ".tsv": "projector"}
_SPACE_SEPARATED = ("word2vec", "word2vec-bin", "glove", "tagger")
_SPACE = re.compile(r"\s")

# Keys that would not come back as they were written, here or in the format's own consumer.
_UNWRITABLE = {
    **dict.fromkeys(_SPACE_SEPARATED, r"^$|\0"),
    "projector": r"^\s*$|[\0\t\n\r]|^ | $",
    "npz": r"\0\Z",
}


def format_of(path: Path, format: str | None) -> str:
    return format or _BY_SUFFIX.get(format_suffix(path), "word2vec")


def vector_outputs(path: Path | None, format: str | None = None) -> list[Path | None]:
    """The files that an export writes. The projector's words may replace only those of an earlier export."""
    if path is None or format_of(path, format) != "projector":
        return [path]

    def is_of_this_export(words: Path) -> bool:
        with reading(words) as file:
            labels = file.read().splitlines()
        if not path.is_file() or b"\t" in b"".join(labels):
            return False
        with reading(path) as file:
            return sum(1 for _ in file) == len(labels)

    check_unnamed(projector_words_path(path), is_of_this_export)
    return [path, projector_words_path(path)]


def _without_spaces(vectors: Vectors, path: Path, format: str) -> Vectors:
    """With `_` for a space in a key, if a space ends the key in that format. The first of two alike stays."""
    spaced = [word for word in vectors.words if _SPACE.search(word)]
    if not spaced or format not in _SPACE_SEPARATED:
        return vectors
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        rows.setdefault(_SPACE.sub("_", word), row)
    lost = len(vectors.words) - len(rows)
    log.warning(
        f"In {path}, `_` stands for the space in {len(spaced):,} keys, such as {quoted(spaced[0])}."
        + f" {lost:,} keys are left out, since a more frequent one is then spelt alike." * (lost > 0)
    )
    return vectors.select(rows)


def write_vectors(
    vectors: Vectors, path: Path, format: str | None, skip_unwritable: bool, is_half: bool = False
) -> None:
    format = format_of(path, format)
    if format not in FORMATS:
        raise EmbedtoolError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    check_outputs(vector_outputs(path, format))
    vectors = _writable(_without_spaces(vectors, path, format), format, skip_unwritable)
    if is_half and np.abs(vectors.matrix).max() > np.finfo(np.float16).max:
        raise EmbedtoolError("A value is beyond 65,504, the most that float16 holds. Leave out --float16.")
    matrix = vectors.matrix.astype(np.float16) if is_half else vectors.matrix
    with writing(path) as file:
        if format == "gensim":
            keyed_vectors = vectors.to_gensim()
            keyed_vectors.vectors = np.asarray(matrix)
            pickle.dump(keyed_vectors, file, protocol=4)
        elif format == "npz":
            arrays = {
                name: array
                for name, array in vectors.arrays().items()
                if name not in {*vectors.state, "decimals"} - {"endings"}
            }
            write_npz(arrays | {"words": np.array(vectors.words), "vectors": matrix}, file)
        elif format == "projector":
            np.savetxt(file, matrix, _number(matrix), "\t")
            words = "".join(f"{as_text_cell(word)}\n" for word in vectors.words)
            write_text(projector_words_path(path), words)
        else:
            _write_rows(vectors.words, matrix, file, format)


def _number(matrix: Array) -> str:
    """Five digits identify a float16, and nine a float32."""
    return "%.5g" if matrix.dtype == np.float16 else "%.9g"


def _write_rows(words: list[str], matrix: Array, file: IO[bytes], format: str) -> None:
    if format.startswith("word2vec"):
        file.write(f"{len(words)} {matrix.shape[1]}\n".encode())
    rows: Iterable[bytes]
    if format == "word2vec-bin":
        rows = (b" " + row.astype("<f4").tobytes() for row in matrix)
    elif matrix.dtype == np.float16 or is_rounded(matrix):
        rows = text_rows(matrix)
    else:
        template = f" {_number(matrix)}".encode() * matrix.shape[1]
        rows = (template % tuple(row.tolist()) for row in matrix)
    file.writelines(b"%s%s\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True))


def _writable(vectors: Vectors, format: str, skip: bool) -> Vectors:
    bad = _unwritable_keys(vectors, format)
    if bad and (not skip or len(bad) == len(vectors.words)):
        raise EmbedtoolError(
            f"The {format} format cannot hold the key {quoted(bad[0])} ({len(bad)} such keys in all), so "
            "nothing was written. Export with --skip-unwritable to leave them out, or with --format npz."
        )
    if bad:
        log.warning(
            f"Left out {len(bad)} keys that the {format} format cannot hold, such as {quoted(bad[0])}."
        )
        left_out = set(bad)
        rows = {word: row for row, word in enumerate(vectors.words) if word not in left_out}
        return _writable(vectors.select(rows), format, skip)
    return vectors


def _unwritable_keys(vectors: Vectors, format: str) -> list[str]:
    if format not in _UNWRITABLE:
        return []
    bad = list(filter(re.compile(_UNWRITABLE[format]).search, vectors.words))
    if format == "projector":
        # The reader takes a file in which most keys end in a number for one with a wrong header.
        numbered = [word for word in vectors.words if " " in word and count_values(word)]
        bad += numbered if 2 * len(numbered) > len(vectors.words) else []
    first = vectors.words[0]
    looks_like_header = vectors.dim == 1 and HEADER.fullmatch(f"{first} {vectors.matrix[0, 0]:.9g}")
    if format in ("glove", "tagger", "projector") and (first.startswith("\ufeff") or looks_like_header):
        bad.append(first)
    return list(dict.fromkeys(bad))
