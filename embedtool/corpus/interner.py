"""A compiled hash table that numbers byte strings, so that Python sees each distinct one only once."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import preload

_AHEAD = 16  # strings


class Interner:
    def __init__(self) -> None:
        self.size = 0
        # At most half of the slots are used. Each has a hash, and twice the id, plus 1 for a short string.
        self._table = np.zeros((1024, 2), np.int64)
        self._bytes = np.zeros(1024, np.uint8)  # the strings, each followed by NUL
        self._offsets = np.zeros(1024, np.int64)

    def add(self, data: Array, starts: Array, ends: Array) -> tuple[Array, list[str]]:
        """The id of each span of UTF-8 in `data`, and the text of the ids that are new."""
        known, count = self.size, len(starts)
        self._bytes = _grown(self._bytes, int(self._offsets[known] + ends.sum() - starts.sum()) + count + 16)
        self._offsets = _grown(self._offsets, known + count + 1)
        ids, self._table, self.size = _intern(
            as_words(data), starts, ends, self._table, self._bytes, self._offsets, known
        )
        new = self._bytes[self._offsets[known] : self._offsets[self.size]]
        return ids, new.tobytes().decode().split("\0")[:-1]


def _grown(array: Array, size: int) -> Array:
    return array if size <= len(array) else np.pad(array, (0, size // 4 * 8 - len(array)))


def as_words(data: Array) -> Array:
    """Bytes as numbers of 64 bits, with room to read past their end."""
    return np.append(data, np.zeros(16 + -len(data) % 8, np.uint8)).view(np.uint64)


@inlined
def _eight(words: Array, start: int, end: int) -> np.uint64:
    """Up to eight bytes, in the high end of a number."""
    word, shift = np.uint64(start >> 3), np.uint64(8 * (start & 7))
    eight = words[word] >> shift | words[word + np.uint64(1)] << np.uint64(1) << (np.uint64(63) - shift)
    return np.uint64(eight << np.uint64(8 * max(start + 8 - end, 0)))


@inlined
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return value ^ (value >> np.uint64(32))


@inlined
def hash_of(words: Array, start: int, end: int) -> int:
    """It is never 0. No two short strings, of one to eight bytes of UTF-8 without NUL, have the same."""
    value = _mixed(_eight(words, start, end)) if end > start else np.uint64(1)
    for at in range(start + 8, end, 8):
        value = _mixed(value ^ _eight(words, at, end))
    return int(np.int64(max(value, np.uint64(1))))


@inlined
def _same(first: Array, start: int, end: int, second: Array, other: int, other_end: int) -> bool:
    is_same = end - start == other_end - other
    for at in range(0, min(end - start, other_end - other), 8):
        is_same &= bool(_eight(first, start + at, end) == _eight(second, other + at, other_end))
    return is_same


@inlined
def slot_of(table: Array, value: int, stops_at: int) -> int:
    """The first slot for a hash that is empty, or that holds `stops_at`."""
    slot = value & (len(table) - 1)
    while table[slot, 0] != stops_at and table[slot, 0]:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _doubled(table: Array) -> Array:
    larger = np.zeros((2 * len(table), 2), np.int64)
    for old in range(len(table)):
        if table[old, 0]:
            slot = slot_of(larger, table[old, 0], 0)  # two long strings may have one hash
            larger[slot, 0], larger[slot, 1] = table[old, 0], table[old, 1]
    return larger


@kernel
def _intern(
    words: Array, starts: Array, ends: Array, table: Array, stored: Array, offsets: Array, size: int
) -> tuple[Array, Array, int]:
    data, stored_words = words.view(np.uint8), stored.view(np.uint64)
    ids, keys = np.empty(len(starts), np.int32), np.zeros(len(starts) + _AHEAD, np.int64)
    for span in range(len(starts)):
        keys[span] = hash_of(words, starts[span], ends[span])
    for span in range(len(starts)):
        start, end, mask = starts[span], ends[span], len(table) - 1
        preload(table, 2 * (keys[span + _AHEAD] & mask))
        slot = np.uint64(keys[span] & mask)
        is_short = 0 < end - start <= 8
        while table[slot, 0]:
            found = table[slot, 1] >> 1
            if table[slot, 0] == keys[span] and (
                table[slot, 1] & is_short
                or _same(words, start, end, stored_words, offsets[found], offsets[found + 1] - 1)
            ):
                break
            slot = (slot + np.uint64(1)) & np.uint64(mask)
        if table[slot, 0]:
            ids[span] = table[slot, 1] >> 1
            continue
        for position in range(end - start):
            stored[offsets[size] + position] = data[start + position]
        offsets[size + 1] = offsets[size] + end - start + 1
        table[slot, 0], table[slot, 1], ids[span] = keys[span], 2 * size + is_short, size
        size += 1
        if 2 * size > len(table):
            table = _doubled(table)
    return ids, table, size
