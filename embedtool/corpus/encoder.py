"""Encoding a corpus once into a memory-mapped array of word ids.

Compiled code cuts the text at ASCII white space and numbers the chunks. Python tokenises and
lower-cases each distinct chunk once, so Unicode is handled in full at the speed of a byte scanner.
"""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embedtool.arrays import Array
from embedtool.corpus.interner import Interner
from embedtool.corpus.spool import Spool
from embedtool.errors import EmbedtoolError, quoted
from embedtool.jit import kernel
from embedtool.progress import log
from embedtool.resources import MAX_TOKEN

BREAK = -1  # in an array of ids, the end of a sentence or paragraph
_DROPPED = -2
_MAX_CACHED_CHUNKS = 2_000_000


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
        self._words: dict[str, int] = {}  # numbered in order of appearance
        self._spool = Spool(np.int32, scratch)
        self._forget_chunks()

    def _forget_chunks(self) -> None:
        self._chunks = Interner()
        self._chunk_words = array("i")
        self._chunk_offsets = array("q", [0])

    def number(self, words: Iterable[str]) -> list[int]:
        """Provisional ids, for `add_ids`."""
        known = self._words
        return [known.setdefault(word, len(known)) for word in words]

    def add_ids(self, ids: Array) -> None:
        self._spool.append(ids)

    def add_text(self, text: str) -> None:
        if self._chunks.size > _MAX_CACHED_CHUNKS:
            self._forget_chunks()
        data = np.frombuffer(text.encode(), np.uint8)
        chunks, new = self._chunks.add(data, *_find_chunks(data))
        for chunk in new:
            self._chunk_words.extend([BREAK] if chunk == "\n" else self.number(self._split(chunk)))
            self._chunk_offsets.append(len(self._chunk_words))
        self.add_ids(_expand(chunks, np.asarray(self._chunk_offsets), np.asarray(self._chunk_words)))

    def finish(self, min_count: int, max_vocab: int | None, name: str) -> EncodedCorpus:
        """Cut the vocabulary and renumber by frequency. `name` stands for the corpus in errors."""
        self._forget_chunks()
        counts = np.zeros(len(self._words), np.int64)
        sentences, previous = 0, BREAK
        for block in self._spool.blocks():
            counts += np.bincount(block[block != BREAK], minlength=len(counts))
            sentences += int(((block == BREAK) & (np.append(previous, block[:-1]) != BREAK)).sum())
            previous = block[-1]
        words = list(self._words)
        kept = choose_vocabulary(without_long(words, counts, name), min_count, max_vocab, name)
        renumber = np.full(len(counts) + 1, _DROPPED, np.int32)
        renumber[kept], renumber[BREAK] = np.arange(len(kept)), BREAK
        final = Spool(np.int32, self._scratch)
        for block in self._spool.blocks():
            ids = renumber[block]
            final.append(ids[ids != _DROPPED])
        final.append(np.array([BREAK]))
        return EncodedCorpus(
            [words[i] for i in kept],
            counts[kept],
            final.mapped(),
            int(counts.sum()),
            int(sentences),
            len(words),
        )


def without_long(words: list[str], counts: Array, name: str) -> Array:
    """The counts, with 0 for a token that is too long to be a word, such as an encoded image."""
    is_long = np.fromiter(map(len, words), np.int64, len(words)) > MAX_TOKEN
    if total := int(counts[is_long].sum()):
        first = quoted(words[int((is_long * counts).argmax())], 30)
        log.warning(
            f"{total:,} tokens of {name} have over {MAX_TOKEN:,} characters and get no vector: {first}"
        )
    return np.where(is_long, 0, counts)


def choose_vocabulary(counts: Array, min_count: int, max_vocab: int | None, name: str) -> Array:
    """The ids to keep, the most frequent first."""
    if not counts.any():
        raise EmbedtoolError(f"{name} holds no words: it is empty, or only punctuation. Check the path.")
    if counts.max() < min_count:
        raise EmbedtoolError(
            f"No word of {name} reaches --min-count {min_count}: the top count is {counts.max()}. "
            "Lower --min-count, or use more text."
        )
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)][:max_vocab]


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
