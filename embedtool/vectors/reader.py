"""Recognising a vector file by its content."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.files import read_lines, reading
from embedtool.io.manifest import last_stage_file
from embedtool.io.tables import from_text_cell
from embedtool.io.vector_files import HEADER, WORDS_SUFFIX, ZIP, is_binary
from embedtool.vectors.archive import read_npz, read_safetensors
from embedtool.vectors.binary import read_binary_rows
from embedtool.vectors.core import Vectors
from embedtool.vectors.fasttext import MAGIC, read_fasttext
from embedtool.vectors.text import read_text_rows

_SAFETENSORS = b'\0\0\0\0{"'  # the end of its header's length, and the start of that
_NOT_VECTORS = {
    b"\x1f\x8b": "compressed with gzip. Add .gz to its name",
    b"\x93NUMPY": "a bare NumPy array, which has no words. Save `words` and `vectors` in one .npz file",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "a pickle, such as a gensim model. Opening a pickle can run code, so embedtool never does. If you "
        "trust it, load it in gensim and call save_word2vec_format or embedtool.Vectors.from_gensim",
    ),
}


def projector_words_path(path: Path) -> Path:
    return path.with_name(path.stem + WORDS_SUFFIX)


def read_vectors(path: Path, encoding: str, ignore_header_count: bool) -> Vectors:
    path = last_stage_file(path) if path.is_dir() else path
    with reading(path) as file:
        start = file.read(1 << 19)
    for magic, what in _NOT_VECTORS.items():
        if start.startswith(magic):
            raise EmbedtoolError(f"{path} is {what}.")
    if start.startswith(MAGIC):
        return read_fasttext(path, encoding)
    if start.startswith(ZIP):
        return read_npz(path)
    if start[4:10] == _SAFETENSORS:
        return read_safetensors(path)
    first_line, _, body = start.partition(b"\n")
    header = HEADER.fullmatch(first_line.decode("latin-1"))
    if header and is_binary(body, int(header[2])):
        declared = None if ignore_header_count else int(header[1])
        return read_binary_rows(path, declared, int(header[2]), encoding).finish()
    is_projector = b" " not in first_line and projector_words_path(path).exists()
    lines = _projector_lines(path, encoding) if is_projector else read_lines(path, encoding)
    return read_text_rows(path, lines, ignore_header_count).finish()


def _projector_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    words_path = projector_words_path(path)
    words = [from_text_cell(word) for _, word in read_lines(words_path, encoding)]
    yield 0, f"{len(words)} {len(next(read_lines(path, encoding), (0, ''))[1].split())}"
    for word, row in zip_longest(words, read_lines(path, encoding)):
        if word is None or row is None:
            raise EmbedtoolError(f"{path} and {words_path} differ in length. Export them again.")
        yield row[0], f"{word}\t{row[1]}"
