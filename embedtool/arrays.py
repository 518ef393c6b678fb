"""Array types and the few array operations that every stage needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def row_norms(matrix: Array) -> Array:
    """The length of each row, without a temporary the size of the matrix."""
    norms: Array = np.sqrt(np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64))
    return norms.astype(matrix.dtype)


def unit_rows(matrix: Array) -> Array:
    """Rows scaled to length 1. Zero rows stay zero."""
    norms = row_norms(matrix)
    unit: Array = matrix / np.where(norms > 0, norms, 1)[..., None]
    return unit


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of arange(start, start + length) for each start and length."""
    indices: Array = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return indices
