"""Turning text into numbers, a stretch between spaces at a time.

Compiled code cuts the text at ASCII white space and numbers the chunks. Python tokenises each distinct chunk
once, so Unicode is handled in full at the speed of a byte scanner.
"""

from array import array
from collections.abc import Callable

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.corpus.interner import Interner
from embedtool.corpus.tally import BREAK, END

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
        self._words, self._offsets = array("i", [BREAK]), array("q", [0, 1])
        self._characters = 0

    def encode(self, data: Array) -> Array:
        """The numbers of the words of UTF-8 text, with BREAK for each LF."""
        chunks, new = self._chunks.add(data, *_find_chunks(data))
        if new:
            words = self._number_words(new)
            ends = np.flatnonzero(words == BREAK) - np.arange(len(new)) + len(self._words)
            self._offsets.frombytes(ends.tobytes())
            self._words.frombytes(words[words != BREAK].astype(np.int32).tobytes())
            self._characters += sum(map(len, new))
        numbers = _expand(chunks, np.asarray(self._offsets), np.asarray(self._words))
        if self._chunks.size > _MAX_CACHED_CHUNKS or self._characters > _MAX_CACHED_CHARACTERS:
            self.forget()
        return numbers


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
def _expand(chunks: Array, offsets: Array, words: Array) -> Array:
    count = 0
    for chunk in chunks:
        count += offsets[chunk + 1] - offsets[chunk]
    ids, count = np.empty(count, np.int32), 0
    for chunk in chunks:
        for position in range(offsets[chunk], offsets[chunk + 1]):
            ids[count] = words[position]
            count += 1
    return ids
