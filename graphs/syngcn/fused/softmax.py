"""The fused engine's sampled softmax, with its gradients."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, exp_nonpositive, largest, load, maximum, store, total, zeros
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.fused.products import multiply, transpose
from embedtool.graphs.syngcn.fused.rows import AHEAD, add, assign, dot, fetch

_IMPOSSIBLE = -1e30


@inlined
def _softmax_row(scores: Array, row: int, count: int, true_score: float) -> tuple[float, float]:
    """Turn the negatives' scores into probabilities. Returns the loss and the true word's probability."""
    first = row * scores.shape[1]
    last = first + count
    highest = zeros() + true_score
    for position in range(first, last, LANES):
        highest = maximum(load(scores, position), highest)
    top, powers = largest(highest), zeros()
    for position in range(first, last, LANES):
        power = exp_nonpositive(load(scores, position) - top)
        store(scores, position, power)
        powers += power
    true_power = np.exp(max(true_score - top, np.float32(-30)))
    normaliser = total(powers) + true_power
    assign(scores, row, 1 / normaliser, scores, row)
    return np.log(normaliser) + top - true_score, true_power / normaliser


@kernel
def sampled_softmax(
    outputs: Array,
    dim: int,
    batch: Batch,
    slots: Array,
    hidden: Array,
    output_gradient: Array,
    scratch: tuple[Array, ...],
) -> float:
    """Return the summed loss, replace `hidden` by its gradient, and add to `output_gradient`.

    `slots` gives the gradient's row for each predicted word and then for each negative.
    """
    scores, negative_rows, negative_gradient, negative_columns = scratch
    count, loss = batch.negatives.shape[1], 0.0
    true_errors = np.empty(batch.group, np.float32)
    for group in range(len(batch.negatives)):
        start, end = group * batch.group, min((group + 1) * batch.group, batch.predicted)
        negatives, h = batch.negatives[group], hidden[start:end]
        for k in range(count):
            fetch(outputs, negatives[min(k + AHEAD, count - 1)])
            assign(negative_rows, k, 1, outputs, negatives[k])
        transpose(negative_rows[:count, :dim], negative_columns)
        multiply(h[:, :dim], negative_columns, scores, count, False)
        for row in range(len(h)):
            word, ahead = batch.words[start + row], min(start + row + AHEAD, batch.predicted - 1)
            fetch(outputs, batch.words[ahead])
            fetch(output_gradient, slots[ahead])
            for k in range(count):
                scores[row, k] = _IMPOSSIBLE if negatives[k] == word else scores[row, k]
            for k in range(count, count + -count % LANES):
                scores[row, k] = _IMPOSSIBLE
            more, probability = _softmax_row(scores, row, count, dot(h, row, outputs, word))
            loss += more
            true_errors[row] = probability - 1
            add(output_gradient, slots[start + row], true_errors[row], h, row)
        multiply(scores[: len(h), :count].T, h, negative_gradient, dim, False)
        for k in range(count):
            add(output_gradient, slots[batch.predicted + group * count + k], 1, negative_gradient, k)
        for row in range(len(h)):
            assign(h, row, true_errors[row], outputs, batch.words[start + row])
        multiply(scores[: len(h), :count], negative_rows, h, dim, True)
    return loss
