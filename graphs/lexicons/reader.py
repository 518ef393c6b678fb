"""Reading a user's lexicon: a table of words and their relatives, Solr's synonyms, or PPDB's lines."""

import re
import unicodedata
from collections import Counter
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from embedtool.compute.resources import MAX_CORE_TERMS
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.graphs.lexicons.ontology import ontology_format
from embedtool.io import tables
from embedtool.io.files import format_suffix
from embedtool.io.progress import log
from embedtool.io.rows import Row
from embedtool.io.tables import Table, column_name

_ARROW = re.compile("=>|->|→")
_ANSWERS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# The names that a column may give each of our relations, and then others that data sets use.
_RELATIONS = {
    "synonym": "syn|synonym(s|y|ous)?",
    "antonym": "ant|antonym(s|y|ous)?|opposite",
    "hypernym": "hyper|hypernym[sy]?|isa|broader",
    "hyponym": "hypo|hyponym[sy]?|narrower",
    "": "(mero|holo)(nym[sy]?)?|partof|coord|cohypo(nym)?|random[njv]?|related|unrelated|attri|event",
}
_NAMING = re.compile("(pref|preferred)(label|term|name)|label|name")  # the heading of a concept's own term
_TITLE_LINES = 10  # that may stand above a header
_MOST_COLUMNS = 32  # that need no heading to be weights or relations. Later cells are relatives
_MOST_RELATIONS, _ROWS_A_RELATION = 12, 4


class Lexicon(NamedTuple):
    pairs: list[tuple[str, str]]  # distinct (word, relative), in the file's order and case
    layout: str  # how it was read, for a message


def read_lexicon(path: Path, encoding: str = "utf-8", relation: str = "synonym") -> Lexicon:
    """If the file names each row's relation, only the rows of `relation` are read."""
    if format := ontology_format(path):
        raise EmbedtoolError(
            f"{path} is an ontology ({format}), not a table of words. Give it to --ontology."
        )
    lines = tables.content_lines(path, encoding)
    if any("|||" in line for _, line in lines[:10]):
        rows, layout = [_ppdb_row(path, *line) for line in lines], "PPDB"
    elif any((_ARROW.search(line) or "\\," in line) and "\t" not in line for _, line in lines):
        rows, layout = [row for line in lines for row in _solr_rows(path, *line, relation)], "Solr synonyms"
    else:
        table = _concepts(path, lines, relation) or _read_table(path, lines)
        rows = _with_lists_split(_word_rows(path, table, relation), table.header)
        layout = (
            f"a table headed {quoted(', '.join(table.header))}"
            if table.header
            else "a word and its relatives a line"
        )
        if relation == "synonym" and not table.header and _are_solr_lists(path, lines):
            rows, layout = [each for row in rows for each in _all_pairs(row)], "Solr synonyms"
    for number, cells in rows:
        if not cells[0]:
            raise line_error(
                path, number, "the first cell is empty. It must hold the word that the others relate to."
            )
        if broken := [cell for cell in cells if "\n" in cell]:
            problem = f"the cell {quoted(broken[0])} holds a line break, so it may be one term or several"
            raise line_error(path, number, f"{problem}. Give each term a cell of its own, on one line.")
    pairs = dict.fromkeys(
        (cells[0], other) for _, cells in rows for other in cells[1:] if other and other != cells[0]
    )
    if {other for _, other in pairs} <= {"0", "1"}:  # labels, where the column of relatives is empty
        raise EmbedtoolError(
            f"{path} holds no pairs. Each line needs a word and then one or more related words."
        )
    return Lexicon(list(pairs), layout)


def _concepts(path: Path, lines: list[tuple[int, str]], relation: str) -> Table | None:
    """Of a table with a row a concept, as BioPortal's has: its name, and the columns headed as `relation`."""
    if not any(_NAMING.search(column_name(line)) for _, line in lines[:_TITLE_LINES]):
        return None
    rows = list(dropwhile(lambda row: len(set(row.cells) - {""}) < 2, tables.split_rows(lines, 2)))
    names = list(map(column_name, rows[0].cells if rows else []))
    head = next((i for i, name in enumerate(names) if _NAMING.fullmatch(name)), None)
    related = [i for i, name in enumerate(names) if re.fullmatch(_RELATIONS[relation], name)]
    if (
        head is None
        or not (related or "parents" in names)
        or any(tables.is_heading(name, "word") for name in names)
    ):
        return None
    if not related:
        raise EmbedtoolError(
            f"{path} has no column headed {relation}, and its parents are identifiers. "
            "Give the ontology itself, as OBO or OWL, to --ontology."
        )
    obsolete = [i for i, name in enumerate(names) if name in ("obsolete", "deprecated")]
    padded = (Row(line, cells + [""] * len(names)) for line, cells in rows[1:])
    kept = [row for row in padded if row.cells[head] and not any(_weight(row.cells[i]) for i in obsolete)]
    header = [rows[0].cells[i] for i in (head, *related)]
    return Table(header, [Row(line, [cells[i] for i in (head, *related)]) for line, cells in kept])


def _with_lists_split(rows: list[Row], header: list[str]) -> list[Row]:
    """A cell may list relatives between bars or semicolons, or between commas if its heading is a plural."""
    signs = "|;" + "," * any(column_name(cell).endswith("nyms") for cell in header)
    sign = next((sign for sign in signs if any(sign in cell for row in rows for cell in row.cells[1:])), None)
    if sign is None:
        return rows
    between = re.compile(r",\s|,(?!\d)" if sign == "," else re.escape(sign))  # not in 1,3-butadiene
    return [
        Row(line, [cells[0], *(term.strip() for cell in cells[1:] for term in between.split(cell))])
        for line, cells in rows
    ]


def _read_table(path: Path, lines: list[tuple[int, str]]) -> Table:
    """A long list of words holds a few headings by chance, and is no header."""
    cells = [cell for row in tables.split_rows(lines[:1], 2) for cell in row.cells]
    if len(cells) > _MOST_COLUMNS and 2 * sum(tables.is_heading(cell, "entry") for cell in cells) < len(
        cells
    ):
        return Table([], tables.split_rows(lines, 2))
    return tables.read_table(path, lines, 2)


def _ppdb_row(path: Path, number: int, line: str) -> Row:
    cells = [cell.strip() for cell in line.split("|||")]
    pair = cells[1:3] if cells[0].startswith("[") else cells[:2]
    if len(pair) < 2 or not all(pair):
        raise line_error(path, number, "expected `[TAG] ||| phrase ||| paraphrase`, as in PPDB. Correct it.")
    return Row(number, pair)


def _are_solr_lists(path: Path, lines: list[tuple[int, str]]) -> bool:
    """Solr separates by commas alone. So does a spreadsheet, but in a `.csv`, and with no space."""
    comma = ", " if format_suffix(path) == ".csv" else ","
    return 2 * sum(comma in line and not re.search("[\t;]", line) for _, line in lines) > len(lines)


def _all_pairs(row: Row) -> list[Row]:
    """Each term with those after it. In a long list, the later terms meet only through the first ones."""
    heads = 1 if row.cells[0].startswith("#") else MAX_CORE_TERMS  # a hashtag, or else a comment
    terms = [row.cells[0], *filter(None, row.cells[1:])]
    return [Row(row.line, terms[first:]) for first in range(min(len(terms), heads))]


def _solr_rows(path: Path, number: int, line: str, relation: str) -> list[Row]:
    """`a, b => c, d` relates each on the left to each on the right. A backslash keeps a comma in a term."""
    if line.lstrip().startswith("#"):
        return []
    sides = [
        [" ".join(term.replace("\\,", ",").split()) for term in re.split(r"(?<!\\),", side) if term.strip()]
        for side in _ARROW.split(line)
    ]
    if len(sides) > 2 or not all(sides):
        raise line_error(path, number, "expected `a, b` or `a, b => c`, as in Solr's synonyms. Correct it.")
    if len(sides) == 1:
        return _all_pairs(Row(number, sides[0])) if relation == "synonym" else [Row(number, sides[0])]
    left, right = sides
    return [
        Row(number, [head, *(right if place < MAX_CORE_TERMS else right[:MAX_CORE_TERMS])])
        for place, head in enumerate(left)
    ]


def _word_rows(path: Path, table: Table, relation: str) -> list[Row]:
    """The rows that state `relation`, with the head word first and then only its relatives."""
    width = max([len(table.header), *(min(len(row.cells), _MOST_COLUMNS) for row in table.rows)])
    rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in table.rows]
    if not rows:
        return []
    columns = list(zip(*(row.cells[:width] for row in rows), strict=True))
    weights = [i for i in range(2, width) if _are_weights(path, rows, i)] or table.columns("score")
    named = [
        i
        for i in range(width)
        if i not in weights and width > 2 and _are_relations(path, table, i, columns[i])
    ]
    unread = {*weights, *named, *table.columns("remark"), *table.columns("class")}
    order = [i for i in dict.fromkeys([*table.columns("head")[:1], *range(width)]) if i not in unread]
    kept = [row for row in rows if not any(_is_denial(row.cells[i]) for i in weights[-1:])]
    if len(kept) < len(rows):
        log.warning(f"{path}: passed over {len(rows) - len(kept):,} rows marked 0, unrelated or unrated.")
    if named:
        kept = _of_relation(path, kept, named[0], relation)
    return [Row(line, [cells[i] for i in order] + cells[width:]) for line, cells in kept] if order else []


def _weight(cell: str) -> float | None:
    return _ANSWERS.get(cell.lower(), tables.number(unicodedata.normalize("NFKC", cell)))


def _is_denial(cell: str) -> bool:
    return tables.is_missing(cell) or ((weight := _weight(cell)) is not None and weight <= 0)


def _are_weights(path: Path, rows: list[Row], column: int) -> bool:
    """A number is a word like any other, unless most rows have one in this column."""
    others = [row for row in rows if _weight(row.cells[column]) is None]
    if 2 * len(others) >= len(rows):
        return False
    for line, cells in others:
        if not tables.is_missing(cells[column]):
            problem = f"column {column + 1} holds weights or labels, but {quoted(cells[column])} is no number"
            raise line_error(path, line, f"{problem}. Correct it, or leave the cell empty.")
    return True


def _are_relations(path: Path, table: Table, column: int, cells: tuple[str, ...]) -> bool:
    is_known = [
        any(re.fullmatch(names, column_name(cell)) for names in _RELATIONS.values()) for cell in cells
    ]
    if column in table.columns("relation") or 2 * sum(is_known) > len(cells):
        return True
    most = min(_MOST_RELATIONS, len(cells) // _ROWS_A_RELATION)
    if not table.header and column > 1 and all(cells) and len(values := set(cells)) <= most:
        raise EmbedtoolError(
            f"{path}: column {column + 1} has so few values, such as {quoted(min(values))}, that it may "
            "name relations or hold relatives. Add a header, such as `word1,word2,relation` or "
            "`word,synonym,synonym`."
        )
    return False


def _of_relation(path: Path, rows: list[Row], column: int, relation: str) -> list[Row]:
    kept = [row for row in rows if re.fullmatch(_RELATIONS[relation], column_name(row.cells[column]))]
    others = Counter(row.cells[column] for row in rows) - Counter(row.cells[column] for row in kept)
    found = ", ".join(f"{count:,} {quoted(name)}" for name, count in others.most_common(8))
    if others and not kept:
        raise EmbedtoolError(
            f"{path}: a column names each row's relation, and none is {relation} (found: {found}). "
            f"Call the rows that you want {relation}, or remove the others and that column."
        )
    if others:
        log.warning(f"{path}: passed over {others.total():,} rows whose relation is not {relation}: {found}.")
    return kept
