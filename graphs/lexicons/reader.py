"""Reading a user's lexicon: a word and its relatives on each line, or PPDB's lines."""

import re
from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error
from embedtool.io.tables import Row, column_name, content_lines, split_rows, without_index, without_titles

_COLUMN_NAME = re.compile(
    r"(word|term|head|headword|lemma|source|target|left|right|related|phrase|paraphrase|score|weight|"
    r"(syn|ant|hyper|hyp)o?nym)s?[0-9ab]?|w[12]|"
)
_HEADS = ("word", "term", "head", "headword", "lemma", "source", "word1")
_REMARKS = re.compile(r"(remark|note|comment|example|definition|gloss)s?|pos")
_WEIGHT = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")


def read_lexicon(path: Path, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The distinct (word, relative) pairs, in the file's order and case."""
    lines = content_lines(path, encoding)
    if any("|||" in line for _, line in lines[:10]):
        rows = [_ppdb_row(path, *line) for line in lines]
    else:
        rows = without_titles(without_index(split_rows(path, lines, 2), 2))
        rows = _without_weights(_without_header(rows))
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


def _without_header(rows: list[Row]) -> list[Row]:
    """A header puts the column of head words first, and leaves out columns of remarks."""
    names = [column_name(cell) for row in rows[:1] for cell in row.cells]
    remarks = {column for column, name in enumerate(names) if _REMARKS.fullmatch(name)}
    kept = [name for column, name in enumerate(names) if column not in remarks]
    if len(rows) < 2 or len(kept) < 2 or not all(map(_COLUMN_NAME.fullmatch, kept)):
        return rows
    head = next((column for column, name in enumerate(names) if name in _HEADS), names.index(kept[0]))
    unread = {head, *remarks}
    return [
        Row(line, ["".join(cells[head : head + 1]), *(c for i, c in enumerate(cells) if i not in unread)])
        for line, cells in rows[1:]
    ]


def _without_weights(rows: list[Row]) -> list[Row]:
    """A number is a word like any other, unless one ends every row after a pair."""
    if all(len(row.cells) > 2 and _WEIGHT.fullmatch(row.cells[-1]) for row in rows):
        return [Row(row.line, row.cells[:-1]) for row in rows]
    return rows
