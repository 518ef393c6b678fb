"""Text as rows of a fixed vocabulary.

Compiled code settles each chunk between spaces that is a key, or a plain word with no key, once its brackets
and stops are taken off. Only the others need the tokeniser. A key is known by a hash of 64 bits.
"""

from collections.abc import Sequence

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import preload
from embedtool.corpus.interner import as_words, hash_of
from embedtool.corpus.tally import BREAK, DROPPED

_OPEN = -3  # a chunk that was not settled
_EDGE, _SPACE, _PLAIN = 1, 2, 4
_CUT = "cannot"  # the one plain word that is two tokens
_AHEAD = 16  # chunks


class Known:
    def __init__(self, words: Sequence[str], lowers: bool, strips: bool, drops: bool) -> None:
        """It `lowers` capitals, `strips` signs from the edges, and `drops` plain words with no key."""
        keys = [word.encode(errors="replace") for word in (*words, _CUT)]
        table = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
        bounds, rows = np.cumsum([0, *map(len, keys)]), np.append(np.arange(len(words)), _OPEN)
        _fill(table, as_words(np.frombuffer(b"".join(keys), np.uint8)), bounds, rows)
        kinds = np.zeros(256, np.uint8)
        kinds[list(b'"()[]{}.,;:!?')] = _EDGE * strips
        kinds[list(b"\0 \t\n\v\f\r")] = _SPACE
        kinds[[byte for byte in range(128) if chr(byte).isalnum()]] = _PLAIN * drops
        self._rules = table, kinds, 32 * lowers

    def scan(self, data: Array) -> tuple[Array, Array]:
        """The ids of UTF-8 texts that each end in NUL, and the chunks that are left open, one a line."""
        return _scan(data, *self._rules)


@inlined
def _slot(table: Array, value: int) -> int:
    """That of the hash, or the empty one where it would go."""
    slot = value & (len(table) - 1)
    while table[slot, 0] != value and table[slot, 0]:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _fill(table: Array, words: Array, bounds: Array, rows: Array) -> None:
    for key in range(len(rows)):
        value = hash_of(words, bounds[key], bounds[key + 1])
        slot = _slot(table, value)
        if not table[slot, 0]:
            table[slot, 0], table[slot, 1] = value, rows[key]


@kernel
def _scan(data: Array, table: Array, kinds: Array, lowering: int) -> tuple[Array, Array]:
    lower, spaces, chunks = np.zeros(len(data) // 8 * 8 + 24, np.uint8), np.empty(len(data) + 1, np.int32), 0
    for at in range(len(data)):
        lower[at] = data[at] + (lowering if 65 <= data[at] <= 90 else 0)
    spaces[0] = -1
    for at in range(len(data)):
        spaces[np.uint64(chunks + 1)], chunks = at, chunks + (kinds[data[at]] == _SPACE)
    words, cores = lower.view(np.uint64), np.empty((chunks + _AHEAD, 3), np.int64)
    for chunk in range(chunks):
        start, end = spaces[chunk] + 1, spaces[chunk + 1] + 0
        while kinds[data[np.uint64(start)]] == _EDGE:
            start += 1
        while end > start and kinds[data[np.uint64(end - 1)]] == _EDGE:
            end -= 1
        cores[chunk, 0], cores[chunk, 1], cores[chunk, 2] = start, end, hash_of(words, start, end)
    ids, rest, count, size = np.empty(4 * chunks + 1, np.int32), np.empty(len(data), np.uint8), 0, 0
    for chunk in range(chunks):
        preload(table, 2 * (cores[chunk + _AHEAD, 2] & (len(table) - 1)))
        first, last, start, end = spaces[chunk] + 1, spaces[chunk + 1], cores[chunk, 0], cores[chunk, 1]
        slot, shared = _slot(table, cores[chunk, 2]), _PLAIN
        row = table[slot, 1]
        if not table[slot, 0] or start == end:
            for at in range(start, end):
                shared &= kinds[data[at]]
            row = DROPPED if shared else _OPEN
        if row == _OPEN:
            for at in range(first, last):
                rest[size], size = data[at], size + 1
            rest[size], size, start, end = 10, size + 1, first, last
        ids[count], count = DROPPED, count + (start > first)
        ids[count], count = row, count + (end > start)
        ids[count], count = DROPPED, count + (end < last)
        ids[count], count = BREAK, count + (data[last] == 0)
    return ids[:count], rest[:size]


@kernel
def completed(ids: Array, others: Array) -> Array:
    """`others` has the ids of the open chunks, each followed by BREAK."""
    whole, count, at = np.empty(len(ids) + len(others), np.int32), 0, 0
    for row in ids:
        if row != _OPEN:
            whole[count], count = row, count + 1
            continue
        while others[at] != BREAK:
            whole[count], count, at = others[at], count + 1, at + 1
        at += 1
    return whole[:count]
