"""Matrix products for operands that are already in the core's cache, where BLAS's packing only costs time.

Six rows of the result, two vectors wide, are summed in registers.
"""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, load, loader, store

_ROWS = 6
_load_double = loader(2 * LANES)


@inlined
def _row(matrix: Array, row: int) -> Any:
    """Past the end, the last row stands in."""
    return np.uint64(min(row, len(matrix) - 1))


@inlined
def _block(left: Array, right: Array, into: Array, row: int, column: int, adding: bool, load: Any) -> None:
    a0, a1, a2 = left[_row(left, row)], left[_row(left, row + 1)], left[_row(left, row + 2)]
    a3, a4, a5 = left[_row(left, row + 3)], left[_row(left, row + 4)], left[_row(left, row + 5)]
    own = load(right, column)
    s0, s1, s2, s3, s4, s5 = own * a0[0], own * a1[0], own * a2[0], own * a3[0], own * a4[0], own * a5[0]
    for step in range(1, left.shape[1]):
        k, own = np.uint64(step), load(right, step * right.shape[1] + column)
        s0, s1, s2 = s0 + own * a0[k], s1 + own * a1[k], s2 + own * a2[k]
        s3, s4, s5 = s3 + own * a3[k], s4 + own * a4[k], s5 + own * a5[k]
    for number, found in enumerate((s0, s1, s2, s3, s4, s5)):
        if row + number < len(left):
            at = (row + number) * into.shape[1] + column
            store(into, at, found + load(into, at) if adding else found)


@kernel
def multiply(left: Array, right: Array, into: Array, width: int, adding: bool) -> None:
    """Set or add left @ right in the first `width` columns of `into`, which are rounded up to whole vectors.

    `left` may be any view with a column or more. The other two are contiguous, and may have rows to spare.
    """
    for column in range(0, width, 2 * LANES):
        for row in range(0, len(left), _ROWS):
            if column + LANES < width:
                _block(left, right, into, row, column, adding, _load_double)
            else:
                _block(left, right, into, row, column, adding, load)


@kernel
def transpose(matrix: Array, into: Array) -> None:
    for first in range(0, len(matrix), LANES):
        for column in range(matrix.shape[1]):
            for row in range(first, min(first + LANES, len(matrix))):
                into[column, row] = matrix[row, column]
