"""Reading word2vec text, GloVe and fastText `.vec`: a key and its values on each line."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io.progress import log
from embedtool.io.tables import FLOAT
from embedtool.io.vector_files import FIELD, HEADER, count_values
from embedtool.vectors.rows import Rows

_BATCH = 2000


def read_text_rows(path: Path, lines: Iterable[tuple[int, str]], ignore_header_count: bool) -> Rows:
    remaining = ((number, text) for number, line in lines if (text := line.rstrip(" \t")))
    sample = list(islice(remaining, 100))
    if not sample:
        raise EmbedtoolError(f"{path} is empty: it holds no vectors. Check the path.")
    if header := HEADER.fullmatch(sample[0][1]):
        declared, dim = None if ignore_header_count else int(header[1]), int(header[2])
        sample = sample[1:]
    else:
        # A key such as "route 66" ends in a number, so no single row settles the dimension.
        [(dim, _)] = Counter(count_values(line) for _, line in sample).most_common(1)
        declared = None
        if not dim:
            raise line_error(
                path,
                sample[0][0],
                f"expected a word and then numbers with decimal points, all separated by spaces, but found "
                f"{quoted(sample[0][1])}. Is this a file of word vectors?",
            )
    rows = Rows(path, "line", dim, declared)
    overlong: list[tuple[int, str]] = []
    remaining_lines = chain(sample, remaining)
    while batch := list(islice(remaining_lines, _BATCH)):
        numbers = [number for number, _ in batch]
        keys, texts = zip(*(_split(rows, *item) for item in batch), strict=True)
        overlong += [(n, key) for n, key in zip(numbers, keys, strict=True) if count_values(key)]
        rows.add(numbers, list(keys), _parse(rows, numbers, texts))
    _report_overlong(rows, overlong)
    return rows


def _split(rows: Rows, number: int, line: str) -> tuple[str, str]:
    """The key and the text of its values. The key may hold spaces."""
    key, _, values = line.partition(" ")
    if key and values.count(" ") == rows.dim - 1 and "  " not in line and "\t" not in line:
        return key, values
    fields = list(FIELD.finditer(line))
    start = fields[-rows.dim].start() if len(fields) >= rows.dim else 0
    if start < 2:
        raise rows.error(
            number,
            f"expected {rows.dim} values after the key, found {count_values(line)}. "
            "If the file was cut short, get it again.",
        )
    key = line[: start - 1]
    return key.strip(" \t") or key, line[start:]


def _parse(rows: Rows, numbers: list[int], texts: tuple[str, ...]) -> Array:
    try:
        values = np.loadtxt(texts, np.float32, comments=None, ndmin=2)
        if values.shape == (len(texts), rows.dim):
            return values
    except ValueError:
        pass
    fields = ((n, field) for n, text in zip(numbers, texts, strict=True) for field in FIELD.findall(text))
    number, field = next((n, field) for n, field in fields if not FLOAT.fullmatch(field))
    raise rows.error(
        number,
        f"expected {rows.dim} values, but {quoted(field)} is not a number. Correct or remove the line.",
    )


def _report_overlong(rows: Rows, overlong: list[tuple[int, str]]) -> None:
    """A row with one number too many looks just like a key that ends in a number."""
    if not overlong:
        return
    number, key = overlong[0]
    if 2 * len(overlong) > rows.found:
        found = rows.dim + count_values(key)
        raise rows.error(
            number, f"expected {rows.dim} values, found {found}. Correct the header or the rows."
        )
    log.warning(
        f"{rows.path}, line {number}: read {quoted(key)} as a key that ends in a number, since a vector has "
        f"{rows.dim} values ({len(overlong)} such keys in all)."
    )
