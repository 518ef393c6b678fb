"""A vector for a text: the weighted sum of its words' rows, at length 1.

Everything is fitted on the vocabulary and its counts, so a text's vector does not depend on its batch.
"""

import threading
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, row_norms, unit_rows
from embedtool.compute.jit import kernel
from embedtool.compute.resources import MAX_TOKEN, usable_cores
from embedtool.compute.simd import WIDE, preload
from embedtool.compute.workers import threaded_map
from embedtool.corpus.blocks import BREAK, DROPPED
from embedtool.corpus.chunks import Chunks
from embedtool.corpus.phrases.joining import Phrases, longest_token, make_phrases
from embedtool.corpus.prose.tags import without_markup
from embedtool.corpus.tokenizer import is_word
from embedtool.errors import EmbedtoolError
from embedtool.vectors.subwords import ngrams_of
from embedtool.vectors.texts.keys import Keys
from embedtool.vectors.texts.known import Known, completed

if TYPE_CHECKING:
    from embedtool.vectors.core import Vectors

_HALF_FREQUENT, _STEEPNESS = 1e-4, 0.6  # the weight is (a / (a + frequency)) to this power
_FITTED, _FEWEST_TO_WHITEN = 100_000, 1000  # the most frequent words
_SPELLING, _LENGTHS, _SPELLING_ROWS = 0.7, (3, 4), 1 << 13  # its weight beside 1 for meaning; its n-grams
_MOST_UNSEEN = 50_000  # words that are remembered with their vectors from subwords
_TEXTS, _CHARACTERS = 128, 1 << 20  # at least so many in a batch
_AHEAD = 6  # words
_MOST_THREADS = 4  # more would wait for the tokeniser


class Embedder:
    def __init__(self, vectors: "Vectors", steepness: float = _STEEPNESS) -> None:
        index, counts, dim = vectors.index, vectors.counts_or_ranks, vectors.dim
        self._terms, self._index, self._lock = vectors.terms, index, threading.Lock()
        self._words, self._matrix = vectors.words, vectors.matrix
        self.keys, self._subwords = Keys(index, vectors.tokenizer), vectors.subwords
        self._weights = ((_HALF_FREQUENT / (_HALF_FREQUENT + counts / counts.sum())) ** steepness).astype(
            "f4"
        )
        fitted = np.sort(vectors.by_frequency[:_FITTED])
        self._mean, self._whitening = _fit(unit_rows(self._matrix[fitted]), (counts * self._weights)[fitted])
        self._letters = np.random.RandomState(0).standard_normal((_SPELLING_ROWS, dim)).astype(np.float32)
        self._phrases = make_phrases(self.keys.phrases, len(index))
        self._table = np.zeros((len(index), dim), np.float32)  # a row takes memory once its word is met
        self._is_ready = np.zeros(len(index), bool)
        self._prepare(fitted)
        self._known = Known(self.keys, drops=not (self.keys.rules.keep_case or self._subwords))
        self._chunks, self._unseen = Chunks(self._numbers), dict[str, int]()
        self._spelt, self._threads = np.zeros((0, dim), np.float32), min(usable_cores(), _MOST_THREADS)

    def _prepare(self, rows: Array) -> None:
        self._table[rows], self._is_ready[rows] = self.weighted(rows), True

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

    def _numbers(self, chunks: list[str]) -> Array:
        """Rows of the vocabulary, and beyond them those of the words that are made of subwords."""
        rows, found = self._spelt_rows if self._subwords else self.keys.rows_of, list[int]()
        for chunk in chunks:
            for token in self.keys.tokens(chunk):
                found += rows(token)
            found.append(BREAK)
        return np.array(found, np.int32)

    def _spelt_rows(self, token: str) -> Iterator[int]:
        if token in self.keys.rows or not is_word(token):
            yield self.keys.rows.get(token, DROPPED)
            return
        for piece in self._terms.cover([token]):
            if piece in self._index or len(piece) > MAX_TOKEN:
                yield self._index.get(piece, DROPPED)
            else:
                yield len(self._index) + self._unseen.setdefault(piece, len(self._unseen))

    def batches(self, texts: Iterable[str]) -> Iterator[Array]:
        batches = _batches(texts)
        first = list(islice(batches, 2))
        if len(first) < 2:
            return map(self._embed, first)
        return threaded_map(self._embed, chain(first, batches), self._threads)

    def _embed(self, texts: list[str]) -> Array:
        text = "\0".join([*texts, ""])
        if not self.keys.rules.tokenized and any(sign in text for sign in "<&\x1b"):
            text = "\0".join([*map(without_markup, texts), ""])
        data = np.frombuffer(text.encode(errors="replace"), np.uint8)
        if len(data) - np.count_nonzero(data) > len(texts):
            return self._embed([each.replace("\0", " ") for each in texts])
        ids, rest = self._known.scan(data)
        with self._lock:
            others, spelt = self._settle(rest)
        ids, missing = _join(self._phrases, completed(ids, others), self._is_ready)
        if len(missing):
            with self._lock:
                self._prepare(np.unique(missing[~self._is_ready[missing]]))
        return _pool(ids, self._table, spelt, len(texts))

    def _settle(self, chunks: Array) -> tuple[Array, Array]:
        """Their ids, and the rows of those beyond the vocabulary."""
        if len(self._unseen) > _MOST_UNSEEN:
            self._unseen, self._spelt = {}, self._spelt[:0]
            self._chunks.forget()
        ids = self._chunks.encode(chunks)
        if self._subwords and len(self._unseen) > len(self._spelt):
            unseen = list(self._unseen)[len(self._spelt) :]
            vectors = np.array([self._subwords.vector(word) for word in unseen])
            self._spelt = np.vstack([self._spelt, self._parts(unseen, vectors, np.ones(len(unseen), "f4"))])
        return ids, self._spelt


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    stream, done = iter(texts), 0
    while True:
        batch, size = list[str](), 0
        while size < _CHARACTERS and (more := list(islice(stream, _TEXTS))):
            batch += more
            try:
                size += sum(map(str.__len__, more)) + 32 * len(more)
            except TypeError as error:
                place = next(place for place, text in enumerate(batch) if not isinstance(text, str))
                problem = f"Text {done + place:,} (from 0) is {batch[place]!r:.40}, and no string."
                raise EmbedtoolError(f"{problem} For a missing text, give ''.") from error
        if not batch:
            return
        yield batch
        done += len(batch)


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
    """The ids with the longest phrases joined, and the rows that are not ready."""
    new, count, found, position = np.empty(len(ids), np.int32), 0, 0, 0
    while position < len(ids):
        row, position = longest_token(phrases, ids, position, len(is_ready))
        ids[count], count = row, count + (row != DROPPED)
        if 0 <= row < len(is_ready) and not is_ready[row]:
            new[found], found = row, found + 1
    return ids[:count], new[:found]


@kernel
def _pool(ids: Array, table: Array, spelt: Array, count: int) -> Array:
    sums, text = np.zeros((count, table.shape[1]), np.float32), 0
    for position in range(len(ids)):
        row, total, upcoming = ids[position], sums[text], ids[min(position + _AHEAD, len(ids) - 1)]
        for column in range(0, table.shape[1] + WIDE - 1, WIDE):
            preload(table, upcoming * table.shape[1] + column)
        if row == BREAK:
            square = np.float32(0)
            for column in range(len(total)):
                square += total[column] * total[column]
            for column in range(len(total) if square > 0 else 0):
                total[column] /= np.sqrt(square)
            text += 1
            continue
        part = table[row] if row < len(table) else spelt[row - len(table)]
        for column in range(len(total)):
            total[column] += part[column]
    return sums
