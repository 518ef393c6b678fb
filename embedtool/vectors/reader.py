"""Recognising a vector file by its content."""

import codecs
import glob
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.files import read_lines, reading
from embedtool.vectors.archive import read_npz
from embedtool.vectors.binary import read_binary_rows
from embedtool.vectors.fasttext import MAGIC, read_fasttext
from embedtool.vectors.rows import Entries
from embedtool.vectors.text import HEADER, count_values, read_text_rows

_WORDS_SUFFIX = ".metadata.tsv"
_ZIP = b"PK\x03\x04"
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
    return path.with_name(path.stem + _WORDS_SUFFIX)


def read_vectors(path: Path, encoding: str, ignore_header_count: bool) -> Entries:
    with reading(path) as file:
        start = file.read(1 << 19)
    for magic, what in _NOT_VECTORS.items():
        if start.startswith(magic):
            raise EmbedtoolError(f"{path} is {what}.")
    if start.startswith(MAGIC):
        return read_fasttext(path, encoding)
    if start.startswith(_ZIP):
        return read_npz(path)
    first_line, _, body = start.partition(b"\n")
    header = HEADER.fullmatch(first_line.decode("latin-1"))
    if header and _is_binary(body, int(header[2])):
        declared = None if ignore_header_count else int(header[1])
        return read_binary_rows(path, declared, int(header[2]), encoding).finish()
    is_projector = b" " not in first_line and projector_words_path(path).exists()
    lines = _projector_lines(path, encoding) if is_projector else read_lines(path, encoding)
    return read_text_rows(path, lines, ignore_header_count).finish()


def holds_vectors(path: Path) -> bool:
    """Whether a file of a corpus is rather one that `export` could have written."""
    if path.name.endswith(_WORDS_SUFFIX):
        stem = path.name.removesuffix(_WORDS_SUFFIX)
        return any(
            other != path and holds_vectors(other)
            for other in path.parent.glob(f"{glob.escape(stem)}.*")
            if other.stem == stem
        )
    with reading(path) as file:
        start = file.read(1 << 16)
    if start.startswith((_ZIP, b"\x80\x04")):
        return b"words.npy" in start[:50] or b"gensim.models" in start[:50]
    first_line, _, body = start.partition(b"\n")
    if header := HEADER.fullmatch(first_line.decode("latin-1")):
        return (
            _is_binary(body, int(header[2])) or count_values(body.partition(b"\n")[0].decode("latin-1")) > 0
        )
    if not first_line.rstrip()[-1:].isdigit():
        return False
    rows = start.decode("latin-1").split("\n", 10)[:-1]
    sizes = {count_values(row) * ("." in row) for row in rows}
    return (
        len(rows) > 1
        and len(sizes) == 1
        and min(sizes) > 1
        and all(len(row.split()) <= min(sizes) + 1 for row in rows)
    )


def _is_binary(body: bytes, dim: int) -> bool:
    first_row = re.split(rb"[\r\n]", body.lstrip(b"\r\n"), maxsplit=1)[0]
    if count_values(first_row.decode("latin-1")) >= dim > 1:
        return False
    values = body.partition(b" ")[2][: 4 * dim]
    if dim == 1 and re.fullmatch(rb".*[ \t][-+.0-9e]+[ \t]*", first_row) and b"\0" not in body:
        return False
    try:
        codecs.utf_8_decode(values, "strict", False)
    except UnicodeDecodeError:
        return True
    return re.search(rb"[\0-\x08\x0e-\x1f]", body) is not None


def _projector_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    words_path = projector_words_path(path)
    words = [word for _, word in read_lines(words_path, encoding)]
    yield 0, f"{len(words)} {len(next(read_lines(path, encoding), (0, ''))[1].split())}"
    for word, row in zip_longest(words, read_lines(path, encoding)):
        if word is None or row is None:
            raise EmbedtoolError(f"{path} and {words_path} differ in length. Export them again.")
        yield row[0], f"{word}\t{row[1]}"
