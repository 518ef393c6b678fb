"""Turning text into numbers, a stretch between spaces at a time.

Compiled code cuts the text at ASCII white space and numbers the chunks. Python tokenises each distinct chunk
once, so Unicode is handled in full at the speed of a byte scanner.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.corpus.blocks import BREAK, END
from embedtool.corpus.interner import Interner

_MAX_CACHED_CHUNKS = 2_000_000
_MAX_CACHED_CHARACTERS = 50_000_000
_LF = np.frombuffer(b"\n", np.uint8)


def as_text(chunks: list[str]) -> str:
    """For the tokeniser to split in one call. END follows each chunk."""
    return f" {END} ".join([*chunks, ""])


class Chunks:
    def __init__(self, number_words: Callable[[list[str]], Array]) -> None:
        """`number_words` gives the ids of the words of some chunks, with BREAK after each chunk."""
        self._number_words = number_words
        self.forget()

    def forget(self) -> None:
        self._chunks = Interner()
        self._chunks.add(_LF, *_find_chunks(_LF))
        self._words, self._offsets = np.array([BREAK], np.int32), np.array([0, 1], np.int32)
        self._characters = 0

    def encode(self, data: Array) -> Array:
        """The numbers of the words of UTF-8 text, with BREAK for each LF."""
        return self.prepared(data)()

    def prepared(self, data: Array) -> Callable[[], Array]:
        """What is left of `encode` once the chunks are numbered, which another thread may do at any time."""
        known, (chunks, new) = self._chunks.size, self._chunks.add(data, *_find_chunks(data))
        if new:
            words, size = self._number_words(new), int(self._offsets[known])
            ends = np.flatnonzero(words == BREAK) - np.arange(len(new)) + size
            self._offsets = extended(self._offsets, known + 1, ends)
            self._words = extended(self._words, size, words[words != BREAK])
            self._characters += sum(map(len, new))
        rest = partial(expand, chunks, self._offsets, self._words)
        if self._chunks.size > _MAX_CACHED_CHUNKS or self._characters > _MAX_CACHED_CHARACTERS:
            self.forget()
        return rest


def extended(array: Array, size: int, more: Array) -> Array:
    """With `more` after its first `size` entries, and perhaps room beyond them."""
    if size + len(more) > len(array):
        array = np.pad(array, (0, len(array) + len(more)))
    array[size : size + len(more)] = more
    return array


@kernel
def _find_chunks(data: Array) -> tuple[Array, Array]:
    """The spans between ASCII white space. Each LF is a span too."""
    starts, ends = np.empty(len(data), np.int64), np.empty(len(data), np.int64)
    count = start = 0
    for position in range(len(data) + 1):
        byte = data[position] if position < len(data) else 32
        if byte == 32 or 9 <= byte <= 13:
            if position > start:
                starts[count], ends[count] = start, position
                count += 1
            if byte == 10:
                starts[count], ends[count] = position, position + 1
                count += 1
            start = position + 1
    return starts[:count], ends[:count]


@kernel
def expand(chunks: Array, offsets: Array, words: Array) -> Array:
    """The stretch of `words` of each chunk, one after the other."""
    count = 0
    for chunk in chunks:
        count += offsets[chunk + 1] - offsets[chunk]
    ids, count = np.empty(count, words.dtype), 0
    for chunk in chunks:
        for position in range(offsets[chunk], offsets[chunk + 1]):
            ids[count] = words[position]
            count += 1
    return ids
