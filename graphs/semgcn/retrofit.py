"""Retrofitting (Faruqui et al. 2015), the baseline."""

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.graphs.semgcn.graph import Sparse

_PASSES = 10


def retrofit(matrix: Array, synonyms: Sparse) -> Array:
    """From unit vectors x, ten passes of q_i = (x_i + the mean of its synonyms' q) / 2."""
    refined = unit_rows(matrix)
    degrees = np.diff(synonyms.indptr)
    rows = np.flatnonzero(degrees)
    start, edges = refined[rows], (synonyms[rows] > 0).astype(np.float32)
    for _ in range(_PASSES):
        refined[rows] = (start + edges @ refined / degrees[rows, None]) / 2
    return refined
