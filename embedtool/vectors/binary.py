"""Reading word2vec binary: a header line, then each key, a space and little-endian floats."""

from pathlib import Path

import numpy as np

from embedtool.compute.resources import MAX_UNBROKEN
from embedtool.errors import quoted
from embedtool.io.files import reading
from embedtool.io.progress import log
from embedtool.vectors.rows import Rows

_BLOCK_BYTES = 1 << 22


def read_binary_rows(path: Path, declared: int | None, dim: int, encoding: str) -> Rows:
    rows = Rows(path, "entry", dim, declared)
    size = 4 * dim
    damaged: list[tuple[int, str]] = []
    pending = b""
    with reading(path) as file:
        file.readline()
        while block := file.read(_BLOCK_BYTES):
            pending += block
            keys: list[str] = []
            values, position = [], 0
            while 0 <= (space := pending.find(b" ", position)) < len(pending) - size:
                entry = rows.found + len(keys) + 1
                raw = pending[position:space].lstrip(b"\n")  # some writers end each entry with a newline
                if not raw or b"\n" in raw or b"\0" in raw:
                    raise rows.error(
                        entry, f"no key follows the {dim} values before it. The file is damaged."
                    )
                keys.append(raw.decode(encoding, "replace"))
                if "\ufffd" in keys[-1] and "\ufffd".encode() not in raw:
                    damaged.append((entry, keys[-1]))
                position = space + 1 + size
                values.append(pending[space + 1 : position])
            pending = pending[position:]
            if len(pending) > MAX_UNBROKEN:
                raise rows.error(rows.found + len(keys) + 1, "the key has no end. The file is damaged.")
            entries = list(range(rows.found + 1, rows.found + len(keys) + 1))
            rows.add(entries, keys, np.frombuffer(b"".join(values), "<f4").reshape(-1, dim))
    if pending.strip():
        raise rows.error(rows.found + 1, "the file ends inside this vector. It was cut short: get it again.")
    if damaged:
        log.warning(
            f"{path}, entry {damaged[0][0]}: the key is not valid {encoding} and was read as "
            f"{quoted(damaged[0][1])} ({len(damaged)} such keys in all). word2vec cuts long words inside a "
            "character; if the file has another encoding, give --encoding."
        )
    return rows
