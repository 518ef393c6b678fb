"""Rated pairs of sentences, and labelled texts, from tables."""

import re
from collections import Counter
from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io import tables
from embedtool.io.files import format_suffix
from embedtool.io.progress import log
from embedtool.io.tables import Row, Table, column_name
from embedtool.settings.tasks import DownstreamSettings

_TEXT = re.compile(r"(text|sentence|sent|question|query|review|document|s)([0-9ab]|left|right)?")
_LABEL = re.compile(r"(coarse|gold)?(label|class|category|target|sentiment|intent|topic)")
_MOST_CLASSES = 1000


def _read(path: Path, settings: DownstreamSettings, columns: int) -> Table:
    lines = tables.content_lines(path, settings.encoding)
    firsts = {line.split(maxsplit=1)[0] for _, line in lines}
    is_bare = format_suffix(path) != ".csv" and not any(sign in "".join(firsts) for sign in ",;")
    if columns == 2 and is_bare and 2 * sum("\t" in line for _, line in lines) < len(lines):
        pairs = ((number, [*line.split(maxsplit=1), ""][:2]) for number, line in lines)
        rows = [Row(number, [label.removeprefix("__label__"), text]) for number, (label, text) in pairs]
    else:
        rows = tables.split_rows(path, lines, columns)
        rows = rows[
            next((at for at, row in enumerate(rows) if len(set(row.cells) - {""}) > 1), 0) :
        ]  # a title
    named = {column_name(name) for name in (settings.label_column, settings.text_field) if name}
    names = [column_name(cell) for cell in rows[0].cells] if rows else []
    has_header = any(_TEXT.fullmatch(name) or (name in named and not name.isdecimal()) for name in names) or (
        columns == 3 and not any(map(tables.is_number, rows[0].cells if rows else ()))
    )
    table = Table(rows[0].cells, rows[1:]) if has_header else Table([], rows)
    if not table.rows:
        raise EmbedtoolError(f"{path} has no rows. Check the path.")
    [(width, _)] = Counter(len(row.cells) for row in table.rows).most_common(1)
    is_tabbed = "\t" in lines[0][1]  # the STS benchmark's own files have notes after the last column
    for row in table.rows:
        if len(row.cells) < max(width, columns) or (any(row.cells[width:]) and not is_tabbed):
            problem = (
                f"the row has {len(row.cells)} cells. The task needs {columns}, and most rows have {width}."
            )
            raise line_error(path, row.line, f"{problem} Put quotes around a cell that holds the separator.")
    return Table(table.header[:width], [Row(row.line, row.cells[:width]) for row in table.rows])


def _named(path: Path, table: Table, name: str | None, option: str) -> list[int]:
    if name is None:
        return []
    names, width = [column_name(cell) for cell in table.header], len(table.rows[0].cells)
    if column_name(name) in names:
        return [names.index(column_name(name))]
    if name.isdecimal() and 1 <= int(name) <= width:
        return [int(name) - 1]
    raise EmbedtoolError(f"{path} has no column {quoted(name)}. {option} takes a heading, or 1 to {width}.")


def _headed(table: Table, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, cell in enumerate(table.header) if pattern.fullmatch(column_name(cell))]


def _texts(table: Table, count: int, taken: list[int]) -> list[int]:
    """The columns that are headed as texts, or else those with the most in them."""
    free = [column for column in range(len(table.rows[0].cells)) if column not in taken]
    if len(headed := [column for column in _headed(table, _TEXT) if column in free]) == count:
        return headed
    return sorted(sorted(free, key=lambda column: -sum(len(row.cells[column]) for row in table.rows))[:count])


def _only(path: Path, columns: list[int], what: str) -> int:
    if len(columns) != 1:
        found = (
            f"Columns {' and '.join(str(column + 1) for column in columns)} may each"
            if columns
            else "None can"
        )
        raise EmbedtoolError(f"{path}: which column has the {what}? {found} be it. Give --label-column.")
    return columns[0]


def read_rated(path: Path, settings: DownstreamSettings) -> list[tuple[str, str, float]]:
    table = _read(path, settings, 3)
    chosen = _named(path, table, settings.label_column, "--label-column")
    first, second = _texts(table, 2, chosen)
    numeric = [
        column
        for column, cells in enumerate(zip(*(row.cells for row in table.rows), strict=True))
        if column not in (first, second) and 2 * sum(map(tables.is_number, cells)) > len(cells)
    ]
    headed = [column for column in [*table.columns("score"), *_headed(table, _LABEL)] if column in numeric]
    graded = [column for column in numeric if not all(row.cells[column].isdecimal() for row in table.rows)]
    column, pairs = _only(path, chosen or headed or graded or numeric, "ratings"), []
    for line, cells in table.rows:
        if (rating := tables.number(cells[column])) is None:
            raise line_error(path, line, f"the rating {quoted(cells[column])} is no number. Correct it.")
        if not (cells[first] and cells[second]):
            raise line_error(path, line, "a text is missing. Add it, or remove the row.")
        pairs.append((cells[first], cells[second], rating))
    if len({rating for _, _, rating in pairs}) < 2:
        raise EmbedtoolError(f"{path}: all its ratings are equal. Check --label-column.")
    log.info(
        f"Read {len(pairs):,} pairs of {path}: texts in {first + 1} and {second + 1}, "
        f"ratings in {column + 1}."
    )
    return pairs


def read_classes(path: Path, settings: DownstreamSettings) -> list[tuple[str, str]]:
    table = _read(path, settings, 2)
    chosen = _named(path, table, settings.label_column, "--label-column") or _headed(table, _LABEL)
    [text] = _named(path, table, settings.text_field, "--text-field") or _texts(table, 1, chosen[:1])
    sizes = {
        c: len({row.cells[c] for row in table.rows}) for c in range(len(table.rows[0].cells)) if c != text
    }
    repeating = [column for column, size in sizes.items() if size < len(table.rows)]
    column = _only(path, chosen or repeating or list(sizes), "labels")
    if len({row.cells[column].casefold() for row in table.rows}) < sizes.get(column, 0):
        log.warning(f"{path}: some labels differ only in their capitals. They count as different classes.")
    if column == text or sizes[column] > _MOST_CLASSES:
        raise EmbedtoolError(f"{path}: column {column + 1} holds too many labels. Check --label-column.")
    if line := next((row.line for row in table.rows if not row.cells[column]), None):
        raise line_error(path, line, "the label is missing. Add it, or remove the row.")
    log.info(f"Read {len(table.rows):,} texts of {path}: texts in {text + 1}, labels in {column + 1}.")
    return [(row.cells[text], row.cells[column]) for row in table.rows]
