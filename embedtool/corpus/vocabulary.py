"""Choosing the words that get a vector, from exact counts."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, count, islice

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_TOKEN
from embedtool.corpus.tally import Page
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.progress import log


@dataclass(frozen=True)
class Vocabulary:
    """Any start vectors' words in their order, and then the others by frequency and first appearance."""

    words: list[str]
    counts: Array
    started: int  # how many words have a start vector
    tokens: int  # as read, before the vocabulary was cut
    types: int
    top_count: int  # among the words with no start vector

    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def check_not_empty(self, min_count: int, name: str) -> None:
        if not self.top_count:
            raise EmbedtoolError(f"{name} holds no words: it is empty, or only punctuation. Check the path.")
        if not self.words:
            raise EmbedtoolError(
                f"No word of {name} reaches --min-count {min_count}: the top count is {self.top_count}. "
                "Lower --min-count, or use more text."
            )


def choose_vocabulary(
    pages: Iterable[Page], known: Mapping[str, int], min_count: int, max_vocab: int | None, name: str
) -> Vocabulary:
    """`known` gives the row of each word that is kept whatever its count. `name` stands for the corpus."""
    room = None if max_vocab is None else max(max_vocab - len(known), 0)
    known_counts, best = np.zeros(len(known), np.int64), list[tuple[int, int, str]]()
    tokens = types = top_count = overlong = 0
    example = ""
    for word, total, first in _totals(iter(pages)):
        tokens, types = tokens + total, types + 1
        if word in known:
            known_counts[known[word]] = total
        elif len(word) > MAX_TOKEN:  # such as an encoded image
            overlong, example = overlong + total, example or quoted(word, 30)
        else:
            top_count = max(top_count, total)
            if total >= min_count:
                (heapq.heappushpop if len(best) == room else heapq.heappush)(best, (total, -first, word))
    if overlong:
        log.warning(
            f"{overlong:,} tokens of {name} have over {MAX_TOKEN:,} characters and get no vector: {example}"
        )
    best.sort(reverse=True)
    counts = np.append(known_counts, np.array([total for total, _, _ in best], np.int64))
    return Vocabulary([*known, *(word for _, _, word in best)], counts, len(known), tokens, types, top_count)


def _totals(pages: Iterator[Page]) -> Iterator[tuple[str, int, int]]:
    """Each distinct word, its count, and a number that grows with its first appearance."""
    opening = list(islice(pages, 2))
    if len(opening) < 2:
        for page in opening:
            yield from zip(page.words, page.counts.tolist(), count())
        return
    import sqlite3

    try:
        with closing(sqlite3.connect("")) as database:  # an unnamed file, sorted in bounded memory
            database.execute("CREATE TABLE seen (word TEXT, count INTEGER)")
            for page in chain((opening.pop(0) for _ in range(2)), pages):
                rows = zip(page.words, page.counts.tolist(), strict=True)
                database.executemany("INSERT INTO seen VALUES (?, ?)", rows)
            yield from database.execute("SELECT word, SUM(count), MIN(rowid) FROM seen GROUP BY word")
    except sqlite3.OperationalError as error:
        raise EmbedtoolError(
            f"Cannot count the words on disk: {error}. Free some space, or set TMPDIR to another folder."
        ) from error
