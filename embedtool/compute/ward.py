"""Ward's clustering by chains of nearest neighbours (Müllner 2011), as in SciPy.

A bootstrap needs hundreds of them. This one releases the GIL, and writes only rows of its matrix: a row
learns of the merges that it missed when it is next used.
"""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel

_GONE = 2**63 - 1  # as bits, above every float


@inlined
def _catch_up(squares: Array, row: int, merges: Array, step: int, seen: Array, gone: Array) -> None:
    for missed in range(seen[row], step):
        other = merges[missed, 1]
        if not gone[other]:
            squares[row, other] = squares[other, row]
    seen[row] = step


@inlined
def _nearest(bits: Array, gone: Array, previous: int) -> int:
    """The bits of a float that is not negative have its order. `previous` wins a tie."""
    least = np.int64(_GONE)
    for each in range(len(bits)):
        least = min(least, bits[each] | gone[each])
    if bits[previous] | gone[previous] == least:
        return previous
    each = 0
    while bits[each] | gone[each] != least:
        each += 1
    return each


def ward_merges(distances: Array, items: Array) -> tuple[Array, Array]:
    """The merges of two or more `items`, each as an item of either cluster, and their squared heights."""
    return _merges(distances, items, np.empty((len(items), len(items))))  # NumPy asks for large pages


@kernel
def _merges(distances: Array, items: Array, squares: Array) -> tuple[Array, Array]:
    size, sizes = len(items), np.ones(len(items))
    for row in range(size):
        source, target = distances[items[row]], squares[row]
        for column in range(size):
            target[column] = np.float64(source[np.uint64(items[column])]) ** 2
    merges, heights = np.empty((size - 1, 2), np.int64), np.empty(size - 1)
    seen, gone, chain, length = (
        np.zeros(size, np.int64),
        np.zeros(size, np.int64),
        np.empty(size, np.int64),
        0,
    )
    for step in range(size - 1):
        if not length:
            chain[0], length = gone.argmin(), 1
        while True:
            own, previous = chain[length - 1], chain[max(length - 2, 0)]
            _catch_up(squares, own, merges, step, seen, gone)
            squares[own, own] = np.inf
            other = _nearest(squares[own].view(np.int64), gone, previous)
            if other == previous:
                break
            chain[length], length = other, length + 1
        _catch_up(squares, other, merges, step, seen, gone)
        first, kept, least, length = min(own, other), max(own, other), squares[own, other], length - 2
        merges[step, 0], merges[step, 1], heights[step], gone[first] = first, kept, least, _GONE
        old, new, old_size, new_size = squares[first], squares[kept], sizes[first], sizes[kept]
        for each in range(size):
            total = (sizes[each] + old_size) * old[each] + (sizes[each] + new_size) * new[each]
            new[each] = abs(total - sizes[each] * least) / (sizes[each] + old_size + new_size)
        sizes[kept], seen[kept] = old_size + new_size, step + 1
    return merges, heights
