"""Mutual near neighbours as a synonyms file for Solr or Elasticsearch."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from embedtool.compute.search import nearest_rows
from embedtool.io.files import write_text
from embedtool.io.progress import log
from embedtool.vectors import Vectors

_NEIGHBOURS = 5
_SYNTAX = re.compile(r"[\\,=#]")


def write_synonyms(
    vectors: Vectors, path: Path, threshold: float, are_opposed: Callable[[str, str], bool]
) -> None:
    """A pair a line, so that each can be struck out alone. A key with no letter is no term to search by."""
    rows = [
        row
        for row in vectors.by_frequency.tolist()
        if vectors.words[row].isprintable() and any(map(str.isalpha, vectors.words[row]))
    ]
    words, matrix = [vectors.words[row] for row in rows], vectors.matrix[rows]
    near, cosines = nearest_rows(matrix, matrix, _NEIGHBOURS + 1)
    own = np.arange(len(rows))[:, None]
    is_pair = (near > own) & (cosines >= threshold) & (near[near] == own[:, :, None]).any(axis=2)
    pairs = [(words[first], words[near[first, place]]) for first, place in np.argwhere(is_pair)]
    kept = [[_term(word) for word in pair] for pair in pairs if not are_opposed(*pair)]
    lines = [", ".join(pair) for pair in kept if pair[0].lower() != pair[1].lower()]
    heading = (
        f"# Words among each other's {_NEIGHBOURS} nearest, with a cosine of {threshold:g} or more, the "
        "most frequent first.\n# Review them: near words may also be opposites, or two things of one kind.\n"
    )
    write_text(path, heading + "".join(f"{line}\n" for line in lines))
    (log.info if lines else log.warning)(
        f"{len(lines):,} pairs reach --threshold {threshold:g}. {len(pairs) - len(kept):,} more are antonyms."
    )


def _term(key: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", " ".join(key.replace("_", " ").split()))
