"""What a word vector adds to a text, where none was trained for that.

Everything is fitted on the vocabulary and its counts, so a text's vector does not depend on its batch.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, row_norms, unit_rows
from embedtool.vectors.subwords import ngrams_of

if TYPE_CHECKING:
    from embedtool.vectors.core import Vectors

_HALF_FREQUENT, STEEPNESS = 1e-4, 0.6  # the weight is (a / (a + frequency)) to this power
_FITTED, _FEWEST_TO_WHITEN = 100_000, 1000  # the most frequent words
_SPELLING, _LENGTHS, _SPELLING_ROWS = 0.7, (3, 4), 1 << 13  # its weight beside 1 for meaning; its n-grams


class Weighing:
    def __init__(self, vectors: "Vectors", steepness: float = STEEPNESS) -> None:
        counts, self._words, self._matrix = vectors.counts_or_ranks, vectors.words, vectors.matrix
        weights = (_HALF_FREQUENT / (_HALF_FREQUENT + counts / counts.sum())) ** steepness
        self._weights, self.fitted = weights.astype("f4"), np.sort(vectors.by_frequency[:_FITTED])
        shares = (counts * self._weights)[self.fitted]
        self._mean, self._whitening = _fit(unit_rows(self._matrix[self.fitted]), shares)
        self._letters = np.random.RandomState(0).standard_normal((_SPELLING_ROWS, vectors.dim)).astype("f4")

    def weighted(self, rows: Array) -> Array:
        words = [self._words[row] for row in rows.tolist()]
        return self.parts(words, self._matrix[rows], self._weights[rows])

    def parts(self, words: list[str], vectors: Array, weights: Array) -> Array:
        """Near words are not the same word, so each also has its spelling. A number has nothing else."""
        ngrams = ngrams_of(words, _LENGTHS)
        bags = np.ones(len(ngrams.hashes), np.float32), ngrams.hashes % _SPELLING_ROWS, ngrams.offsets
        spelling = unit_rows(csr_array(bags, shape=(len(words), _SPELLING_ROWS)) @ self._letters)
        meaning = (unit_rows(vectors) - self._mean) @ self._whitening
        mixed = (meaning + np.float32(_SPELLING) * spelling) / np.hypot(1, _SPELLING, dtype=np.float32)
        is_number = np.array([word[:1].isdigit() and not any(map(str.isalpha, word)) for word in words], bool)
        is_sign = np.array([not any(map(str.isalnum, word)) for word in words], bool)
        return np.where(is_number[:, None], spelling, mixed * (weights * ~is_sign)[:, None])


def _fit(units: Array, shares: Array) -> tuple[Array, Array]:
    """The words' common direction, and the map after which all other directions vary alike."""
    shares = np.sqrt(shares, dtype=np.float32) / np.sqrt(shares, dtype=np.float32).sum()
    mean, whitening = shares @ units, np.eye(units.shape[1], dtype=np.float32)
    units -= mean
    if len(units) >= _FEWEST_TO_WHITEN:
        variances, axes = np.linalg.eigh((units.T * shares) @ units)
        whitening = axes * np.maximum(variances, 0.01 * variances.mean() + 1e-12) ** -0.5 @ axes.T
    return mean, whitening / max(row_norms(units @ whitening).mean(), 1e-6)
