"""A lexicon's terms that have no key take part in training by their composed vectors, and are then let go."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from embedtool.runs.folder import Trained
from embedtool.vectors import Vectors


def with_composed(vectors: Vectors, pairs: Iterable[tuple[str, str]]) -> Vectors:
    """With a row for each phrase that is paired with a key, and whose words all have keys.

    A vector from n-grams is left out: it is too much of a guess to move a trained word by.
    """
    terms = vectors._terms
    lone = (a for pair in pairs for a, b in (pair, pair[::-1]) if terms.key(a) is None and terms.key(b))
    found = {term: terms.find(term) for term in dict.fromkeys(lone)}
    rows = {
        term: each.vector for term, each in found.items() if each and len(each.keys) > 1 and not each.spelt
    }
    return Vectors([*vectors.words, *rows], np.vstack([vectors.matrix, *rows.values()])) if rows else vectors


def without_composed(trained: Trained, start: Vectors) -> Trained:
    size, arrays = len(start), dict(trained.arrays)
    for name in ("edges", "antonyms"):
        arrays[name] = arrays[name][:, (arrays[name] < size).all(axis=0)]
    vectors = Vectors(start.words, trained.vectors.matrix[:size], start.counts)
    return replace(trained, vectors=vectors, arrays=arrays)
