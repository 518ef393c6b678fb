"""How files of vectors start, so that they are read in the right format and never taken for text."""

import codecs
import glob
import re
from itertools import takewhile
from pathlib import Path

from embedtool.io.files import reading
from embedtool.io.tables import FLOAT

HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
FIELD = re.compile(r"[^ \t]+")
WORDS_SUFFIX = ".metadata.tsv"  # of the projector's second file
ZIP = b"PK\x03\x04"


def count_values(line: str) -> int:
    """How many numbers end the line, leaving something for the key."""
    fields = FIELD.findall(line)
    candidates = fields if line.startswith("  ") else fields[1:]
    return sum(1 for _ in takewhile(FLOAT.fullmatch, reversed(candidates)))


def holds_vectors(path: Path) -> bool:
    """Whether a file of a corpus is rather one that `export` could have written."""
    if path.name.endswith(WORDS_SUFFIX):
        stem = path.name.removesuffix(WORDS_SUFFIX)
        return any(
            other != path and holds_vectors(other)
            for other in path.parent.glob(f"{glob.escape(stem)}.*")
            if other.stem == stem
        )
    with reading(path) as file:
        start = file.read(1 << 16)
    if start.startswith((ZIP, b"\x80\x04")):
        return b"words.npy" in start[:50] or b"gensim.models" in start[:50]
    first_line, _, body = start.partition(b"\n")
    if header := HEADER.fullmatch(first_line.decode("latin-1")):
        return is_binary(body, int(header[2])) or count_values(body.partition(b"\n")[0].decode("latin-1")) > 0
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


def is_binary(body: bytes, dim: int) -> bool:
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
