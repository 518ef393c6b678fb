"""The texts of a corpus whose records have other fields too: JSON Lines, CSV and TSV."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from embedtool.compute.resources import MAX_UNBROKEN
from embedtool.errors import EmbedtoolError, line_error, quoted, reason
from embedtool.io.files import read_lines
from embedtool.io.tables import column_name

_TITLE_LINES = 10  # that may stand above a header


class Column(NamedTuple):
    """Where a table has its text."""

    delimiter: str
    place: int
    width: int
    header_line: int  # 0 if there is none


def json_texts(path: Path, field: str, encoding: str) -> Iterator[str]:
    for number, line in read_lines(path, encoding):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            remedy = "JSON Lines has one object a line. `jq -c '.[]'` makes that of a list."
            raise line_error(path, number, f"not JSON ({error}). {remedy}") from error
        if not isinstance(record, dict):
            raise line_error(path, number, "not one JSON object. `jq -c '.[]'` makes JSON Lines of a list.")
        if not isinstance(record.get(field), str):
            remedy = f"Name the right one with --text-field (found: {', '.join(map(quoted, record))})."
            raise line_error(path, number, f"no text in the field {field!r}. {remedy}")
        # JSON escapes can spell characters that no text file holds.
        yield re.sub("[\0\ud800-\udfff]", " ", re.sub("\r\n?", "\n", record[field]))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def find_column(opening: str, field: str) -> Column | None:
    """The column that a header calls `field`. A number counts the columns of a table with no header."""
    lines = opening.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    for number, line in enumerate(lines, 1):
        for delimiter in "\t;,":
            names = list(map(column_name, _cells(line, delimiter)))
            if len(names) > 1 and column_name(field) in filter(None, names) and not field.isdecimal():
                return Column(delimiter, names.index(column_name(field)), len(names), number)
    delimiter, cells = first_row(opening)
    if len(cells) == 1 and column_name(cells[0]) == column_name(field):
        return Column("\t", 0, 1, 1)
    is_place = field.isdecimal() and 1 <= int(field[:9]) <= len(cells) > 1
    return Column(delimiter, int(field) - 1, len(cells), 0) if is_place else None


def first_row(opening: str) -> tuple[str, list[str]]:
    """Its delimiter and its cells."""
    line = opening.lstrip("\n").partition("\n")[0]
    delimiter = "\t" if "\t" in line else max(",;", key=lambda each: len(_cells(line, each)))
    return delimiter, _cells(line, delimiter)


def table_texts(path: Path, column: Column, encoding: str) -> Iterator[str]:
    """In most TSV files a quote is text. It opens a cell only if some line is not a whole row."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_UNBROKEN))

    def lines() -> Iterator[str]:
        return (f"{line}\n" for _, line in islice(read_lines(path, encoding), column.header_line, None))

    is_raw = column.delimiter == "\t" and all(
        line.count("\t") == column.width - 1 for line in lines() if line.strip()
    )
    quoting: Any = csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL
    rows = csv.reader(
        lines(), delimiter=column.delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    try:
        for cells in rows:
            if any(cells[column.width :]) or (len(cells) <= column.place and any(map(str.strip, cells[1:]))):
                raise csv.Error(f"it has {len(cells)} cells, and the table {column.width}")
            if cells or column.width == 1:  # a blank line is no record
                yield "".join(cells[column.place : column.place + 1])
    except csv.Error as error:
        remedy = "Put quotes around a cell that holds the separator, and double a quote inside it."
        number = column.header_line + rows.line_num
        raise line_error(path, number, f"the row cannot be read ({reason(error)}). {remedy}") from error


def no_column(path: Path, opening: str, field: str) -> EmbedtoolError:
    found = ", ".join(quoted(cell, 30) for cell in first_row(opening)[1][:30])
    return EmbedtoolError(
        f"{path} is a table with no column {field!r}. Name that of the text with --text-field, or give its "
        f"number if there is no header (first row: {found}). If it is plain text, rename it to .txt."
    )
