"""The fused engine's optimisers. Each touches only what its batch used."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.compute.simd import AHEAD, fetch
from embedtool.graphs.syngcn.fused.rows import add, clear, dot


@kernel
def adagrad_rows(matrix: Array, squares: Array, rows: Array, gradient: Array, rate: float, dim: int) -> None:
    """Adagrad with one accumulator a row. It leaves `gradient` zero for the next batch."""
    for slot in range(len(rows)):
        fetch(matrix, rows, slot + AHEAD)
        square = squares[rows[slot]] + dot(gradient, slot, gradient, slot) / np.float32(dim)
        squares[rows[slot]] = square
        add(matrix, rows[slot], -rate / np.sqrt(square), gradient, slot)
        clear(gradient, slot)


@kernel
def adam(layer: Array, moments: Array, steps: Array, gradient: Array, kinds: Array, rate: float) -> None:
    """On the parameters of those edge types."""
    for kind in kinds:
        steps[kind] += 1
        size = np.float32(rate * np.sqrt(1 - 0.999 ** steps[kind]) / (1 - 0.9 ** steps[kind]))
        values, g = layer[kind].ravel(), gradient[kind].ravel()
        means, squares = moments[0, kind].ravel(), moments[1, kind].ravel()
        for i in range(len(values)):
            mean = np.float32(0.9) * means[i] + np.float32(0.1) * g[i]
            square = np.float32(0.999) * squares[i] + np.float32(0.001) * g[i] * g[i]
            means[i], squares[i] = mean, square
            values[i] -= size * mean / np.sqrt(square + np.float32(1e-12))
