"""Choosing the words that get a vector, from exact counts."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_TOKEN
from embedtool.corpus import blocks
from embedtool.corpus.blocks import END, SIGN, Block, enumerated, is_full
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.progress import log
from embedtool.io.spelling import composed, plain


class Page(NamedTuple):
    words: list[str]  # distinct, in order of appearance
    counts: Array


def keys_of(forms: list[str], tokenizer: Tokenizer, known: Container[str] = ()) -> list[str]:
    """The one rule from a token as it is written to its key: the first that is `known` of itself and its
    lower case, or else the tokeniser's spelling.
    """
    if not forms or tokenizer.is_verbatim:
        return forms
    cased = "\0".join(forms) if tokenizer.keep_case else "\0".join(forms).lower()
    keys = (composed if tokenizer.tokenized else plain)(cased).split("\0")
    if not known:
        return keys
    spellings = zip(forms, cased.split("\0"), keys, strict=True)
    return [form if form in known else lower if lower in known else key for form, lower, key in spellings]


def unusual(known: Iterable[str], tokenizer: Tokenizer) -> set[str]:
    """The keys that the tokeniser would spell otherwise. `keys_of` needs to know no others."""
    keys = [key for key in known if END not in key]
    return set(compress(keys, map(str.__ne__, keys, keys_of(keys, tokenizer))))


def count_pages(stream: Iterable[Block], tokenizer: Tokenizer, known: Iterable[str] = ()) -> Iterator[Page]:
    """The counts of all tokens under their keys, a page of forms at a time."""
    known = unusual(known, tokenizer)
    for forms, counts in form_counts(stream):
        numbers, keys = enumerated(keys_of(forms, tokenizer, known))
        totals = np.bincount(numbers, counts, len(keys)).astype(np.int64)
        if SIGN in keys:
            totals[keys.index(SIGN)] = 0
        yield Page(list(compress(keys, totals.tolist())), totals[totals > 0])


def form_counts(stream: Iterable[Block]) -> Iterator[Page]:
    """The short pages of a corpus that has grown are one here, so a form may stand on it twice."""
    forms, counts, first = list[str](), np.zeros(0, np.int64), 0
    for block in stream:
        if not block.base and is_full(2 * len(forms), 2 * sum(map(len, forms))):
            yield Page(forms, counts[: len(forms)])
            forms, counts = [], counts[:0]
        first = first if block.base else len(forms)
        forms += block.forms
        counts = np.pad(counts, (0, len(forms))) if len(forms) > len(counts) else counts
        counts[first : len(forms)] += np.bincount(block.ids, minlength=len(forms) - first)
    yield Page(forms, counts[: len(forms)])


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

    def counts_of(self, words: list[str]) -> Array:
        rows = np.fromiter(map(self.rows().get, words, repeat(-1)), np.int64)
        return np.asarray(np.append(self.counts, 0)[rows])

    def occurring(self) -> "Vocabulary":
        """The words that the corpus has, the most frequent first."""
        order = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        return replace(self, words=[self.words[row] for row in order], counts=self.counts[order], started=0)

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
    if overlong and room != 0:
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
            while found := totals.fetchmany(blocks.PAGE_WORDS // 4):
                yield Page([word for word, _ in found], np.array([total for _, total in found], np.int64))
    except sqlite3.OperationalError as error:
        raise EmbedtoolError(
            f"Cannot count the words on disk: {error}. Free some space, or set TMPDIR to another folder."
        ) from error
