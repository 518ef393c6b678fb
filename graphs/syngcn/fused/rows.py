"""Vector operations on whole rows of padded float32 matrices."""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined
from embedtool.compute.simd import LANES, load, store, total, zeros


@inlined
def dot(first: Array, first_row: int, second: Array, second_row: int) -> Any:
    width, products = first.shape[1], zeros()
    for column in range(0, width, LANES):
        products += load(first, first_row * width + column) * load(second, second_row * width + column)
    return total(products)


@inlined
def assign(into: Array, row: int, factor: Any, source: Array, source_row: int) -> None:
    """into[row] = factor · source[source_row]"""
    width, factor = into.shape[1], np.float32(factor)
    for column in range(0, width, LANES):
        store(into, row * width + column, load(source, source_row * width + column) * factor)


@inlined
def add(into: Array, row: int, factor: Any, source: Array, source_row: int) -> None:
    """into[row] += factor · source[source_row]"""
    width, factor = into.shape[1], np.float32(factor)
    for column in range(0, width, LANES):
        position = row * width + column
        store(into, position, load(into, position) + load(source, source_row * width + column) * factor)


@inlined
def clear(into: Array, row: int) -> None:
    for column in range(0, into.shape[1], LANES):
        store(into, row * into.shape[1] + column, zeros())
