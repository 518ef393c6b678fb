"""Reading a user's lexicon: a word and its relatives on each line, or PPDB's lines."""

from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error
from embedtool.io.tables import Row, Table, content_lines, is_number, read_table


def read_lexicon(path: Path, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The distinct (word, relative) pairs, in the file's order and case."""
    lines = content_lines(path, encoding)
    if any("|||" in line for _, line in lines[:10]):
        rows = [_ppdb_row(path, *line) for line in lines]
    else:
        rows = _without_weights(_head_first(read_table(path, lines, 2)))
    pairs = dict.fromkeys(
        (cells[0], other) for _, cells in rows for other in cells[1:] if other and other != cells[0]
    )
    for number, cells in rows:
        if not cells[0]:
            raise line_error(
                path, number, "the first cell is empty. It must hold the word that the others relate to."
            )
    if not pairs:
        raise EmbedtoolError(
            f"{path} holds no pairs. Each line needs a word and then one or more related words."
        )
    return list(pairs)


def _ppdb_row(path: Path, number: int, line: str) -> Row:
    cells = [cell.strip() for cell in line.split("|||")]
    pair = cells[1:3] if cells[0].startswith("[") else cells[:2]
    if len(pair) < 2 or not all(pair):
        raise line_error(path, number, "expected `[TAG] ||| phrase ||| paraphrase`, as in PPDB. Correct it.")
    return Row(number, pair)


def _head_first(table: Table) -> list[Row]:
    """A header says which column has the head words, and which have their relatives."""
    if not table.header:
        return table.rows
    head = [*table.columns("head"), *table.columns("entry")][0]
    unread = {head, *table.columns("remark"), *table.columns("class")}
    return [
        Row(line, ["".join(cells[head : head + 1]), *(c for i, c in enumerate(cells) if i not in unread)])
        for line, cells in table.rows
    ]


def _without_weights(rows: list[Row]) -> list[Row]:
    """A number is a word like any other, unless one ends every row after a pair."""
    if all(len(row.cells) > 2 and is_number(row.cells[-1]) for row in rows):
        return [Row(row.line, row.cells[:-1]) for row in rows]
    return rows
