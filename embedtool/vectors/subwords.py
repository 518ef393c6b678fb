"""Vectors for words never seen: the mean of hashed character n-grams (Bojanowski et al. 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, row_norms
from embedtool.compute.jit import kernel
from embedtool.compute.resources import MAX_TOKEN
from embedtool.compute.simd import fetch

LENGTHS = (3, 6)  # the fewest and the most characters, counting the marks of a word's start and end
MOST_ROWS = 1 << 17  # of a table of n-grams
_UNKNOWN_WEIGHT = 1e-3
_RIDGE, _PASSES = 0.02, 5


class Ngrams(NamedTuple):
    offsets: Array  # of each word's hashes
    hashes: Array


def ngrams_of(words: Sequence[str], lengths: tuple[int, int] = LENGTHS) -> Ngrams:
    """fastText's n-grams and hashes. An empty word has none."""
    marked = [f"<{word}>".encode(errors="replace") if word else b"" for word in words]
    bounds = np.cumsum([0, *map(len, marked)])
    return Ngrams(*_hash_ngrams(np.frombuffer(b"".join(marked), np.int8), bounds, *lengths))


def own_ngrams(words: Sequence[str]) -> Ngrams:
    """Those of a vocabulary. A phrase has none, since an unseen one is made of its words."""
    return ngrams_of(["" if "_" in word[1:-1] else word for word in words])


@kernel
def _hash_ngrams(data: Array, bounds: Array, shortest: int, longest: int) -> tuple[Array, Array]:
    """FNV-1a, over signed bytes as in fastText. A byte below -64 continues a character."""
    offsets = np.zeros(len(bounds), np.int64)
    hashes, count = np.empty(len(data) * max(longest - shortest + 1, 0), np.uint32), 0
    for word in range(len(bounds) - 1):
        first, last = bounds[word], bounds[word + 1] - 1
        for start in range(first, last):
            value, length = 2166136261, 0
            for position in range(start, last + 1 if data[start] >= -64 else start):
                value = ((value ^ data[position]) * 16777619) & 0xFFFFFFFF
                if position == last or data[position + 1] >= -64:
                    length += 1
                    if length > longest:
                        break
                    if length >= shortest and position > first:
                        hashes[count] = value
                        count += 1
        offsets[word + 1] = count
    return offsets, hashes[:count]


@dataclass(frozen=True)
class Subwords:
    """N-grams share the rows of `table`. So one that no word has would bring another's row, and `known`,
    the sorted hashes of the others, lets it count for next to nothing. It is empty if all count alike.
    """

    table: Array
    known: Array
    lengths: tuple[int, int] = LENGTHS

    def vector(self, word: str) -> Array | None:
        """None if it has no n-grams, or is too long to be a word, as an encoded image is."""
        hashes = ngrams_of([word if len(word) <= MAX_TOKEN else ""], self.lengths).hashes.astype(np.int64)
        if not len(hashes):
            return None
        is_known = np.searchsorted(self.known, hashes, "right") > np.searchsorted(self.known, hashes)
        weights = np.where(is_known, 1, _UNKNOWN_WEIGHT)
        vector: Array = np.average(self.table[hashes % len(self.table)], 0, weights).astype(np.float32)
        return vector


def fit_subwords(words: Sequence[str], matrix: Array, counts: Array | None) -> Subwords:
    """The table whose n-grams best give the words' directions: a ridge regression, in which a frequent word
    counts for more.
    """
    ngrams, norms = own_ngrams(words), row_norms(matrix)
    weights = np.ones(len(words)) if counts is None else np.sqrt(np.maximum(counts / max(counts.min(), 1), 1))
    table = np.zeros((min(len(ngrams.hashes) + 1, MOST_ROWS), matrix.shape[1]), np.float32)
    residuals = matrix * (norms.mean() / np.where(norms > 0, norms, 1)).astype(np.float32)[:, None]
    shares = np.repeat(1 / np.maximum(np.diff(ngrams.offsets), 1, dtype=np.float32), np.diff(ngrams.offsets))
    design = csr_array((shares, ngrams.hashes % len(table), ngrams.offsets), shape=(len(words), len(table)))
    design.sum_duplicates()
    for seed in range(_PASSES):
        order = np.random.default_rng(seed).permutation(len(words))
        _ridge_pass(table, design.indptr, design.indices, design.data, residuals, _RIDGE / weights, order)
    return Subwords(table, np.unique(ngrams.hashes).astype(np.int64))


@kernel
def _ridge_pass(
    table: Array, offsets: Array, rows: Array, shares: Array, targets: Array, ridges: Array, order: Array
) -> None:
    """Dual coordinate ascent (Shalev-Shwartz and Zhang 2013). `targets` lose what the penalty gives up."""
    dim = table.shape[1]
    step = np.empty(dim, np.float32)
    for place, word in enumerate(order):
        size, target, following = ridges[word], targets[word], order[min(place + 1, len(order) - 1)]
        for piece in range(offsets[following], offsets[following + 1]):
            fetch(table, rows, piece)
        for column in range(dim):
            step[column] = target[column]
        for piece in range(offsets[word], offsets[word + 1]):
            row, share = table[rows[piece]], shares[piece]
            size += share * share
            for column in range(dim):
                step[column] -= share * row[column]
        for piece in range(offsets[word], offsets[word + 1]):
            row, share = table[rows[piece]], np.float32(shares[piece] / size)
            for column in range(dim):
                row[column] += share * step[column]
        for column in range(dim):
            target[column] -= np.float32(ridges[word] / size) * step[column]
