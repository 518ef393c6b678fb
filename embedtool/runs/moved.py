"""The frequent words that a stage or an update moved or added, for a person to check."""

from typing import Any

import numpy as np

from embedtool.compute.arrays import centred_units
from embedtool.vectors import Vectors

_FREQUENT, _SHOWN, _NEW, _NEIGHBOURS = 2000, 20, 50, 8


def _neighbours(vectors: Vectors, words: list[str]) -> list[list[str]]:
    return [[other for other, _ in found] for found in vectors.nearest_each(words, _NEIGHBOURS)]


def most_moved(before: Vectors, after: Vectors) -> list[dict[str, Any]]:
    """Each has its `word`, the `cosine` of its two vectors once centred, and its neighbours in both sets."""
    words = [word for word in _by_frequency(after) if word in before][:_FREQUENT]
    old, new = (centred_units(each.matrix)[[each.index[word] for word in words]] for each in (before, after))
    cosines = np.einsum("ij,ij->i", old, new)
    places = np.argsort(cosines, kind="stable")[:_SHOWN]
    shown = [words[place] for place in places]
    columns = shown, cosines[places].tolist(), _neighbours(before, shown), _neighbours(after, shown)
    return [
        dict(zip(("word", "cosine", "before", "after"), row, strict=True))
        for row in zip(*columns, strict=True)
    ]


def new_words(before: Vectors, after: Vectors) -> list[dict[str, Any]]:
    words = [word for word in _by_frequency(after) if word not in before][:_NEW]
    return [
        {"word": word, "after": near} for word, near in zip(words, _neighbours(after, words), strict=True)
    ]


def _by_frequency(vectors: Vectors) -> list[str]:
    return [vectors.words[row] for row in vectors.by_frequency.tolist()]
