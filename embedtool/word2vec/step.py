"""One negative-sampling update: some input rows against six output rows, in vector registers.

Six outputs are a word and the default five negatives; more negatives take more steps. All rows
live in one matrix, and are given by the position of their first element.
"""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined
from embedtool.compute.simd import (
    LANES,
    WIDE,
    load,
    load_wide,
    prefetch,
    sigmoid_and_softplus,
    store,
    sums,
    zeros,
)

OUTPUTS = 6
HALF = WIDE // 2  # the scores of two inputs share one vector, in lanes 0-5 and 8-13


@inlined
def _add_both(first: Any, second: Any, factor: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """Using each loaded value at once keeps a loop within AVX2's sixteen registers."""
    return first + factor * a, second + factor * b


@inlined
def _score_two(weights: Array, width: int, first: int, second: int, outputs: Any) -> Any:
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = none = zeros()
    for column in range(0, width, LANES):
        a, b = load(weights, first + column), load(weights, second + column)
        a0, b0 = _add_both(a0, b0, load(weights, outputs[0] + column), a, b)
        a1, b1 = _add_both(a1, b1, load(weights, outputs[1] + column), a, b)
        a2, b2 = _add_both(a2, b2, load(weights, outputs[2] + column), a, b)
        a3, b3 = _add_both(a3, b3, load(weights, outputs[3] + column), a, b)
        a4, b4 = _add_both(a4, b4, load(weights, outputs[4] + column), a, b)
        a5, b5 = _add_both(a5, b5, load(weights, outputs[5] + column), a, b)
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
            at, position = np.uint64(i * HALF), inputs[np.uint64(i)] + column
            x = moved = load(weights, position)
            d0, moved = _add_both(d0, moved, steps[at + np.uint64(0)], x, o0)
            d1, moved = _add_both(d1, moved, steps[at + np.uint64(1)], x, o1)
            d2, moved = _add_both(d2, moved, steps[at + np.uint64(2)], x, o2)
            d3, moved = _add_both(d3, moved, steps[at + np.uint64(3)], x, o3)
            d4, moved = _add_both(d4, moved, steps[at + np.uint64(4)], x, o4)
            d5, moved = _add_both(d5, moved, steps[at + np.uint64(5)], x, o5)
            store(weights, position, moved)
        # Rows are read again, since a negative can be drawn twice.
        add_to(weights, outputs[0] + column, d0)
        add_to(weights, outputs[1] + column, d1)
        add_to(weights, outputs[2] + column, d2)
        add_to(weights, outputs[3] + column, d3)
        add_to(weights, outputs[4] + column, d4)
        add_to(weights, outputs[5] + column, d5)


@inlined
def negative_step(
    weights: Array,
    width: int,
    inputs: Array,
    count: int,
    outputs: Any,
    signs: Any,
    rate: float,
    steps: Array,
    upcoming: Any,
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
