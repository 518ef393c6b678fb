"""Small tables as people and spreadsheets save them: benchmarks and lexicons."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from embedtool.errors import EmbedtoolError, line_error
from embedtool.io.files import read_lines


class Row(NamedTuple):
    line: int
    cells: list[str]


def content_lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    """The lines that are not blank, a `#` comment or Excel's `sep=` line."""
    lines = [(number, line.lstrip("\ufeff")) for number, line in read_lines(path, encoding)]
    kept = [
        (number, line)
        for number, line in lines
        if line.strip(' \t,;"\xa0') and not line.lstrip('"').startswith(("# ", "#!", "sep=")) and line != "#"
    ]
    if not kept:
        raise EmbedtoolError(f"{path} is empty. Check the path.")
    return kept


def split_rows(path: Path, lines: list[tuple[int, str]], columns: int) -> list[Row]:
    """Split at the first of tab, semicolon, comma and white space that gives most lines `columns` cells."""
    sample = lines[:: len(lines) // 200 + 1]
    for split in (_splitter("\t"), _splitter(";"), _splitter(","), _splitter(" ")):
        try:
            if 2 * sum(len(split(line)) >= columns for _, line in sample) >= len(sample):
                break
        except csv.Error:
            continue
    rows = []
    for number, line in lines:
        try:
            rows.append(Row(number, split(line)))
        except csv.Error as error:
            raise line_error(path, number, f"cannot be split into cells ({error}).") from error
    return [row for row in _without_empty_columns(rows) if any(row.cells)]


def _splitter(delimiter: str) -> Callable[[str], list[str]]:
    def split(line: str) -> list[str]:
        if '"' not in line:
            return line.split() if delimiter == " " else [cell.strip() for cell in line.split(delimiter)]
        text = " ".join(line.split()) if delimiter == " " else line
        if text.count('"') % 2:  # a lone quote is a word, not the start of a quoted cell
            return [cell.strip() for cell in text.split(delimiter)]
        return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]

    return split


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    if all(all(row.cells) for row in rows):
        return rows
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    return [Row(row.line, [cell for column, cell in enumerate(row.cells) if column in used]) for row in rows]


def without_index(rows: list[Row], columns: int) -> list[Row]:
    """Drop a first column that numbers the rows, if `columns` others remain."""
    if not any(row.cells[0].isdecimal() for row in rows):
        return rows
    full = [row.cells for row in rows if sum(map(bool, row.cells)) >= columns]
    numbers = [cells[0] for cells in full[1:] or full]  # the first may be a header
    if numbers and all(map(str.isdecimal, numbers)) and len(full[-1]) > columns:
        return [Row(row.line, row.cells[1:]) for row in rows if any(row.cells[1:])]
    return rows


def without_titles(rows: list[Row]) -> list[Row]:
    """Drop the opening rows that fill only one cell."""
    first = next((i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    return rows[first:]


def column_name(cell: str) -> str:
    """A header cell in the form that is compared: `word1` for `Word 1`."""
    return "".join(filter(str.isalnum, cell)).casefold()
