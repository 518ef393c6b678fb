"""One space from two sets of vectors, in which each word leans on the side that knows it better.

Each side is predicted from the other by a ridge regression. A word's part on one side gives way to that
prediction as far as the evidence is against it. The parts are joined, and their principal components kept.
"""

from dataclasses import dataclass

import numpy as np

from embedtool.compute.arrays import Array, common_direction, row_norms, unit_rows
from embedtool.compute.search import agreement, witnesses_of
from embedtool.vectors import Vectors

_SOURCE_WEIGHT = 1.5  # beside 1 for the corpus
_WHITENING = 0.15  # each component is divided by this power of its variance
_RIDGE = 1.0
_HALF_KNOWN = 20  # occurrences, at which the corpus's side of a general word counts half
_HALF_FREQUENT, _HALF_SURE = 3e-5, 50  # a share of the text, and occurrences
_JUDGED = 5000  # the most frequent words
_QUANTILE = 0.36  # of a word's cosines with its witnesses in the source, of which it is one
_HALF_DOUBTED = 0.045  # the share of the judged words that the source puts nearer than that


@dataclass(frozen=True)
class Side:
    """What a source says of the corpus's words."""

    matrix: Array  # zeros for a word that it lacks
    is_general: Array  # whether it knows the word whole, and does not spell it from pieces

    @property
    def is_known(self) -> Array:
        return np.asarray(self.matrix.any(axis=1))


class Joint:
    """`matrix` has the corpus's words, each at the length that it had."""

    def __init__(self, own: Vectors, side: Side, dim: int) -> None:
        counts, shared = own.counts_or_ranks, side.is_known
        corpus = unit_rows(unit_rows(own.matrix) - common_direction(unit_rows(own.matrix)))
        self._centre = common_direction(unit_rows(side.matrix[shared]))
        source = self._directions(side.matrix) * shared[:, None]
        weights = np.sqrt(counts.clip(max=np.quantile(counts, 0.99)), dtype=np.float32) * shared
        self._to_corpus = regression(source, corpus, weights)
        doubts = _other_senses(corpus, source, counts, shared)
        doubts *= 1 if own.counts is None else counts / (counts + _HALF_SURE)
        rarities = side.is_general * _HALF_KNOWN / (_HALF_KNOWN + counts) * (own.counts is not None)
        predicted = corpus @ regression(corpus, source, weights)
        joined = _joined(
            _towards(corpus, source @ self._to_corpus, rarities),
            np.where(shared[:, None], _towards(source, predicted, doubts), predicted),
        )
        variances, axes = (each[..., ::-1][..., :dim] for each in np.linalg.eigh(joined.T @ joined))
        self._axes = axes * np.maximum(variances / variances[0], 1e-4) ** -_WHITENING
        lengths = row_norms(own.matrix)
        self._length = np.median(lengths)
        self.matrix: Array = unit_rows(joined @ self._axes) * lengths[:, None]
        self.own_senses = int((doubts > 0.5).sum())

    def _directions(self, rows: Array) -> Array:
        return unit_rows(unit_rows(rows) - self._centre)

    def mapped(self, rows: Array) -> Array:
        """The vectors of words that only the source has."""
        source = self._directions(rows)
        found: Array = unit_rows(_joined(source @ self._to_corpus, source) @ self._axes) * self._length
        return found


def _joined(corpus: Array, source: Array) -> Array:
    return np.hstack([corpus, np.float32(_SOURCE_WEIGHT) * source])


def regression(inputs: Array, outputs: Array, weights: Array) -> Array:
    weighted = inputs.T * (weights / weights.mean())
    ridge = _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(weighted @ inputs + ridge, weighted @ outputs)


def _towards(units: Array, predicted: Array, shares: Array) -> Array:
    return unit_rows(units + shares[:, None].astype(np.float32) * (unit_rows(predicted) - units))


def _other_senses(corpus: Array, source: Array, counts: Array, shared: Array) -> Array:
    """Near 1 for a frequent word that the source puts far from its neighbours in the corpus."""
    rows, doubts = np.argsort(-counts, kind="stable"), np.zeros(len(counts))
    among = rows[shared[rows]]
    words = among[:_JUDGED]
    cosines = agreement(source, witnesses_of(corpus, words, among)[words], words, _QUANTILE)
    shares = counts[words] / counts.sum()
    nearer = (source[words] @ source[words].T > cosines[:, None]).mean(axis=1) ** 3
    doubts[words] = nearer / (nearer + _HALF_DOUBTED**3) * shares / (shares + _HALF_FREQUENT)
    return doubts
