"""Ward's clustering by chains of nearest neighbours (Müllner 2011), as in SciPy.

A bootstrap needs hundreds of them. This one releases the GIL, and writes only rows of its matrix: a row
learns of the merges that it missed when it is next used.
"""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel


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
    least = bits.dtype.type(bits[0] | gone[0])
    for each in range(len(bits)):
        least = min(least, bits.dtype.type(bits[each] | gone[each]))
    if bits[previous] | gone[previous] == least:
        return previous
    each = 0
    while bits[each] | gone[each] != least:
        each += 1
    return each


def ward_merges(distances: Array, items: Array, width: int = 8) -> tuple[Array, Array]:
    """The merges of two or more `items`, each as an item of either cluster, and their squared heights.

    It works in floats of `width` bytes. With 4 it is faster, but may settle a near tie otherwise.
    """
    squares = np.empty((len(items), len(items)), f"f{width}")  # NumPy asks for large pages
    bits = squares.view(f"i{width}")
    return _merges(distances, items, squares, bits, np.iinfo(bits.dtype).max)


@kernel
def _merges(distances: Array, items: Array, squares: Array, bits: Array, top: int) -> tuple[Array, Array]:
    """`top`, as bits, is above every float."""
    size, sizes = len(items), np.ones(len(items), squares.dtype)
    for row in range(size):
        source, target = distances[items[row]], squares[row]
        for column in range(size):
            distance = squares.dtype.type(source[np.uint64(items[column])])
            target[column] = distance * distance
    merges, heights = np.empty((size - 1, 2), np.int64), np.empty(size - 1)
    seen, gone = np.zeros(size, np.int64), np.zeros(size, bits.dtype)
    chain, length = np.empty(size, np.int64), 0
    for step in range(size - 1):
        if not length:
            chain[0], length = gone.argmin(), 1
        while True:
            own, previous = chain[length - 1], chain[max(length - 2, 0)]
            _catch_up(squares, own, merges, step, seen, gone)
            squares[own, own] = np.inf
            other = _nearest(bits[own], gone, previous)
            if other == previous:
                break
            chain[length], length = other, length + 1
        _catch_up(squares, other, merges, step, seen, gone)
        first, kept, least, length = min(own, other), max(own, other), squares[own, other], length - 2
        merges[step, 0], merges[step, 1], heights[step], gone[first] = first, kept, least, top
        old, new, old_size, new_size = squares[first], squares[kept], sizes[first], sizes[kept]
        for each in range(size):
            total = (sizes[each] + old_size) * old[each] + (sizes[each] + new_size) * new[each]
            new[each] = abs(total - sizes[each] * least) / (sizes[each] + old_size + new_size)
        sizes[kept], seen[kept] = old_size + new_size, step + 1
    return merges, heights
