"""The fused engine's sampled softmax, with its gradients.

Every negative is scored, but most of a word's negatives then have next to no probability. So one below a
floor takes part in the gradient only by chance, and then counts as if it were at the floor.
"""

from typing import Any, NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import (
    AHEAD,
    LANES,
    exp_nonpositive,
    fetch,
    lanes_above,
    largest,
    load,
    lowest_bit,
    maximum,
    store,
    total,
    zeros,
)
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.fused.products import multiply, transpose
from embedtool.graphs.syngcn.fused.rows import add, assign, clear, dot

SCORED = 24  # words at a time
DRAWS = 4093  # the places in `Scratch.draws` at which a word's may start
_IMPOSSIBLE = -1e30


class Scratch(NamedTuple):
    scores: Array
    negative_rows: Array
    negative_gradient: Array
    negative_columns: Array
    pulled: Array  # one row
    draws: Array  # from 0 to 1


@inlined
def _powers(scores: Array, row: int, count: int, true_score: float) -> tuple[float, float, float]:
    """Make the scores unnormalised probabilities. Returns the loss, their sum, and the true word's."""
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
    return np.log(normaliser) + top - true_score, normaliser, true_power


@inlined
def _pick(scratch: Scratch, row: int, count: int, floor: Any, draw: Any, picked: Array) -> int:
    """Returns how many negatives it has put in `picked`."""
    size, scores = 0, scratch.scores
    for first in range(0, count, 64):
        bits = 0
        for k in range(first, min(first + 64, count), LANES):
            bar = load(scratch.draws, draw + k) * floor
            bits |= lanes_above(load(scores, row * scores.shape[1] + k), bar) << (k - first)
        while bits:
            picked[size] = first + lowest_bit(bits)
            size, bits = size + (picked[size] < count), bits & (bits - 1)
    return size


@kernel
def sampled_softmax(
    outputs: Array,
    dim: int,
    batch: Batch,
    slots: Array,
    hidden: Array,
    output_gradient: Array,
    floor: float,
    scratch: Scratch,
) -> float:
    """Return the summed loss, replace `hidden` by its gradient, and add to `output_gradient`.

    `slots` gives the gradient's row for each predicted word and then for each negative.
    """
    scores, negative_rows, negative_gradient, negative_columns, pulled, _ = scratch
    count, loss = batch.negatives.shape[1], 0.0
    picked = np.empty(count + 1, np.int64)
    for group in range(len(batch.negatives)):
        start, end = group * batch.group, min((group + 1) * batch.group, batch.predicted)
        negatives = batch.negatives[group]
        for k in range(count):
            fetch(outputs, negatives, k + AHEAD)
            assign(negative_rows, k, 1, outputs, negatives[k])
            clear(negative_gradient, k)
        transpose(negative_rows[:count, :dim], negative_columns)
        for node in range(start, end):
            row, word = (node - start) % SCORED, batch.words[node]
            if row == 0:
                multiply(hidden[node : min(node + SCORED, end), :dim], negative_columns, scores, count, False)
            fetch(outputs, batch.words, node + 2)
            fetch(output_gradient, slots, node + 2)
            for k in range(count):
                scores[row, k] = _IMPOSSIBLE if negatives[k] == word else scores[row, k]
            for k in range(count, count + -count % LANES):
                scores[row, k] = _IMPOSSIBLE
            more, normaliser, true_power = _powers(scores, row, count, dot(hidden, node, outputs, word))
            loss, least, true_error = loss + more, np.float32(floor) * normaliser, true_power / normaliser - 1
            add(output_gradient, slots[node], true_error, hidden, node)
            assign(pulled, 0, true_error, outputs, word)
            draw = (np.int64(negatives[node % count]) * 131 + node * 257) % DRAWS
            size, mass = _pick(scratch, row, count, least, draw, picked), np.float32(0)
            for k in picked[:size]:
                mass += max(scores[row, k], least)
            for k in picked[:size]:
                error = max(scores[row, k], least) * (-true_error / mass)
                add(negative_gradient, k, error, hidden, node)
                add(pulled, 0, error, negative_rows, k)
            assign(hidden, node, 1, pulled, 0)
        for k in range(count):
            fetch(output_gradient, slots, batch.predicted + group * count + k + AHEAD)
            add(output_gradient, slots[batch.predicted + group * count + k], 1, negative_gradient, k)
    return loss
