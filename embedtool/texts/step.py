"""One step of training. Its result is the same on any number of threads.

A text is a row (start, end, gap's start, gap's end) of places in `ids`, and its vector is the weighted sum
of the rows outside the gap.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import TypeVar

import numpy as np

from embedtool.compute.arrays import Array, row_norms
from embedtool.compute.jit import kernel
from embedtool.compute.simd import WIDE, preload

TEMPERATURE = 0.07
DAMPING = 5.0  # Adagrad's first sum, so that a rare stem's first gradient moves it no more than it is worth
SHARES = 4  # into which each part of a step is cut, for the threads
_AHEAD = 4  # words
Result = TypeVar("Result")


class Learner:
    """It changes `table` in place, by Adagrad with one sum a row. `rates` has each row's learning rate."""

    def __init__(self, ids: Array, table: Array, weights: Array, rates: Array, pool: Executor) -> None:
        self._ids, self._table, self._pool = ids, table, pool
        self._weights, self._rates = weights.astype(np.float32), rates.astype(np.float32)
        self._sums = np.full(len(table), DAMPING, np.float32)

    def contrast(self, queries: Array, answers: Array, rate: float) -> float:
        """Each query must pick its own answer, by a softmax over cosines. Returns the mean loss."""
        texts, size = np.concatenate([queries, answers]), len(queries)
        units, lengths = self._units(texts)

        def share(rows: Array) -> tuple[float, Array, Array]:
            own = np.arange(len(rows)), rows
            chances = np.exp((units[rows] @ units[size:].T - 1) / np.float32(TEMPERATURE))
            chances /= chances.sum(axis=1, keepdims=True)
            loss = -float(np.log(chances[own]).sum())
            chances[own] -= 1
            return loss, chances @ units[size:], chances.T @ units[rows]

        losses, of_queries, of_answers = zip(*self._shared(share, np.arange(size)), strict=True)
        self._learn(texts, units, lengths, np.concatenate([*of_queries, sum(of_answers)]), rate)
        return float(sum(losses)) / size

    def imitate(self, texts: Array, targets: Array, rate: float) -> float:
        """Turn each text towards its target, a unit row. Returns the mean of one less their cosine."""
        units, lengths = self._units(texts)
        self._learn(texts, units, lengths, -targets, rate)
        return 1 - float((units * targets).sum()) / len(texts)

    def _shared(self, work: Callable[[Array], Result], rows: Array) -> list[Result]:
        return list(self._pool.map(work, np.array_split(rows, SHARES)))

    def _units(self, texts: Array) -> tuple[Array, Array]:
        sums = np.concatenate(
            self._shared(lambda some: _sum(self._ids, some, self._weights, self._table), texts)
        )
        lengths = row_norms(sums)[:, None] + np.float32(1e-6)
        return sums / lengths, lengths

    def _learn(self, texts: Array, units: Array, lengths: Array, of_units: Array, rate: float) -> None:
        gradients = (of_units - units * np.einsum("ij,ij->i", of_units, units)[:, None]) / lengths
        state = self._weights, self._rates, self._sums, self._table
        self._shared(
            lambda own: _update(self._ids, texts, gradients, own[0], rate, *state), np.arange(SHARES)
        )


@kernel
def _sum(ids: Array, texts: Array, weights: Array, table: Array) -> Array:
    dim = table.shape[1]
    sums = np.zeros((len(texts), dim), np.float32)
    for text in range(len(texts)):
        total = sums[text]
        for place in range(texts[text, 0], texts[text, 1]):
            for column in range(0, dim, WIDE):
                preload(table, np.int64(ids[min(place + _AHEAD, len(ids) - 1)]) * dim + column)
            if not texts[text, 2] <= place < texts[text, 3]:
                row, weight = table[ids[place]], weights[ids[place]]
                for column in range(dim):
                    total[column] += weight * row[column]
    return sums


@kernel
def _update(
    ids: Array,
    texts: Array,
    gradients: Array,
    share: int,
    rate: float,
    weights: Array,
    rates: Array,
    sums: Array,
    table: Array,
) -> None:
    """Of the rows that are this `share`'s. A linked list gathers each row's occurrences."""
    size = count = 0
    dim = table.shape[1]
    for text in range(len(texts)):
        size += texts[text, 1] - texts[text, 0]
    lasts, links = np.full(len(table) // SHARES + 1, -1, np.int32), np.empty((size, 2), np.int32)
    for text in range(len(texts)):
        for place in range(texts[text, 0], texts[text, 1]):
            if ids[place] % SHARES == share and not texts[text, 2] <= place < texts[text, 3]:
                links[count, 0], links[count, 1] = text, lasts[ids[place] // SHARES]
                lasts[ids[place] // SHARES] = count
                count += 1
    total = np.empty(dim, np.float32)
    for slot in range(len(lasts)):
        link = np.int64(lasts[slot])
        if link < 0:
            continue
        number, square = slot * SHARES + share, np.float32(0)
        for column in range(0, dim, WIDE):
            preload(table, number * dim + column)
        for column in range(dim):
            total[column] = 0
        while link >= 0:
            gradient = gradients[links[link, 0]]
            link = np.int64(links[link, 1])
            for column in range(dim):
                total[column] += gradient[column]
        for column in range(dim):
            square += total[column] * total[column]
        sums[number] += square * weights[number] ** 2
        row, step = table[number], np.float32(rate * rates[number] * weights[number] / np.sqrt(sums[number]))
        for column in range(dim):
            row[column] -= step * total[column]
