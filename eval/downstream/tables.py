"""Rated pairs of sentences, labelled texts and related texts, from tables."""

import re
from collections import Counter
from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io import tables
from embedtool.io.files import format_suffix, opening, read_lines
from embedtool.io.progress import log
from embedtool.io.rows import WORKBOOKS, Row, as_text, holds_objects, read_objects, read_rows
from embedtool.io.spelling import composed
from embedtool.io.tables import TEXT_HEADING, Table, column_name
from embedtool.settings.tasks import DownstreamSettings

_LABEL = re.compile(r"(coarse|gold)?(label|class|category|target|sentiment|intent|topic)s?")
_ASKING, _TITLE_ROWS = re.compile("q|questions?|query|anchor|title"), 10
_RELATED = re.compile(
    f"{TEXT_HEADING.pattern}|{_ASKING.pattern}|a|answers?|positive|passage|body|response|reply"
)
_FASTTEXT = "__label__"
_MOST_CLASSES = 1000


def _read(path: Path, settings: DownstreamSettings, columns: int) -> Table:
    if holds_objects(path, settings.encoding):
        table = _of_objects(path, settings)
    elif columns == 2 and _are_labelled_lines(path, settings.encoding):
        table = Table(
            [], [_labelled(path, *each) for each in read_lines(path, settings.encoding) if each[1].strip()]
        )
    else:
        table = _of_rows(path, settings, columns)
    if not table.rows:
        raise EmbedtoolError(f"{path} has no rows. Check the path.")
    [(width, _)] = Counter(len(row.cells) for row in table.rows).most_common(1)
    # The STS benchmark's own files have notes after the last column.
    is_ragged = any(len(row.cells) != width for row in table.rows)
    has_notes = is_ragged and columns == 3 and "\t" in opening(path, settings.encoding)
    if has_notes:  # a width that a quarter of the rows keep to is no mistake
        width = min(width, sorted(len(row.cells) for row in table.rows)[len(table.rows) // 4])
    for row in table.rows:
        if len(row.cells) < max(width, columns) or (any(row.cells[width:]) and not has_notes):
            problem = (
                f"the row has {len(row.cells)} cells. The task needs {columns}, and most rows have {width}."
            )
            raise line_error(path, row.line, f"{problem} Put quotes around a cell that holds the separator.")
    return Table(table.header[:width], [Row(row.line, row.cells[:width]) for row in table.rows])


def _several_labels(path: Path, line: int) -> EmbedtoolError:
    return line_error(path, line, "the row has several labels, and `classify` takes one. Keep one a row.")


def _of_objects(path: Path, settings: DownstreamSettings) -> Table:
    records = list(read_objects(path, settings.encoding))
    header = list(dict.fromkeys(name for _, record in records for name in record))

    def cell(line: int, name: str, value: object) -> str:
        if isinstance(value, list) and (name == settings.label_column or _LABEL.fullmatch(column_name(name))):
            if len(value) > 1:
                raise _several_labels(path, line)
            value = next(iter(value), None)
        return as_text(value).strip()

    return Table(
        header, [Row(line, [cell(line, name, each.get(name)) for name in header]) for line, each in records]
    )


def _are_labelled_lines(path: Path, encoding: str) -> bool:
    """A label, a space and the text, as in TREC's or fastText's files."""
    if format_suffix(path) in WORKBOOKS:
        return False
    lines = [line for line in opening(path, encoding).split("\n") if line.strip()]
    firsts = [line.split(maxsplit=1)[0] for line in lines]
    is_bare = format_suffix(path) != ".csv" and not re.search("[,;]", "".join(firsts))
    is_fasttext = all(first.startswith(_FASTTEXT) and "," not in first for first in firsts)
    return is_fasttext or (is_bare and 2 * sum("\t" in line for line in lines) < len(lines))


def _labelled(path: Path, number: int, line: str) -> Row:
    label, text = [*line.lstrip("\ufeff").split(maxsplit=1), "", ""][:2]
    if _FASTTEXT in text:
        raise _several_labels(path, number)
    return Row(number, [label.removeprefix(_FASTTEXT), text.strip()])


def _of_rows(path: Path, settings: DownstreamSettings, columns: int) -> Table:
    found = read_rows(path, settings.encoding, columns)
    rows = [
        Row(line, [as_text(cell.strip()) for cell in cells])
        for line, cells in found
        if "".join(cells).strip()
    ]
    rows = tables.without_empty_columns(None, Table([], rows)).rows
    below_titles = next((at for at, row in enumerate(rows) if len(set(row.cells) - {""}) > 1), 0)
    rows = rows[below_titles:]
    return Table(rows[0].cells, rows[1:]) if rows and _is_header(rows, settings, columns) else Table([], rows)


def _is_header(rows: list[Row], settings: DownstreamSettings, columns: int) -> bool:
    """Whether the first row is. A class may be called `question`, but then it recurs in its column."""
    first = rows[0].cells
    named = {column_name(name) for name in (settings.label_column, settings.text_field) if name}
    if any(name in named and not name.isdecimal() for name in map(column_name, first)):
        return True
    if columns == 3:
        return not any(map(tables.is_number, first)) or any(
            TEXT_HEADING.fullmatch(column_name(cell)) for cell in first
        )
    below = [Counter(cell for row in rows[1:] for cell in row.cells[at : at + 1]) for at in range(len(first))]
    own = [cell for cell, others in zip(first, below, strict=True) if cell not in others]
    if any(pattern.fullmatch(column_name(cell)) for cell in own for pattern in (TEXT_HEADING, _LABEL)):
        return True
    has_classes = any(2 * len(others) <= others.total() for others in below if others)
    return (
        has_classes
        and own == first
        and all(not cell or tables.LIKE_A_HEADING.fullmatch(cell) for cell in first)
    )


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
    if len(headed := [column for column in _headed(table, TEXT_HEADING) if column in free]) == count:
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


def _is_fraction(cell: str) -> bool:
    return not cell.isdecimal() and tables.is_number(cell)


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
    graded = [column for column in numeric if any(_is_fraction(row.cells[column]) for row in table.rows)]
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
    return [(row.cells[text], composed(row.cells[column])) for row in table.rows]


def read_related(path: Path, encoding: str) -> list[tuple[str, str]]:
    """Pairs of texts, such as questions and their answers, from the two columns with the most text."""
    if holds_objects(path, encoding):
        table = _read(path, DownstreamSettings(encoding=encoding), 2)
    else:
        rows = [
            Row(line, [as_text(cell.strip()) for cell in cells]) for line, cells in read_rows(path, encoding)
        ]
        rows = tables.without_empty_columns(None, Table([], [row for row in rows if any(row.cells)])).rows
        headers = (
            at
            for at, row in enumerate(rows[:_TITLE_ROWS])
            if len(_headed(Table(row.cells, []), _RELATED)) > 1
        )
        at = next(headers, None)
        table = Table([], rows) if at is None else Table(rows[at].cells, rows[at + 1 :])
    if not table.rows or (width := len(table.header or table.rows[0].cells)) < 2:
        raise EmbedtoolError(f"{path} has no pairs. --pairs takes a table with two columns of texts.")
    if line := next((row.line for row in table.rows if len(row.cells) != width), None):
        problem = f"the row does not have {width} cells. Put quotes around a cell that holds the separator."
        raise line_error(path, line, problem)
    first, second = headed[:2] if len(headed := _headed(table, _RELATED)) > 1 else _texts(table, 2, [])
    if _headed(table, _ASKING) == [second]:
        first, second = second, first
    if line := next((row.line for row in table.rows if not (row.cells[first] and row.cells[second])), None):
        raise line_error(path, line, "a text is missing. Add it, or remove the row.")
    return [(row.cells[first], row.cells[second]) for row in table.rows]
