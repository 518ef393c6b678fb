"""A compiled hash table that numbers byte strings, so that Python sees each distinct one only once."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel


class Interner:
    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full(1024, -1, np.int32)  # open addressing, at most half full
        self._bytes = np.zeros(1024, np.uint8)  # the strings, each followed by NUL
        self._offsets = np.zeros(1024, np.int64)

    def add(self, data: Array, starts: Array, ends: Array) -> tuple[Array, list[str]]:
        """The id of each span of UTF-8 in `data`, and the text of the ids that are new."""
        self._reserve(len(starts), int((ends - starts).sum()) + len(starts))
        known = self.size
        ids, self.size = _intern(data, starts, ends, self._slots, self._bytes, self._offsets, known)
        new = self._bytes[self._offsets[known] : self._offsets[self.size]]
        return ids, new.tobytes().decode().split("\0")[:-1]

    def _reserve(self, strings: int, size: int) -> None:
        self._bytes = _grown(self._bytes, int(self._offsets[self.size]) + size)
        self._offsets = _grown(self._offsets, self.size + strings + 1)
        if (needed := 2 * (self.size + strings)) > len(self._slots):
            self._slots = np.full(1 << needed.bit_length(), -1, np.int32)
            _rehash(self._slots, self._bytes, self._offsets, self.size)


def _grown(array: Array, size: int) -> Array:
    return array if size <= len(array) else np.pad(array, (0, 2 * size - len(array)))


@inlined
def _hash(data: Array, start: int, end: int) -> int:
    value = np.uint64(0xCBF29CE484222325)  # FNV-1a
    for position in range(start, end):
        value = (value ^ np.uint64(data[position])) * np.uint64(0x100000001B3)
    return int(np.int64((value ^ (value >> np.uint64(32))) >> np.uint64(1)))


@inlined
def _same(first: Array, first_start: int, second: Array, second_start: int, length: int) -> bool:
    position = 0
    while position < length and first[first_start + position] == second[second_start + position]:
        position += 1
    return position == length


@kernel
def _rehash(slots: Array, stored: Array, offsets: Array, size: int) -> None:
    mask = len(slots) - 1
    for string in range(size):
        slot = _hash(stored, offsets[string], offsets[string + 1] - 1) & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = string


@kernel
def _intern(
    data: Array, starts: Array, ends: Array, slots: Array, stored: Array, offsets: Array, size: int
) -> tuple[Array, int]:
    mask = len(slots) - 1
    ids = np.empty(len(starts), np.int32)
    for span in range(len(starts)):
        start, length = starts[span], ends[span] - starts[span]
        slot = _hash(data, start, start + length) & mask
        while slots[slot] >= 0:
            offset = offsets[slots[slot]]
            if offsets[slots[slot] + 1] - offset == length + 1 and _same(data, start, stored, offset, length):
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            for position in range(length):
                stored[offsets[size] + position] = data[start + position]
            offsets[size + 1] = offsets[size] + length + 1
            slots[slot] = size
            size += 1
        ids[span] = slots[slot]
    return ids, size
