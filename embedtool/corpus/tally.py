"""Numbering and counting the words of a corpus in bounded memory, however long its tail of rare words.

Words are numbered in a dictionary. When that is full it goes to disk as a page, and numbering starts again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice, pairwise, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.spool import Spool

BREAK = -1  # in an array of ids, the end of a sentence or paragraph
DROPPED = -2  # a word that is not in the vocabulary, or a sign
SIGN, END = "", "\0"  # among words, these stand for DROPPED and BREAK
_MARKS = {SIGN: DROPPED, END: BREAK}
PAGE_WORDS = 1_000_000
_PAGE_CHARACTERS = 50_000_000


class Page(NamedTuple):
    words: list[str]  # in order of appearance
    counts: Array


class Tally:
    def __init__(self, scratch: Path | None) -> None:
        self._ids, self._text = Spool(np.int32, scratch), Spool(np.uint8, scratch)
        self._bounds = [(0, 0)]  # between pages, in both spools
        self._start_page()

    def _start_page(self) -> None:
        self._numbers, self._characters = defaultdict(count().__next__, _MARKS), 0

    def numbers(self, words: list[str]) -> Array:
        """Ids for `append` that hold until the page is turned."""
        before = len(self._numbers)
        ids = np.fromiter(map(self._numbers.__getitem__, words), np.int32, len(words))
        self._characters += sum(map(len, islice(reversed(self._numbers), len(self._numbers) - before)))
        return ids

    def append(self, ids: Array) -> None:
        self._ids.append(ids)

    @property
    def is_full(self) -> bool:
        return len(self._numbers) - len(_MARKS) >= PAGE_WORDS or self._characters >= _PAGE_CHARACTERS

    def turn_page(self) -> None:
        self._text.append(np.frombuffer("\0".join([*self._numbers, ""][len(_MARKS) :]).encode(), np.uint8))
        self._bounds.append((self._ids.size, self._text.size))
        self._start_page()

    def pages(self) -> Iterator[Page]:
        for words, blocks in self._stored():
            counts = np.zeros(len(words), np.int64)
            for block in blocks:
                counts += np.bincount(block - DROPPED, minlength=len(words) - DROPPED)[-DROPPED:]
            yield Page(words, counts)

    def renumbered(self, rows: Mapping[str, int]) -> Iterator[Array]:
        """All that was appended, in blocks, with each word's row or DROPPED for its id."""
        for words, blocks in self._stored():
            table = np.array([*map(rows.get, words, repeat(DROPPED)), DROPPED, BREAK], np.int32)
            yield from map(table.take, blocks)

    def _stored(self) -> Iterator[tuple[list[str], Iterable[Array]]]:
        if self._ids.size > self._bounds[-1][0]:
            self.turn_page()
        for (first_id, first_byte), (end_id, end_byte) in pairwise(self._bounds):
            text = b"".join(block.tobytes() for block in self._text.blocks(first_byte, end_byte))
            yield text.decode().split("\0")[:-1], self._ids.blocks(first_id, end_id)
