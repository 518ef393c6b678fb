"""Array types and the few array operations that every stage needs."""

import json
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

FEWEST_TO_CENTRE = 1000
_PAIRS_AT_ONCE = 4096


def as_json(value: object) -> Array:
    """As bytes, for a file that holds only arrays. `json.loads(array.tobytes())` gives it back."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def row_norms(matrix: Array) -> Array:
    """The length of each row, without a temporary the size of the matrix."""
    norms: Array = np.sqrt(np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64))
    return norms.astype(matrix.dtype)


def unit_rows(matrix: Array, out: Array | None = None) -> Array:
    """Rows scaled to length 1. Zero rows stay zero."""
    norms = row_norms(matrix)
    unit: Array = np.divide(matrix, np.where(norms > 0, norms, 1)[..., None], out=out)
    return unit


def pair_cosines(units: Array, first: Array, second: Array) -> Array:
    """Of those pairs of unit rows, without a copy of the rows for each pair."""
    blocks = np.array_split(np.arange(len(first)), len(first) // _PAIRS_AT_ONCE + 1)
    return np.concatenate([np.einsum("ij,ij->i", units[first[each]], units[second[each]]) for each in blocks])


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of arange(start, start + length) for each start and length."""
    indices: Array = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return indices


def common_direction(matrix: Array) -> Array:
    """The mean row, to subtract. It is zero for a few rows, whose mean is as much theirs as common."""
    mean: Array = (
        matrix.mean(axis=0, dtype=np.float64)
        if len(matrix) >= FEWEST_TO_CENTRE
        else np.zeros(matrix.shape[1])
    )
    return mean.astype(matrix.dtype)


def centred_units(matrix: Array) -> Array:
    units = unit_rows(matrix)
    units -= common_direction(units)
    return unit_rows(units, out=units)


def rotation_onto(rows: Array, targets: Array) -> Array:
    """The orthogonal Procrustes solution. SciPy's would wait for the threads of NumPy's BLAS to fall idle."""
    left, _, right = np.linalg.svd(rows.T @ targets)
    return np.asarray(left @ right)


def rescaled(matrix: Array, power: float) -> Array:
    """On its principal axes, with its singular values taken to that power."""
    values, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    values = values.clip(max(values.max() * 1e-7, 1e-12))
    turned: Array = matrix @ (axes * values ** ((power - 1) / 2)).astype(np.float32)
    return turned
