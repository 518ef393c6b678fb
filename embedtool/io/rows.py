"""The one reader of tables: rows of CSV, TSV and workbooks, and objects of JSON and Parquet.

The suffix names the format. Only the delimiter is told from the content.
"""

import ast
import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from embedtool.compute.resources import MAX_UNBROKEN
from embedtool.errors import EmbedtoolError, line_error, quoted, reason
from embedtool.io.archives import check_zip
from embedtool.io.files import format_suffix, opening, read_lines, read_within, reading
from embedtool.io.progress import log

DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON, PARQUET = (".jsonl", ".ndjson", ".json"), ".parquet"
JSON_START = re.compile(r'\s*\{\s*"[^"\n]*"\s*:|\s*\[\s*\{\s*"')
BYTES = re.compile(r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\[\\'"nrt]|\\x[0-9a-f]{2})*+\1""")

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_PARQUET_ROWS = 1024  # at once


class Row(NamedTuple):
    line: int  # where it starts
    cells: list[str]


def as_text(value: object) -> str:
    """A cell of any format. A missing one is empty, and Python's `b'...'` is decoded."""
    if isinstance(value, str):
        if not (value.startswith(("b'", 'b"')) and BYTES.fullmatch(value)):
            return value
        value = ast.literal_eval(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace").replace("\0", " ")
    if isinstance(value, float):  # a workbook has no other numbers
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def delimiter_of(lines: Sequence[str], columns: int = 2) -> str | None:
    """Of tab, semicolon and comma, the first that gives all rows one width, or else most rows `columns`."""
    lines, ragged = [part for line in lines for part in line.split("\n") if part.strip()], []
    for delimiter in "\t;,":
        if delimiter == "\t" and _tabs_a_line(lines):
            widths = [line.count("\t") + 1 for line in lines]
        else:
            widths = [len(cells) for cells in _reader(lines, delimiter, strict=False)]
        if len(set(widths)) == 1 and widths[0] >= columns:
            return delimiter
        if 2 * sum(width >= columns for width in widths) >= max(len(widths), 1):
            ragged.append(delimiter)
    return ragged[0] if ragged else None


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_UNBROKEN))
    ended = (f"{line}\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _tabs_a_line(lines: Iterable[str]) -> int:
    """The fewest in a line below the titles, or 0 if a cell may span lines.

    Such a cell leaves a line that has an open quote, and fewer tabs than a whole row.
    """
    counts = ((line.count("\t"), line.count('"') % 2) for line in lines if line.strip())
    found = set(dropwhile(lambda count: not count[0], counts))
    tabs, is_open = min(found, default=(0, 0))
    return 0 if is_open and any(count > tabs for count, _ in found) else tabs


def cells_of(line: str, delimiter: str) -> list[str]:
    """Of a row that is one line. If its quotes are not as CSV has them, they are text."""
    if '"' in line:
        try:
            return list(next(_reader([line], delimiter, strict=True)))
        except csv.Error:
            pass
    return line.split(delimiter)


def read_rows(path: Path, encoding: str, columns: int = 2) -> Iterator[Row]:
    """Blank rows too. With no delimiter that gives `columns` cells, the table has one column."""
    if format_suffix(path) in WORKBOOKS:
        return iter(_sheet(path, path.stat().st_mtime_ns))
    sample = opening(path, encoding).split("\n")
    skipped = int(sample[0].startswith("sep="))  # Excel's
    return delimited_rows(path, encoding, delimiter_of(sample[skipped:-1] or sample, columns), skipped)


def delimited_rows(path: Path, encoding: str, delimiter: str | None, skipped: int = 0) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        return (line.lstrip("\ufeff") for number, line in read_lines(path, encoding) if number > skipped)

    if delimiter == "\t" and (tabs := _tabs_a_line(lines())):
        for number, line in enumerate(lines(), skipped + 1):
            yield Row(number, _tabbed_cells(line, tabs + 1))
        return
    rows, number = _reader(lines(), delimiter or "\0", strict=True), skipped + 1
    try:
        for cells in rows:
            yield Row(number, cells)
            number = skipped + rows.line_num + 1
    except csv.Error as error:
        remedy = "Put quotes around a cell that holds the separator, and double a quote inside it."
        raise line_error(path, number, f"the row cannot be read ({reason(error)}). {remedy}") from error


def _tabbed_cells(line: str, width: int) -> list[str]:
    """In most TSV files a quote is text. It is markup only around a whole cell."""
    cells = line.split("\t")
    if '"' not in line:
        return cells
    if len(cells) > width and len(joined := cells_of(line, "\t")) == width:
        return joined
    return [found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell for cell in cells]


@lru_cache(maxsize=1)  # its heading is looked at before it is read
def _sheet(path: Path, version: int) -> list[Row]:
    """The visible one with the most rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with reading(path) as file:
        data = BytesIO(file.read())
    check_zip(path, data)
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data.getvalue()))
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        problem = f"cannot be read as a workbook ({reason(error)})"
        raise EmbedtoolError(f"{path} {problem}. Save it again, with no password.") from error
    if not sheets:
        return []
    sheet = max(sheets, key=lambda each: each.height)
    if len(sheets) > 1:
        log.info(f"{path} has {len(sheets)} sheets. Only the longest is read, which is {quoted(sheet.name)}.")
    rows = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
    return [Row(number, [as_text(cell).replace("\0", " ") for cell in cells]) for number, cells in rows]


def holds_objects(path: Path, encoding: str) -> bool:
    """Or else it holds rows."""
    if (suffix := format_suffix(path)) in (*JSON, PARQUET, *WORKBOOKS):
        return suffix not in WORKBOOKS
    return bool(JSON_START.match(opening(path, encoding)))


def read_objects(
    path: Path, encoding: str, is_wanted: Callable[[str], bool] = bool
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line, or else its place from 1. The fields that are not wanted may come as None."""
    if format_suffix(path) == PARQUET:
        return enumerate(_parquet(path, is_wanted), 1)
    if opening(path, encoding).lstrip().startswith("["):
        return _json_list(path, encoding)
    return (
        (number, _object(path, number, _decoded(path, number, line)))
        for number, whole in read_lines(path, encoding)
        if (line := whole.lstrip("\ufeff").strip())
    )


def _decoded(path: Path, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        problem = (
            f"not JSON ({getattr(error, 'msg', error)}). Give one object a line, or one list of objects."
        )
        raise line_error(path, line + getattr(error, "lineno", 1) - 1, problem) from error


def _object(path: Path, line: int, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise line_error(path, line, "not a JSON object. Give one object a line, or one list of objects.")
    return value


def _json_list(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    text = read_within(path, encoding, "`jq -c '.[]'` makes JSON Lines of it, which have no limit.")
    return ((number, _object(path, 1, each)) for number, each in enumerate(_decoded(path, 1, text), 1))


def _parquet(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise EmbedtoolError(f"{path} needs pyarrow. Install it: pip install 'embedtool[parquet]'") from error
    try:
        with ParquetFile(path) as file:
            empty = dict.fromkeys(file.schema_arrow.names)
            for batch in file.iter_batches(_PARQUET_ROWS, columns=list(filter(is_wanted, empty))):
                yield from (empty | each for each in batch.to_pylist())
    except (pyarrow.ArrowException, OSError) as error:
        raise EmbedtoolError(f"{path} cannot be read as Parquet ({reason(error)}). Get it again.") from error
