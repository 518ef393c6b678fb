"""One negative-sampling update: some input rows against six output rows, in vector registers.

Six outputs are a word and the default five negatives; more negatives take more steps. All rows
live in one matrix, and are given by the position of their first element.
"""

from typing import Any

import numpy as np

from embedtool.arrays import Array
from embedtool.jit import inlined
from embedtool.simd import LANES, WIDE, load, load_wide, prefetch, sigmoid_and_softplus, store, sums, zeros

OUTPUTS = 6
HALF = WIDE // 2  # the scores of two inputs share one vector, in lanes 0-5 and 8-13


@inlined
def _score_two(weights: Array, width: int, first: int, second: int, outputs: Any) -> Any:
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = none = zeros()
    for column in range(0, width, LANES):
        a, b = load(weights, first + column), load(weights, second + column)
        o0, o1, o2, o3, o4, o5 = _load_six(weights, outputs, column)
        a0, a1, a2, a3, a4, a5 = a0 + a * o0, a1 + a * o1, a2 + a * o2, a3 + a * o3, a4 + a * o4, a5 + a * o5
        b0, b1, b2, b3, b4, b5 = b0 + b * o0, b1 + b * o1, b2 + b * o2, b3 + b * o3, b4 + b * o4, b5 + b * o5
    return sums((a0, a1, a2, a3, a4, a5, none, none, b0, b1, b2, b3, b4, b5, none, none))


@inlined
def _load_six(weights: Array, rows: Any, column: int) -> Any:
    return (
        load(weights, rows[0] + column),
        load(weights, rows[1] + column),
        load(weights, rows[2] + column),
        load(weights, rows[3] + column),
        load(weights, rows[4] + column),
        load(weights, rows[5] + column),
    )


@inlined
def add_to(weights: Array, position: int, change: Any) -> None:
    store(weights, position, load(weights, position) + change)


@inlined
def _update(
    weights: Array, width: int, inputs: Array, count: int, outputs: Any, steps: Array, upcoming: Any
) -> None:
    for column in range(0, width, LANES):
        # A few lines at a time: a burst of prefetches would fill the miss queue and stall.
        for row in upcoming:
            prefetch(weights, row + column)
        o0, o1, o2, o3, o4, o5 = _load_six(weights, outputs, column)
        d0 = d1 = d2 = d3 = d4 = d5 = zeros()
        for i in range(count):
            at = np.uint64(i * HALF)
            g0, g1, g2 = steps[at], steps[at + np.uint64(1)], steps[at + np.uint64(2)]
            g3, g4, g5 = steps[at + np.uint64(3)], steps[at + np.uint64(4)], steps[at + np.uint64(5)]
            position = inputs[np.uint64(i)] + column
            x = load(weights, position)
            d0, d1, d2, d3, d4, d5 = d0 + g0 * x, d1 + g1 * x, d2 + g2 * x, d3 + g3 * x, d4 + g4 * x, d5 + g5 * x
            store(weights, position, x + g0 * o0 + g1 * o1 + g2 * o2 + g3 * o3 + g4 * o4 + g5 * o5)
        # Rows are read again, since a negative can be drawn twice.
        add_to(weights, outputs[0] + column, d0)
        add_to(weights, outputs[1] + column, d1)
        add_to(weights, outputs[2] + column, d2)
        add_to(weights, outputs[3] + column, d3)
        add_to(weights, outputs[4] + column, d4)
        add_to(weights, outputs[5] + column, d5)


@inlined
def negative_step(
    weights: Array, width: int, inputs: Array, count: int, outputs: Any, signs: Any, rate: float, steps: Array, upcoming: Any
) -> Any:
    """Descend on the sum of softplus(sign · input · output), and return that loss spread over lanes.

    In both halves of `signs`, -1 marks the true word, 1 a negative and 0 an output to ignore.
    `inputs` and `steps` need room for one more input than `count`. The rows in `upcoming` are prefetched.
    """
    inputs[count] = inputs[count - 1]
    for i in range(0, count, 2):
        store(steps, i * HALF, _score_two(weights, width, inputs[i], inputs[i + 1], outputs))
    loss = signs * 0
    for i in range(0, count, 2):
        live = signs * load_wide(_BOTH_OR_FIRST, HALF * (i + 1 == count))
        sigmoid, softplus = sigmoid_and_softplus(signs * load_wide(steps, i * HALF))
        store(steps, i * HALF, sigmoid * (live * -rate))
        loss += softplus * (live * live)
    _update(weights, width, inputs, count, outputs, steps, upcoming)
    return loss


_BOTH_OR_FIRST = np.array([1] * WIDE + [0] * HALF, np.float32)
