"""Arrays and records that are appended to on disk and then memory-mapped."""

import contextlib
import hashlib
import mmap
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import DTypeLike

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError

# A run lends its own folder, since the system's temporary one often lives in memory.
SCRATCH = ContextVar[Path | None]("scratch", default=None)
_LENGTH, _AT_ONCE = 8, 1 << 22  # bytes before each record, and in a stretch


def _close(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # after a failed write, closing tries it again
        file.close()


class Spool:
    """Its file has no name, so nothing is left behind when the process is killed."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.size, self._folder = 0, SCRATCH.get() or tempfile.gettempdir()
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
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

    def mapped(self) -> Array:
        return mapped_file(self._file, self._dtype)


def mapped_file(file: IO[bytes], dtype: DTypeLike = np.uint8) -> Array:
    if not (size := file.seek(0, 2)):
        return np.frombuffer(b"", dtype)
    pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.ndarray(size // np.dtype(dtype).itemsize, dtype, pages)


class Records:
    """Strings of bytes in one mapped array. Two such arrays, joined, are one."""

    def __init__(self, data: Array) -> None:
        self.data, self._bounds = data, [0]
        while (start := self._bounds[-1]) < len(data):
            self._bounds.append(
                start + _LENGTH + int.from_bytes(data[start : start + _LENGTH].data, "little")
            )
            let_go(data)

    @classmethod
    def of(cls, records: Iterable[bytes]) -> Self:
        spool = Spool(np.uint8)
        for record in records:
            spool.append(np.frombuffer(len(record).to_bytes(_LENGTH, "little") + record, np.uint8))
        return cls(spool.mapped())

    def stretches(self) -> Iterator[memoryview]:
        """All its bytes, of which only a few MB are in memory at a time."""
        for start in range(0, len(self.data), _AT_ONCE):
            yield self.data[start : start + _AT_ONCE].data
            let_go(self.data)

    @cached_property
    def digest(self) -> str:
        found = hashlib.sha256()
        for stretch in self.stretches():
            found.update(stretch)
        return found.hexdigest()

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> bytes:
        record = self.data[self._bounds[number] + _LENGTH : self._bounds[number + 1]].tobytes()
        let_go(self.data)
        return record

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))


def let_go(mapped: Array) -> None:
    """Take what was read of a spool out of this process's memory. It stays in the disk's cache."""
    if isinstance(mapped.base, mmap.mmap):
        mapped.base.madvise(mmap.MADV_DONTNEED)
