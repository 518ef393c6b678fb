"""One negative-sampling update: some input rows against six output rows, in vector registers.

Six outputs are a word and the default five negatives; more negatives take more steps. The inputs share the
negatives, and in skip-gram also the word. All rows live in one matrix, and are given by the position of their
first element.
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

NEGATIVES = 5
HALF = WIDE // 2  # the scores of two inputs share one vector, in lanes 0-5 and 8-13

# For each `pattern`, in both halves: -1 marks the true word, 1 a negative and 0 an output to ignore.
SIGNS = np.zeros((2 << NEGATIVES, 2, HALF), np.float32)
for _pattern, _signs in enumerate(SIGNS):
    _signs[:, : 1 + NEGATIVES] = [-(_pattern & 1), *(_pattern >> k & 1 for k in range(1, 1 + NEGATIVES))]
_BOTH_OR_FIRST = np.array([1] * WIDE + [0] * HALF, np.float32)


@inlined
def pattern(negatives: Any, word: int, spare: int, has_word: bool) -> int:
    """A step's place in `SIGNS`. Neither the true word nor the spare row counts as a negative."""
    bits = np.int64(has_word)
    for k in range(NEGATIVES):
        bits |= np.int64((negatives[k] != word) & (negatives[k] != spare)) << (k + 1)
    return int(bits) * WIDE


@inlined
def _add_both(first: Any, second: Any, factor: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """Using each loaded value at once keeps a loop within AVX2's sixteen registers."""
    return first + factor * a, second + factor * b


@inlined
def _score_two(weights: Array, width: int, first: int, second: int, words: Any, outputs: Any) -> Any:
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = none = zeros()
    for column in range(0, width, LANES):
        a, b = load(weights, first + column), load(weights, second + column)
        a0, b0 = a0 + a * load(weights, words[0] + column), b0 + b * load(weights, words[1] + column)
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
    weights: Array,
    width: int,
    inputs: Array,
    count: int,
    words: Array | None,
    outputs: Any,
    steps: Array,
    upcoming: Any,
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
            if words is None:
                d0, moved = _add_both(d0, moved, steps[at], x, o0)
            else:
                word = words[np.uint64(i)] + column
                o0 = load(weights, word)
                d0, moved = _add_both(o0, moved, steps[at], x, o0)
                store(weights, word, d0)
            d1, moved = _add_both(d1, moved, steps[at + np.uint64(1)], x, o1)
            d2, moved = _add_both(d2, moved, steps[at + np.uint64(2)], x, o2)
            d3, moved = _add_both(d3, moved, steps[at + np.uint64(3)], x, o3)
            d4, moved = _add_both(d4, moved, steps[at + np.uint64(4)], x, o4)
            d5, moved = _add_both(d5, moved, steps[at + np.uint64(5)], x, o5)
            store(weights, position, moved)
        # Rows are read again, since a negative can be drawn twice.
        if words is None:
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
    words: Array | None,
    outputs: Any,
    signs: Array,
    first_sign: int,
    rate: float,
    steps: Array,
    upcoming: Any,
) -> Any:
    """Descend on the sum of softplus(sign · input · output), and return that loss spread over lanes.

    With `words`, each input has its own first output and its own half of `signs`. These, `inputs` and `steps`
    need room for one more input than `count`. The rows in `upcoming` are prefetched.
    """
    inputs[count] = inputs[count - 1]
    for i in range(0, count, 2):
        own = (outputs[0], outputs[0]) if words is None else (words[i], words[min(i + 1, count - 1)])
        store(steps, i * HALF, _score_two(weights, width, inputs[i], inputs[i + 1], own, outputs))
    loss = load_wide(_BOTH_OR_FIRST, 0) * 0
    for i in range(0, count, 2):
        sign = load_wide(signs, first_sign if words is None else first_sign + i * HALF)
        live = sign * load_wide(_BOTH_OR_FIRST, HALF * (i + 1 == count))
        sigmoid, softplus = sigmoid_and_softplus(sign * load_wide(steps, i * HALF))
        store(steps, i * HALF, sigmoid * (live * -rate))
        loss += softplus * (live * live)
    _update(weights, width, inputs, count, words, outputs, steps, upcoming)
    return loss
