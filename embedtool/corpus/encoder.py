"""Encoding a corpus once into a memory-mapped array of word ids.

Compiled code cuts the text at ASCII white space and numbers the chunks. Python tokenises and
lower-cases each distinct chunk once, so Unicode is handled in full at the speed of a byte scanner.
"""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embedtool.arrays import Array
from embedtool.corpus.interner import Interner
from embedtool.corpus.spool import Spool
from embedtool.corpus.tally import BREAK, DROPPED, Tally
from embedtool.corpus.vocabulary import choose_vocabulary
from embedtool.jit import kernel

_MAX_CACHED_CHUNKS = 2_000_000
_MAX_CACHED_CHARACTERS = 50_000_000


@dataclass(frozen=True)
class EncodedCorpus:
    words: list[str]  # the most frequent first
    counts: Array
    ids: Array  # int32: a row of `words`, or BREAK; ends with BREAK
    tokens: int  # as read, before the vocabulary was cut
    sentences: int
    types: int


class Encoder:
    def __init__(self, split: Callable[[str], list[str]], scratch: Path | None = None) -> None:
        self._split, self._scratch = split, scratch
        self.tally = Tally(scratch)
        self._forget_chunks()

    def _forget_chunks(self) -> None:
        self._chunks = Interner()
        self._chunk_words = array("i")
        self._chunk_offsets = array("q", [0])
        self._chunk_characters = 0

    def add_text(self, text: str) -> None:
        data, number = np.frombuffer(text.encode(), np.uint8), self.tally.number
        chunks, new = self._chunks.add(data, *_find_chunks(data))
        for chunk in new:
            self._chunk_words.extend([BREAK] if chunk == "\n" else map(number, self._split(chunk)))
            self._chunk_offsets.append(len(self._chunk_words))
        self._chunk_characters += sum(map(len, new))
        self.tally.append(_expand(chunks, np.asarray(self._chunk_offsets), np.asarray(self._chunk_words)))
        if self.tally.is_full:
            self.tally.turn_page()
            self._forget_chunks()
        elif self._chunks.size > _MAX_CACHED_CHUNKS or self._chunk_characters > _MAX_CACHED_CHARACTERS:
            self._forget_chunks()

    def finish(self, min_count: int, max_vocab: int | None, name: str) -> EncodedCorpus:
        """Cut the vocabulary and renumber by frequency. `name` stands for the corpus in errors."""
        self._forget_chunks()
        chosen = choose_vocabulary(self.tally.pages(), {}, min_count, max_vocab, name)
        chosen.check_not_empty(min_count, name)
        final, sentences, previous = Spool(np.int32, self._scratch), 0, BREAK
        for ids in self.tally.renumbered(chosen.rows()):
            sentences += int(((ids == BREAK) & (np.append(previous, ids[:-1]) != BREAK)).sum())
            previous = ids[-1]
            final.append(ids[ids != DROPPED])
        final.append(np.array([BREAK]))
        return EncodedCorpus(
            chosen.words, chosen.counts, final.mapped(), chosen.tokens, sentences, chosen.types
        )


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
    ids = np.empty((offsets[chunks + 1] - offsets[chunks]).sum(), np.int32)
    count = 0
    for chunk in chunks:
        for position in range(offsets[chunk], offsets[chunk + 1]):
            ids[count] = words[position]
            count += 1
    return ids
