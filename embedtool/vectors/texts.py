"""A vector for a text: the weighted sum of its words' rows, at length 1.

Everything is fitted on the vocabulary and its counts, so a text's vector does not depend on its batch.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, row_norms, unit_rows
from embedtool.compute.jit import kernel
from embedtool.corpus.chunks import Chunks
from embedtool.corpus.markup import without_markup
from embedtool.corpus.phrases.joining import Phrases, longest_token, make_phrases
from embedtool.corpus.phrases.terms import spellings
from embedtool.corpus.tally import BREAK, DROPPED
from embedtool.corpus.tokenizer import Tokenizer, is_word
from embedtool.errors import EmbedtoolError
from embedtool.vectors.subwords import ngrams_of
from embedtool.vectors.terms import Terms

_HALF_FREQUENT, _STEEPNESS = 1e-4, 0.6  # the weight is (a / (a + frequency)) to this power
_FITTED, _FEWEST_TO_WHITEN = 100_000, 1000  # the most frequent words
_SPELLING, _LENGTHS, _SPELLING_ROWS = 0.7, (3, 4), 1 << 13  # its weight beside 1 for meaning; its n-grams
_MOST_UNSEEN = 50_000  # words that are remembered with their vectors from subwords
_TEXTS, _CHARACTERS = 1024, 1 << 20  # at least so many at a time
_UNSAFE = re.compile("[\0\n\ud800-\udfff]")


class Embedder:
    def __init__(self, terms: Terms, index: dict[str, int]) -> None:
        self._terms, self._index, self._lock = terms, index, threading.Lock()
        self._words, self._matrix, _, notes = terms.entries
        self._tokenizer, self._subwords = notes.tokenizer or Tokenizer(keep_case=True), notes.subwords
        counts, dim = terms.entries.counts_or_ranks, terms.entries.dim
        self._weights = ((_HALF_FREQUENT / (_HALF_FREQUENT + counts / counts.sum())) ** _STEEPNESS).astype(
            "f4"
        )
        fitted = np.sort(terms.by_frequency[:_FITTED])
        self._mean, self._whitening = _fit(unit_rows(self._matrix[fitted]), (counts * self._weights)[fitted])
        self._letters = np.random.RandomState(0).standard_normal((_SPELLING_ROWS, dim)).astype(np.float32)
        keys = [word for word in self._words if "_" in word[1:-1]] if notes.tokenizer else []
        rules = replace(self._tokenizer, keep_case=True)
        runs = {run: index[key] for key in keys for run in spellings(key, rules, index)}
        self._phrases = make_phrases(runs, len(index))
        self._table = np.zeros((len(index), dim), np.float32)  # a row takes memory once its word is met
        self._is_ready, self._chunks = np.zeros(len(index), bool), Chunks(self._numbers)
        self._unseen: dict[str, int] = {}
        self._spelt = np.zeros((0, dim), np.float32)

    def weighted(self, rows: Array) -> Array:
        """What each of these words adds to a text."""
        words = [self._words[row] for row in rows.tolist()]
        return self._parts(words, self._matrix[rows], self._weights[rows])

    def _parts(self, words: list[str], vectors: Array, weights: Array) -> Array:
        """Near words are not the same word, so each also has its spelling. A number has nothing else."""
        ngrams = ngrams_of(words, _LENGTHS)
        bags = np.ones(len(ngrams.hashes), np.float32), ngrams.hashes % _SPELLING_ROWS, ngrams.offsets
        spelling = unit_rows(csr_array(bags, shape=(len(words), _SPELLING_ROWS)) @ self._letters)
        meaning = (unit_rows(vectors) - self._mean) @ self._whitening
        mixed = (meaning + np.float32(_SPELLING) * spelling) / np.hypot(1, _SPELLING, dtype=np.float32)
        is_number = np.array([word[:1].isdigit() and not any(map(str.isalpha, word)) for word in words], bool)
        is_sign = np.array([not any(map(str.isalnum, word)) for word in words], bool)
        return np.where(is_number[:, None], spelling, mixed * (weights * ~is_sign)[:, None])

    def _numbers(self, chunk: str) -> Iterator[int]:
        """Rows of the vocabulary, and beyond them those of the words that are made of subwords."""
        word = chunk if self._tokenizer.keep_case else chunk.lower()
        for token in [word] if word.isalpha() and word in self._index else self._tokenizer.tokens(chunk):
            if token in self._index or not is_word(token):
                yield self._index.get(token, DROPPED)
                continue
            for piece in self._terms.cover([token]):
                if piece in self._index or not self._subwords:
                    yield self._index.get(piece, DROPPED)
                else:
                    yield len(self._index) + self._unseen.setdefault(piece, len(self._unseen))

    def batches(self, texts: Iterable[str]) -> Iterator[Array]:
        stream, done = iter(texts), 0
        while True:
            batch, size = list[str](), 0
            while size < _CHARACTERS and (more := list(islice(stream, _TEXTS))):
                if bad := [place for place, text in enumerate(more) if not isinstance(text, str)]:
                    number = done + len(batch) + bad[0]
                    raise EmbedtoolError(f"Text {number:,} (from 0) is {more[bad[0]]!r:.40}, and no string.")
                batch, size = batch + more, size + sum(map(len, more)) + 32 * len(more)
            if not batch:
                return
            with self._lock:
                found = self._embed(batch)
            yield found
            done += len(batch)

    def _embed(self, texts: list[str]) -> Array:
        if len(self._unseen) > _MOST_UNSEEN:
            self._unseen, self._spelt = {}, self._spelt[:0]
            self._chunks.forget()
        if not self._tokenizer.tokenized:
            texts = list(map(without_markup, texts))
        lines = [
            text if text.isprintable() else _UNSAFE.sub(" ", text.replace("\ufeff", "")) for text in texts
        ]
        ids = self._chunks.encode(np.frombuffer("\n".join([*lines, ""]).encode(), np.uint8))
        ids, new = _join(self._phrases, ids, self._is_ready)
        if len(new):
            self._is_ready[new] = False  # until they are there, whatever stops this
            self._table[new], self._is_ready[new] = self.weighted(new), True
        if self._subwords and (unseen := list(self._unseen)[len(self._spelt) :]):
            vectors = np.array([self._subwords.vector(word) for word in unseen])
            self._spelt = np.vstack([self._spelt, self._parts(unseen, vectors, np.ones(len(unseen), "f4"))])
        return _pool(ids, self._table, self._spelt, len(texts))


def _fit(units: Array, shares: Array) -> tuple[Array, Array]:
    """The words' common direction, and the map after which all other directions vary alike."""
    shares = np.sqrt(shares, dtype=np.float32) / np.sqrt(shares, dtype=np.float32).sum()
    mean, whitening = shares @ units, np.eye(units.shape[1], dtype=np.float32)
    units -= mean
    if len(units) >= _FEWEST_TO_WHITEN:
        variances, axes = np.linalg.eigh((units.T * shares) @ units)
        whitening = axes * np.maximum(variances, 0.01 * variances.mean() + 1e-12) ** -0.5 @ axes.T
    return mean, whitening / max(row_norms(units @ whitening).mean(), 1e-6)


@kernel
def _join(phrases: Phrases, ids: Array, is_ready: Array) -> tuple[Array, Array]:
    """The ids with the longest phrases joined, and the rows that were not ready, which are marked."""
    new, count, found, position = np.empty(len(ids), np.int32), 0, 0, 0
    while position < len(ids):
        row, position = longest_token(phrases, ids, position, len(is_ready))
        ids[count], count = row, count + (row != DROPPED)
        if 0 <= row < len(is_ready) and not is_ready[row]:
            is_ready[row], new[found], found = True, row, found + 1
    return ids[:count], new[:found]


@kernel
def _pool(ids: Array, table: Array, spelt: Array, count: int) -> Array:
    sums, text = np.zeros((count, table.shape[1]), np.float32), 0
    for row in ids:
        total = sums[text]
        if row == BREAK:
            square = np.float32(0)
            for value in total:
                square += value * value
            total *= np.float32(1 / np.sqrt(square) if square > 0 else 0)
            text += 1
            continue
        part = table[row] if row < len(table) else spelt[row - len(table)]
        for column in range(len(total)):
            total[column] += part[column]
    return sums
