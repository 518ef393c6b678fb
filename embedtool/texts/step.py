"""One step of training. Threads take their own steps, and share the table without locks.

A text is a row (start, end, gap's start, gap's end) of places in `ids`, and its vector is the weighted sum
of the rows outside the gap.
"""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.compute.simd import AHEAD, fetch

TEMPERATURE = 0.07
DAMPING = 5.0  # Adagrad's first sum, so that a rare stem's first gradient moves it no more than it is worth


class Learner:
    """It changes `table` in place, by Adagrad with one sum a row. `rates` has each row's learning rate."""

    def __init__(self, ids: Array, table: Array, weights: Array, rates: Array) -> None:
        self._ids, self._table = ids, table
        self._weights, self._rates = weights.astype(np.float32), rates.astype(np.float32)
        self._sums = np.full(len(table), DAMPING, np.float32)

    def contrast(self, queries: Array, answers: Array, rate: float) -> float:
        """Each query must pick its own answer, by a softmax over cosines. Returns the mean loss."""
        texts, size = np.concatenate([queries, answers]), len(queries)
        units, lengths = self._units(texts)
        chances, of_units = units[:size] / np.float32(TEMPERATURE) @ units[size:].T, np.empty_like(units)
        np.exp(chances, out=chances)
        chances /= chances.sum(axis=1, keepdims=True)
        loss = -float(np.log(chances.diagonal()).mean())
        chances[np.diag_indices(size)] -= 1
        np.matmul(chances, units[size:], out=of_units[:size])
        np.matmul(chances.T, units[:size], out=of_units[size:])
        self._learn(texts, units, lengths, of_units, rate)
        return loss

    def imitate(self, texts: Array, targets: Array, rate: float) -> float:
        """Turn each text towards its target, a unit row. Returns the mean of one less their cosine."""
        units, lengths = self._units(texts)
        self._learn(texts, units, lengths, -targets, rate)
        return 1 - float((units * targets).sum()) / len(texts)

    def _units(self, texts: Array) -> tuple[Array, Array]:
        sums = _sum(self._ids, texts, self._weights, self._table)
        lengths = np.sqrt(np.vecdot(sums, sums))[:, None] + np.float32(1e-6)
        return np.divide(sums, lengths, out=sums), lengths

    def _learn(self, texts: Array, units: Array, lengths: Array, of_units: Array, rate: float) -> None:
        of_units -= units * np.vecdot(of_units, units)[:, None]
        of_units /= lengths
        _update(self._ids, texts, of_units, rate, self._weights, self._rates, self._sums, self._table)


@kernel
def _sum(ids: Array, texts: Array, weights: Array, table: Array) -> Array:
    dim = table.shape[1]
    sums = np.zeros((len(texts), dim), np.float32)
    for text in range(len(texts)):
        total = sums[text]
        for place in range(texts[text, 0], texts[text, 1]):
            fetch(table, ids, place + AHEAD)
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
    rate: float,
    weights: Array,
    rates: Array,
    sums: Array,
    table: Array,
) -> None:
    """A linked list gathers each row's occurrences."""
    size = count = 0
    dim = table.shape[1]
    for text in range(len(texts)):
        size += texts[text, 1] - texts[text, 0]
    lasts, links = np.full(len(table), -1, np.int32), np.empty((size, 2), np.int32)
    numbers, distinct = np.empty(size + 1, np.int32), 0
    for text in range(len(texts)):
        for place in range(texts[text, 0], texts[text, 1]):
            if not texts[text, 2] <= place < texts[text, 3]:
                numbers[distinct] = number = ids[place]
                links[count, 0], links[count, 1] = text, lasts[number]
                distinct, lasts[number], count = distinct + (lasts[number] < 0), count, count + 1
    total = np.empty(dim, np.float32)
    for slot in range(distinct):
        number, square, link = numbers[slot], np.float32(0), np.int64(lasts[numbers[slot]])
        fetch(table, numbers, min(slot + AHEAD, distinct - 1))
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
