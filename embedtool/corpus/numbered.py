"""A corpus as rows of a vocabulary, in memory-mapped arrays that the kernels train on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Self

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.workers import threaded_map
from embedtool.corpus.blocks import BREAK, DROPPED, Block
from embedtool.corpus.core import Corpus
from embedtool.corpus.phrases.joining import Phrases, count_phrases, join_spans, make_phrases
from embedtool.corpus.spool import Spool, let_go
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import Vocabulary, keys_of, unusual

_HELD_TOKENS = 1 << 22  # in memory at a time, while phrases are counted


@dataclass(frozen=True, kw_only=True)
class Numbered:
    vocabulary: Vocabulary
    ids: Array  # int32: a row of the vocabulary, DROPPED or BREAK
    phrases: Phrases | None = None  # their rows are in the vocabulary, but `ids` has them word by word

    def joined(self, spans: Array, seed: int) -> tuple[Array, Array]:
        """The ids to train on for these (start, end) rows, and where each span is among them."""
        return join_spans(self.phrases, self.ids, spans, seed) if self.phrases else (self.ids, spans)

    def with_phrases(self, keys: Mapping[tuple[str, ...], str], min_count: int) -> Self:
        """Count each run of words as its key. A key that is new needs `min_count` occurrences."""
        rows, size = self.vocabulary.rows(), len(self.vocabulary.words)
        runs = {
            tuple(map(rows.__getitem__, run)): key for run, key in keys.items() if rows.keys() >= set(run)
        }
        numbers = {run: rows.setdefault(key, len(rows)) for run, key in runs.items()}
        every, spans, counts = make_phrases(numbers, size), self._spans(), np.zeros(len(rows), np.int64)
        for first in range(0, len(self.ids), _HELD_TOKENS):
            count_phrases(every, self.ids, spans, first, first + _HELD_TOKENS, counts)
            let_go(self.ids)
        counts[:size] += self.vocabulary.counts
        is_kept = (counts >= min_count) | (np.arange(len(rows)) < size)
        places = (np.cumsum(is_kept) - 1).tolist()
        phrases = make_phrases({run: places[row] for run, row in numbers.items() if is_kept[row]}, size)
        vocabulary = replace(self.vocabulary, words=list(compress(rows, is_kept)), counts=counts[is_kept])
        return replace(self, vocabulary=vocabulary, phrases=phrases)

    def _spans(self) -> Array:
        return np.array([[0, len(self.ids)]])


def rows_in(
    corpus: Corpus, words: list[str], tokenizer: Tokenizer, known: Iterable[str]
) -> Iterator[tuple[Block, Array]]:
    """Each block, with each token's row among `words` or DROPPED."""
    rows, others = {word: row for row, word in enumerate(words)}, unusual(known, tokenizer)

    def rows_of(forms: list[str]) -> Array:
        return np.fromiter(map(rows.get, keys_of(forms, tokenizer, others), repeat(DROPPED)), np.int32)

    return corpus.mapped(rows_of)


def as_sequence(
    corpus: Corpus, vocabulary: Vocabulary, tokenizer: Tokenizer, known: Iterable[str], gaps: bool
) -> Numbered:
    """With BREAK after each sentence. With `gaps`, signs and rare words stay, and no phrase spans them."""

    def sequence(found: tuple[Block, Array]) -> Array:
        rows = np.insert(found[1], np.cumsum(found[0].lengths), BREAK)
        return rows if gaps else rows[rows != DROPPED]

    ids = Spool(np.int32)
    for rows in threaded_map(sequence, rows_in(corpus, vocabulary.words, tokenizer, known), 1):
        ids.append(rows)
    return Numbered(vocabulary=vocabulary, ids=ids.mapped())
