"""An array that is appended to on disk and then memory-mapped."""

import contextlib
import mmap
import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError

_BLOCK = 1 << 19


def _close(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # after a failed write, closing tries it again
        file.close()


class Spool:
    """Its file has no name, so nothing is left behind when the process is killed."""

    def __init__(self, dtype: DTypeLike, folder: Path | None) -> None:
        self.size, self._folder = 0, folder or tempfile.gettempdir()
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, _close, self._file)

    def append(self, values: Array) -> None:
        try:
            self._file.write(np.ascontiguousarray(values, self._dtype).data)
            self._file.flush()
        except OSError as error:
            raise EmbedtoolError(
                f"Cannot write the encoded corpus in {self._folder}: {error.strerror}. Free some space, or "
                "name another --run. Earlier results are unchanged."
            ) from error
        self.size += len(values)

    def blocks(self, start: int, end: int) -> Iterator[Array]:
        width = self._dtype.itemsize
        for first in range(start, end, _BLOCK):
            data = os.pread(self._file.fileno(), min(_BLOCK, end - first) * width, first * width)
            yield np.frombuffer(data, self._dtype)

    def mapped(self) -> Array:
        if not self.size:
            return np.frombuffer(b"", self._dtype)
        pages = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.ndarray(self.size, self._dtype, pages)


def let_go(mapped: Array) -> None:
    """Take what was read of a spool out of this process's memory. It stays in the disk's cache."""
    if isinstance(mapped.base, mmap.mmap):
        mapped.base.madvise(mmap.MADV_DONTNEED)
