"""The texts of a corpus whose records have other fields too, each with its name."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from embedtool.corpus.blocks import OWN_ID
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io.files import read_lines
from embedtool.io.rows import Row, as_text, read_objects, read_rows
from embedtool.io.tables import LIKE_A_HEADING, TEXT_HEADING, column_name
from embedtool.settings.options import given
from embedtool.settings.stages import TextSettings

WIKI_START = re.compile(r'<doc id="?([^"\s>]*).*>[ \t]*$', re.MULTILINE)
_TITLE_ROWS = 10  # that may stand above a header


class NoTextError(EmbedtoolError):
    """A table or JSON lacks the field of the text."""


class Column(NamedTuple):
    """Where a table has its text."""

    place: int
    width: int
    header: Row = Row(0, [])


def cleaned_text(text: str) -> str:
    """A string from JSON or from Python can hold characters that no text file does."""
    return re.sub("[\0\ud800-\udfff]", " ", re.sub("\r\n?", "\n", text))


def _name(own_id: object, line: int) -> str:
    return OWN_ID + text if (text := as_text(own_id).strip()) else f":{line}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(quoted(name, 30) for name in islice(names, 30))


def _no_id(path: Path, settings: TextSettings, names: Iterable[str]) -> None:
    """An update inherits the run's --id-field, which its files need not have."""
    if given(settings).get("id_field"):
        raise EmbedtoolError(
            f"{path} has no field {settings.id_field!r} (found: {_listed(names)}). Check --id-field."
        )


def object_texts(path: Path, settings: TextSettings) -> Iterator[tuple[str, str]]:
    """A text that is null is empty."""
    field, ids = settings.text_field or "text", [*filter(None, [settings.id_field]), "id", "_id"]
    for line, record in read_objects(path, settings.encoding, {field, *ids}.__contains__):
        if isinstance(text := record.get(field, []), list | dict):
            remedy = f"Name the right one with --text-field (found: {_listed(record)})."
            raise NoTextError(f"{path}, line {line}: no text in the field {field!r}. {remedy}")
        if settings.id_field and settings.id_field not in record:
            _no_id(path, settings, record)
        own_id = next((record[name] for name in ids if name in record), None)
        yield _name(own_id, line), cleaned_text(as_text(text))


def _place(field: str, header: list[str], width: int) -> int | None:
    """A number counts the columns, from 1."""
    if field.isdecimal():
        return int(field) - 1 if 1 <= int(field[:9]) <= width else None
    names = list(map(column_name, header))
    return names.index(column_name(field)) if column_name(field) in filter(None, names) else None


def find_column(path: Path, encoding: str, field: str | None) -> Column:
    """The one that a header calls `field`, or that has this number in a table with no header."""
    rows = list(
        islice((row for row in read_rows(path, encoding) if any(map(str.strip, row.cells))), _TITLE_ROWS)
    )
    name, first = field or "text", rows[0].cells if rows else [""]
    for row in rows:
        if len(row.cells) > 1 and (place := _place(name, row.cells, 0)) is not None:
            return Column(place, len(row.cells), row)
    filled = [[cell for cell in row.cells if cell.strip()] for row in rows]
    is_single = all(len(cells) == 1 for cells in filled)
    for row, cells in zip(rows if is_single else rows[:1], filled, strict=False):
        is_named = _place(name, cells, 0) == 0 or (
            not field and TEXT_HEADING.fullmatch(column_name(cells[0]))
        )
        if is_named and len(cells) == 1:
            return Column(row.cells.index(cells[0]), len(row.cells), row)
    if (place := _place(name, [], len(first))) is not None:
        return Column(place, len(first))
    if is_single and len(first) == 1 and not field and not LIKE_A_HEADING.fullmatch(first[0].strip()):
        return Column(0, 1)
    raise NoTextError(
        f"{path} is a table with no column {name!r}. Name that of the text with --text-field, or give its "
        f"number if there is no header (first row: {_listed(first)}). If it is plain text, rename it to .txt."
    )


def table_texts(path: Path, column: Column, settings: TextSettings) -> Iterator[tuple[str, str]]:
    """A blank row is no record, but between two texts of a table that has no other column."""
    (place, width, header), blanks = column, list[int]()
    own = _place(settings.id_field, header.cells, width) if settings.id_field else None
    if own is None:
        _no_id(path, settings, header.cells)
        own = _place("id", header.cells, 0)
    for line, cells in read_rows(path, settings.encoding, min(width, 2)):
        if line <= header.line:
            continue
        if not any(map(str.strip, cells)) and (width > 1 or cells != [""]):
            blanks += [line] * (width == 1)
            continue
        if any(map(str.strip, cells[width:])) or (len(cells) <= place and any(map(str.strip, cells[1:]))):
            remedy = "Put quotes around a cell that holds the separator, and double a quote inside it."
            raise line_error(path, line, f"the row has {len(cells)} cells, and the table {width}. {remedy}")
        yield from ((_name(None, blank), "") for blank in blanks)
        blanks, cells = [], cells + [""] * (width - len(cells))
        yield _name(None if own is None else cells[own], line), as_text(cells[place])


def wiki_texts(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """The articles that WikiExtractor wrote."""
    name, lines = "", list[str]()
    for number, line in read_lines(path, encoding):
        if start := WIKI_START.match(line):
            if name:
                yield name, "\n".join(lines)
            name, lines = _name(start[1], number), []
        elif line.rstrip() != "</doc>":
            lines.append(line)
    yield name, "\n".join(lines)
