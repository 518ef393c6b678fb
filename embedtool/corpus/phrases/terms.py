"""Terms as people list them, and as runs of a vocabulary's words."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from embedtool.corpus.tokenizer import Tokenizer
from embedtool.io import tables
from embedtool.io.files import format_suffix
from embedtool.io.spelling import plain

_JOINT = re.compile(r"\w\W*[\s_]\W*\w|\w[-/]\w|\w[+#]")


def joinable(terms: Iterable[str]) -> list[str]:
    """Those of several words or parts."""
    return [term for term in terms if not term.isalnum() and _JOINT.search(plain(term))]


def spellings(term: str, tokenizer: Tokenizer) -> set[tuple[str, ...]]:
    """The runs of two or more words that spell a term or a key. Another parser may cut its compounds."""
    text, whole = term.replace("_", " "), replace(tokenizer, tokenized=False)
    ways = [tokenizer.words(text), whole.tokens(text), replace(whole, compounds=False).tokens(text)]
    return {tuple(way) for way in ways if len(way) > 1}


def read_terms(path: Path, encoding: str) -> list[str]:
    """A term a line, or in a table a term a cell: its other cells will be no phrases of the corpus."""
    lines = tables.content_lines(path, encoding)
    separators = "\t;," if format_suffix(path) == ".csv" else "\t"
    separator = max(separators, key=lambda sign: sum(sign in line for _, line in lines))
    if 2 * sum(separator in line for _, line in lines) < len(lines):  # a list, so no cell spans lines
        lines = [(number, part) for number, line in lines for part in line.split("\n")]
    cells = (cell for row in tables.split_at(lines, separator) for cell in row.cells)
    return list(dict.fromkeys(filter(None, (cell.strip('"') for cell in cells))))
