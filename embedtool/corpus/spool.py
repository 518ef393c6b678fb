"""An array that is appended to on disk and then memory-mapped."""

import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from embedtool.arrays import Array

_BLOCK = 1 << 21


class Spool:
    """Its file has no name, so nothing is left behind when the process is killed."""

    def __init__(self, dtype: DTypeLike, folder: Path | None) -> None:
        self.size = 0
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)
        self.size += len(values)

    def blocks(self) -> Iterator[Array]:
        self._file.seek(0)
        while block := self._file.read(_BLOCK * self._dtype.itemsize):
            yield np.frombuffer(block, self._dtype)

    def mapped(self) -> Array:
        self._file.flush()
        return np.asarray(np.memmap(self._file, self._dtype, "r", shape=(self.size,)))
