"""Tables as people and spreadsheets save them: their cells, their headers and their numbers."""

import math
import re
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import format_suffix, read_whole
from embedtool.io.progress import log
from embedtool.io.rows import WORKBOOKS, Row, cells_of, delimiter_of, read_rows

FLOAT = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_WORD = "word|term|token|form|lemma|headword"
_HEAD = f"{_WORD}|head|source"
_OTHER = "target|answer|expected|right|related|(para)?phrase|(syn|ant|hyper|hyp)o?nym"
# What a column's heading may say of it. An entry is any kind of word, and a head the first of a pair.
_HEADINGS = {
    "word": f"({_WORD})s?[0-9a-d]?",
    "head": f"({_HEAD})s?[1a]?",
    "entry": f"({_HEAD}|item|concept|noun|left|{_OTHER})s?[0-9a-d]?|w?[0-9a-d]|w",
    "score": "(human|gold|mean|average|avg|score|similarity|sim|relatedness|rating|weight|simlex999)+s?",
    "class": "category|class|label|group|cluster|type|section|relation|tags?|pos|ner",
    "relation": "rel|relation(ship)?(type)?",
    "remark": "(remark|note|comment|example|definition|gloss)s?|pos",
}
TEXT_HEADING = re.compile(
    "(full|review|raw|clean)?(text|sentence|sent|question|query|review|document|tweet|message|comment|content|s)"
    "([0-9ab]|left|right)?"
)
LIKE_A_HEADING = re.compile(r"[^\W\d][\w-]*( [\w-]+){0,2}")
# A quoted cell, which may hold line breaks. A quote beside a separator is rather a word of its own.
_QUOTED_CELL = re.compile(r'(?:^|(?<=[\t,;])) ?"(?![\t,;\n])(?:[^"]|""){1,5000}+"(?=[\t,;\n])', re.MULTILINE)
_FORMULA = re.compile(r"""['"\s]*[-+=@]""")


class Table(NamedTuple):
    header: list[str]  # empty if there is none
    rows: list[Row]

    def columns(self, kind: str) -> list[int]:
        """Those whose heading is of a kind in `_HEADINGS`."""
        return [i for i, cell in enumerate(self.header) if is_heading(cell, kind)]


def number(cell: str) -> float | None:
    """The finite number that a cell spells. It may have a decimal comma, a true minus or a per cent sign."""
    text = cell.replace(",", ".").replace("−", "-").removesuffix("%")
    if not (FLOAT.fullmatch(text) and math.isfinite(value := float(text))):
        return None
    return value / 100 if cell.endswith("%") else value


def is_number(cell: str) -> bool:
    return number(cell) is not None


def _as_one_line(cell: re.Match[str]) -> str:
    """With no other cell beside it, it is rather some lines of a list that has stray quotes."""
    is_alone = cell.string[cell.start() - 1] == cell.string[cell.end()] == "\n"
    return cell[0] if is_alone else cell[0].replace("\n", "\0")


def _as_cell(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if re.search('["\t\n]', text) else text


def content_lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    """The lines that are not blank, a `#` comment or Excel's `sep=` line. A quoted cell's lines are one."""
    if format_suffix(path) in WORKBOOKS:
        lines = [(number, "\t".join(map(_as_cell, cells))) for number, cells in read_rows(path, encoding)]
    else:
        text = _QUOTED_CELL.sub(_as_one_line, read_whole(path, encoding))
        parts = [part.lstrip("\ufeff").replace("\0", "\n") for part in text.split("\n")]
        starts = accumulate((part.count("\n") + 1 for part in parts), initial=1)
        lines = list(zip(starts, parts, strict=False))
    kept = [
        (number, line)
        for number, line in lines
        if line.strip(' \t,;"\xa0') and not line.lstrip('"').startswith(("# ", "#!", "sep=")) and line != "#"
    ]
    if not kept:
        raise EmbedtoolError(f"{path} is empty. Check the path.")
    return kept


def split_rows(lines: list[tuple[int, str]], columns: int) -> list[Row]:
    """Split at the delimiter that gives most lines `columns` cells, or else at white space."""
    sample = (line for _, line in lines[:: len(lines) // 200 + 1])
    without_lone_quotes = [line.replace('"', "'") if line.count('"') % 2 else line for line in sample]
    return split_at(lines, delimiter_of(without_lone_quotes, columns) or " ")


def split_at(lines: list[tuple[int, str]], delimiter: str) -> list[Row]:
    def cells(line: str) -> list[str]:
        spaced = " ".join(line.split()) if delimiter == " " else line
        return [cell.strip() for cell in cells_of(spaced, delimiter)]

    rows = [Row(number, cells(line)) for number, line in lines]
    return [row for row in without_empty_columns(None, Table([], rows)).rows if any(row.cells)]


def without_empty_columns(path: Path | None, table: Table) -> Table:
    """With a `path`, those that have a heading are counted in a message."""
    header, rows = table
    if all(all(row.cells) for row in rows):
        return table
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    if path and (empty := [cell for column, cell in enumerate(header) if cell and column not in used]):
        log.info(f"{path}: passed over {len(empty)} empty columns, such as {quoted(empty[0])}.")

    def kept(cells: list[str]) -> list[str]:
        return [cell for column, cell in enumerate(cells) if column in used]

    return Table(kept(header), [Row(line, kept(cells)) for line, cells in rows])


def without_index(rows: list[Row], columns: int) -> list[Row]:
    """Drop a first column that numbers the rows, if `columns` others remain."""
    if not any(row.cells[0].isdecimal() for row in rows):
        return rows
    full = [row.cells for row in rows if sum(map(bool, row.cells)) >= columns]
    numbers = [cells[0] for cells in full[1:] or full]  # the first may be a header
    if numbers and all(map(str.isdecimal, numbers)) and len(full[-1]) > columns:
        return [Row(row.line, row.cells[1:]) for row in rows if any(row.cells[1:])]
    return rows


def read_table(path: Path, lines: list[tuple[int, str]], columns: int, *needs: str) -> Table:
    """The rows of at least `columns` cells, less any index, titles and header. See `split_header`."""
    rows = without_index(split_rows(lines, columns), columns)
    first = next((i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    return without_empty_columns(path, split_header(rows[first:], *needs))


def split_header(rows: list[Row], *needs: str) -> Table:
    """A header has a heading of each kind in `needs`. With none, it must name two columns of words.

    Only a title may come before it, and a merged title repeats itself in every cell.
    """
    for place, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell]
        if needs:
            is_header = all(any(is_heading(cell, kind) for cell in filled) for kind in needs)
        else:  # `a b c d` is no header above `e f g h`
            entries = sum(is_heading(cell, "entry") for cell in filled)
            are_known = all(any(is_heading(cell, kind) for kind in _HEADINGS) for cell in filled)
            are_known |= sum(is_heading(cell, "word") and cell[-1].isdecimal() for cell in filled) > 1
            is_header = entries >= (2 if are_known else 4) and max(map(len, filled + rows[-1].cells)) > 1
        if is_header:
            return Table(cells, rows[place + 1 :])
        if len(set(filled)) > 1 or len(cells) == 1:
            break
    return Table([], rows)


def split_rated(rows: list[Row]) -> Table:
    """In a table of rated pairs, the header is the last row that names a score before the first number.

    If none does, it is the row just before that number, unless that is a pair with no score.
    """
    first = next((i for i, row in enumerate(rows) if any(map(is_number, row.cells[2:]))), 0)
    if named := [i for i in range(first) if any(is_heading(cell, "score") for cell in rows[i].cells[2:])]:
        return Table(rows[named[-1]].cells, rows[named[-1] + 1 :])
    while (
        first
        and all(map(is_missing, (cells := rows[first - 1].cells)[2:]))
        and sum(map(bool, cells[:2])) == 2
    ):
        first -= 1
    return Table(rows[first - 1].cells if first else [], rows[first:])


def as_text_cell(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula. `from_text_cell` undoes it."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value."""
    return column_name(cell) in ("", "na", "nan", "null", "none")


def is_heading(cell: str, kind: str) -> bool:
    return re.fullmatch(_HEADINGS[kind], column_name(cell)) is not None


def column_name(cell: str) -> str:
    """A header cell in the form that is compared: `word1` for `Word 1`."""
    return "".join(filter(str.isalnum, cell)).casefold()
