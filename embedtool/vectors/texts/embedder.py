"""A vector for a text: the sum of its words' rows, at length 1."""

import json
import threading
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from embedtool.compute.arrays import Array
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
from embedtool.vectors.texts.keys import Keys
from embedtool.vectors.texts.known import Known, completed
from embedtool.vectors.texts.weighing import STEEPNESS, Weighing

if TYPE_CHECKING:
    from embedtool.vectors.core import Vectors

_MOST_UNSEEN = 50_000  # words that are remembered with their vectors from subwords
_TEXTS, _CHARACTERS = 128, 1 << 20  # at least so many in a batch
_AHEAD = 6  # words
_MOST_THREADS = 4  # more would wait for the tokeniser


class Embedder:
    def __init__(self, vectors: "Vectors", steepness: float = STEEPNESS) -> None:
        """Word vectors are weighed, with that `steepness`. Text vectors are summed as they are."""
        index, dim, is_trained = vectors.index, vectors.dim, vectors.is_for_texts
        self._terms, self._index, self._lock = vectors.terms, index, threading.Lock()
        endings = json.loads(vectors.state["endings"].tobytes()) if is_trained else None
        self.keys, self._subwords = Keys(index, vectors.tokenizer, endings), vectors.subwords
        self._phrases = make_phrases(self.keys.phrases, len(index))
        self._table, self._is_ready = vectors.matrix, np.full(len(index), is_trained)
        self._weighing = None if is_trained else Weighing(vectors, steepness)
        if self._weighing:
            self._table = np.zeros((len(index), dim), np.float32)  # a row takes memory once its word is met
            self._prepare(self._weighing.fitted)
        self._known = Known(self.keys, drops=not (self.keys.rules.keep_case or self._subwords))
        self._chunks, self._unseen = Chunks(self._numbers), dict[str, int]()
        self._spelt, self._threads = np.zeros((0, dim), np.float32), min(usable_cores(), _MOST_THREADS)

    def _prepare(self, rows: Array) -> None:
        self._table[rows], self._is_ready[rows] = self.weighted(rows), True

    def weighted(self, rows: Array) -> Array:
        """What each of these words adds to a text."""
        return self._weighing.weighted(rows) if self._weighing else self._table[rows]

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
        text = text.replace("_", " ") if self.keys.splits_identifiers else text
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
        if self._subwords and self._weighing and len(self._unseen) > len(self._spelt):
            unseen = list(self._unseen)[len(self._spelt) :]
            vectors = np.array([self._subwords.vector(word) for word in unseen])
            parts = self._weighing.parts(unseen, vectors, np.ones(len(unseen), "f4"))
            self._spelt = np.vstack([self._spelt, parts])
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
