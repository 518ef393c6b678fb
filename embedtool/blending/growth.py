"""Keeping the vectors of a run that grows in the space that they had. The old words come first."""

import numpy as np

from embedtool.blending.joint import regression
from embedtool.compute.arrays import Array, rotation_onto, unit_rows
from embedtool.vectors import Vectors

_NEW_WEIGHT = 0.3  # of an occurrence in the new text, whose training knew nothing of the old


def anchored(old: Vectors, trained: Vectors) -> Array:
    """Each old word goes towards where the new text took it, by that text's share of its occurrences."""
    before, matrix = np.asarray(old.counts), trained.matrix.copy()
    added = np.asarray(trained.counts)[: len(old)] - before
    kept = (before / np.maximum(before + _NEW_WEIGHT * added, 1)).astype(np.float32)[:, None]
    matrix[: len(old)] += kept * (old.matrix - matrix[: len(old)])
    return matrix


def carried_over(before: Vectors, after: Vectors, refined: Vectors) -> Vectors:
    """`refined` was made from `before`. It gets what a linear map makes of the change to `after`."""
    mean, size = before.matrix.mean(axis=0), len(before)
    words = list(dict.fromkeys([*refined.words, *after.words]))
    places = {word: row for row, word in enumerate(words)}
    rows = np.array([places[word] for word in after.words])
    had = rows[:size] < len(refined)
    known, targets = before.matrix[had] - mean, refined.matrix[rows[:size][had]]
    mapping = regression(known, targets - targets.mean(axis=0), np.ones(len(known), np.float32))
    matrix = np.zeros((len(words), refined.dim), np.float32)
    matrix[rows] = (after.matrix - mean) @ mapping + targets.mean(axis=0)
    matrix[: len(refined)] = refined.matrix
    matrix[rows[:size][had]] += (after.matrix[:size] - before.matrix)[had] @ mapping
    counts = np.pad(np.ones(len(refined), int) if refined.counts is None else refined.counts, (0, len(after)))
    counts[rows] = after.counts
    return Vectors(words, matrix, counts[: len(words)])


def turned_onto(old: Vectors, new: Vectors) -> Array:
    """The rotation of `new` that best fits `old`."""
    rows = [new.index[word] for word in old.words if word in new]
    known = unit_rows(old.matrix[[word in new for word in old.words]])
    turned: Array = new.matrix @ rotation_onto(unit_rows(new.matrix[rows]), known)
    return turned
