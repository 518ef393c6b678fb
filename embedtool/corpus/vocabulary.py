"""Choosing the words that get a vector, from exact counts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_TOKEN
from embedtool.corpus import tally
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
    known_counts, best, counts = np.zeros(len(known), np.int64), list[str](), np.zeros(0, np.int64)
    tokens = types = top_count = overlong = 0
    example = ""
    for words, totals in _merged(iter(pages)):
        tokens, types = tokens + int(totals.sum()), types + len(words)
        rows = np.fromiter(map(known.get, words, repeat(-1)), np.int64) if known else np.full(len(words), -1)
        known_counts[rows[rows >= 0]] = totals[rows >= 0]
        # Such as an encoded image.
        is_overlong = (rows < 0) & (np.fromiter(map(len, words), np.int64) > MAX_TOKEN)
        if is_overlong.any():
            overlong += int(totals[is_overlong].sum())
            example = example or quoted(words[is_overlong.argmax()], 30)
        is_new = (rows < 0) & ~is_overlong
        top_count = max(top_count, int(totals[is_new].max(initial=0)))
        is_kept = is_new & (totals >= min_count)
        best, counts = [*best, *compress(words, is_kept.tolist())], np.append(counts, totals[is_kept])
        order = np.argsort(-counts, kind="stable")[:room]
        best, counts = [best[place] for place in order.tolist()], counts[order]
    if overlong:
        log.warning(
            f"{overlong:,} tokens of {name} have over {MAX_TOKEN:,} characters and get no vector: {example}"
        )
    return Vocabulary([*known, *best], np.append(known_counts, counts), len(known), tokens, types, top_count)


def _merged(pages: Iterator[Page]) -> Iterator[Page]:
    """Pages on which each word stands once, in order of first appearance."""
    opening = list(islice(pages, 2))
    if len(opening) < 2:
        yield from opening
        return
    import sqlite3

    try:
        with closing(sqlite3.connect("")) as database:  # an unnamed file, sorted in bounded memory
            database.execute("CREATE TABLE seen (word TEXT, count INTEGER)")
            for page in chain((opening.pop(0) for _ in range(2)), pages):
                rows = zip(page.words, page.counts.tolist(), strict=True)
                database.executemany("INSERT INTO seen VALUES (?, ?)", rows)
            totals = database.execute("SELECT word, SUM(count) FROM seen GROUP BY word ORDER BY MIN(rowid)")
            while found := totals.fetchmany(tally.PAGE_WORDS // 4):
                yield Page([word for word, _ in found], np.array([total for _, total in found], np.int64))
    except sqlite3.OperationalError as error:
        raise EmbedtoolError(
            f"Cannot count the words on disk: {error}. Free some space, or set TMPDIR to another folder."
        ) from error
