"""A lexicon's terms that have no key take part in training by their composed vectors, and are then let go."""

from collections.abc import Iterable

import numpy as np

from embedtool.vectors import Vectors


def with_composed(vectors: Vectors, pairs: Iterable[tuple[str, str]]) -> Vectors:
    """With a row for each phrase that is paired with a key, and whose words all have keys.

    A vector from n-grams is left out: it is too much of a guess to move a trained word by.
    """
    terms = vectors.terms
    lone = (a for pair in pairs for a, b in (pair, pair[::-1]) if terms.key(a) is None and terms.key(b))
    found = {term: terms.find(term) for term in dict.fromkeys(lone)}
    rows = {
        term: each.vector for term, each in found.items() if each and len(each.keys) > 1 and not each.spelt
    }
    if not rows:
        return vectors
    counts = None if vectors.counts is None else np.pad(vectors.counts, (0, len(rows)))
    return Vectors([*vectors.words, *rows], np.vstack([vectors.matrix, *rows.values()]), counts)


def without_composed(trained: Vectors, start: Vectors) -> Vectors:
    size, state = len(start), dict(trained.state)
    for name in state.keys() & {"edges", "antonyms", "forms"}:
        state[name] = state[name][:, (state[name] < size).all(axis=0)]
    return Vectors(start.words, trained.matrix[:size], start.counts, state=state)
