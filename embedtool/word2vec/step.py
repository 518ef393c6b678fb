"""One negative-sampling update: any number of rows against six, which stay in vector registers.

In skip-gram the six are inputs, and the others their contexts and negatives. In CBOW the six are a word and
five negatives, and the others are inputs. All rows live in one matrix, and are given by the position of their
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
    sign_of,
    store,
    sums,
    zeros,
)

HELD = 6
HALF = WIDE // 2  # the scores of two rows share one vector, in lanes 0-5 and 8-13
_BOTH_OR_FIRST = np.array([1] * WIDE + [0] * HALF, np.float32)


@inlined
def _add_both(first: Any, second: Any, factor: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """Using each loaded value at once keeps a loop within AVX2's sixteen registers."""
    return first + factor * a, second + factor * b


@inlined
def _score_two(weights: Array, width: int, first: int, second: int, own: Any, held: Any) -> Any:
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = none = zeros()
    for column in range(0, width, LANES):
        a, b = load(weights, first + column), load(weights, second + column)
        a0, b0 = a0 + a * load(weights, own[0] + column), b0 + b * load(weights, own[1] + column)
        a1, b1 = _add_both(a1, b1, load(weights, held[1] + column), a, b)
        a2, b2 = _add_both(a2, b2, load(weights, held[2] + column), a, b)
        a3, b3 = _add_both(a3, b3, load(weights, held[3] + column), a, b)
        a4, b4 = _add_both(a4, b4, load(weights, held[4] + column), a, b)
        a5, b5 = _add_both(a5, b5, load(weights, held[5] + column), a, b)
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
def _add_to(weights: Array, position: int, change: Any) -> None:
    store(weights, position, load(weights, position) + change)


@inlined
def _update(
    weights: Array,
    width: int,
    rows: Array,
    count: int,
    own: Array | None,
    held: Any,
    paces: Any,
    steps: Array,
    upcoming: Any,
) -> None:
    for column in range(0, width, LANES):
        # A few lines at a time: a burst of prefetches would fill the miss queue and stall.
        if column % WIDE == 0:
            for row in upcoming:
                prefetch(weights, row + column)
        o0, o1, o2, o3, o4, o5 = _load_six(weights, held, column)
        d0 = d1 = d2 = d3 = d4 = d5 = zeros()
        for i in range(count):
            at, position = np.uint64(i * HALF), rows[np.uint64(i)] + column
            x = moved = load(weights, position)
            if own is None:
                d0, moved = _add_both(d0, moved, steps[at], x, o0)
            else:
                first = own[np.uint64(i)] + column
                o0 = load(weights, first)
                d0, moved = _add_both(o0, moved, steps[at], x, o0)
                store(weights, first, d0)
            d1, moved = _add_both(d1, moved, steps[at + np.uint64(1)], x, o1)
            d2, moved = _add_both(d2, moved, steps[at + np.uint64(2)], x, o2)
            d3, moved = _add_both(d3, moved, steps[at + np.uint64(3)], x, o3)
            d4, moved = _add_both(d4, moved, steps[at + np.uint64(4)], x, o4)
            d5, moved = _add_both(d5, moved, steps[at + np.uint64(5)], x, o5)
            store(weights, position, moved)
        # They are read again, since a word can be among them twice.
        if own is None:
            _add_to(weights, held[0] + column, d0 * paces[0])
        _add_to(weights, held[1] + column, d1 * paces[1])
        _add_to(weights, held[2] + column, d2 * paces[2])
        _add_to(weights, held[3] + column, d3 * paces[3])
        _add_to(weights, held[4] + column, d4 * paces[4])
        _add_to(weights, held[5] + column, d5 * paces[5])


@inlined
def negative_step(
    weights: Array,
    width: int,
    rows: Array,
    count: int,
    own: Array | None,
    held: Any,
    shares: Array,
    rate: float,
    paces: Any,
    steps: Array,
    upcoming: Any,
) -> Any:
    """Descend on the sum of |share| · softplus(sign(share) · row · held), and return it spread over lanes.

    `shares` has `HALF` numbers for each row, and those of true pairs are below 0. It, `rows` and `steps` need
    room for one more row than `count`. `paces` scale the rate of the held rows. With `own`, each row has its
    own in place of the first of those. The rows in `upcoming` are prefetched.
    """
    rows[count] = rows[count - 1]
    for i in range(0, count, 2):
        firsts = (held[0], held[0]) if own is None else (own[i], own[min(i + 1, count - 1)])
        store(steps, i * HALF, _score_two(weights, width, rows[i], rows[i + 1], firsts, held))
    loss = load_wide(_BOTH_OR_FIRST, 0) * 0
    for i in range(0, count, 2):
        share = load_wide(shares, i * HALF) * load_wide(_BOTH_OR_FIRST, HALF * (i + 1 == count))
        sign = sign_of(share)
        sigmoid, softplus = sigmoid_and_softplus(sign * load_wide(steps, i * HALF))
        store(steps, i * HALF, sigmoid * (share * -rate))
        loss += softplus * (share * sign)
    _update(weights, width, rows, count, own, held, paces, steps, upcoming)
    return loss
