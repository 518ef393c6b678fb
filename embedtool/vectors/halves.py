"""Numbers in half precision, which is far finer than the noise of training.

A rounded number is the shortest decimal of a float16, such as 0.1235. So a stage holds it in two bytes, a
text file in about seven, and both give back the very same float32.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from embedtool.compute.arrays import Array

_LARGEST = 1 << 27  # bytes. A larger matrix stays as it is, so that its file can be mapped
_AT_ONCE = 1 << 17  # numbers


@cache
def _decimals() -> tuple[Array, Array]:
    """Of each pattern of 16 bits, as text after a space and as a float32."""
    texts = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype("S11")
    return np.array([b" " + text.removesuffix(b".0") for text in texts.tolist()]), texts.astype(np.float32)


def _parts(matrix: Array) -> list[Array]:
    return np.array_split(matrix, matrix.size // _AT_ONCE + 1)


def _bits(numbers: Array) -> Array:
    return numbers.astype(np.float16, copy=False).view(np.uint16)


def _fits(matrix: Array) -> bool:
    return matrix.nbytes <= _LARGEST and max(matrix.max(), -matrix.min()) <= np.finfo(np.float16).max


def rounded(matrix: Array) -> Array:
    """As float32."""
    if matrix.dtype != np.float16 and not _fits(matrix):
        return matrix
    result = np.empty(matrix.shape, np.float32)
    for part, into in zip(_parts(matrix), _parts(result), strict=True):
        _decimals()[1].take(_bits(part), out=into, mode="wrap")
    return result


def is_rounded(matrix: Array) -> bool:
    return _fits(matrix) and all(np.array_equal(rounded(part), part) for part in _parts(matrix) if part.size)


def text_rows(matrix: Array) -> Iterator[bytes]:
    """Each row in half precision, with a space before each number."""
    for part in _parts(matrix):
        yield from (row.tobytes().translate(None, b"\0") for row in _decimals()[0].take(_bits(part)))
