"""Bootstrap intervals and paired tests.

A resample is a row of weights that says how often each item was drawn. Sets of vectors that are
scored on the same items get the same resamples, which is what makes a test paired.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from embedtool.compute.arrays import Array

RESAMPLES = 1000
_AT_ONCE = 2_000_000  # weights held in memory


@dataclass
class Outcome:
    """One set of vectors on one benchmark. `statistic` maps (rows, units) weights to a score a row."""

    covered: int
    total: int
    units: int
    statistic: Callable[[Array], Array]
    seed: int
    resamples: int = RESAMPLES
    is_biased: bool = False  # resamples are shifted from the score, so only their spread is used
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def score(self) -> float:
        """NaN when there is too little to score."""
        return float(self._apply(np.ones((1, self.units)))[0]) if self.units else np.nan

    @cached_property
    def resampled(self) -> Array:
        if np.isnan(self.score) or self.units < 2:
            return np.full(self.resamples, np.nan)
        step = _AT_ONCE // self.units + 1
        parts = ((done, min(step, self.resamples - done)) for done in range(0, self.resamples, step))
        return np.concatenate([self._apply(_resamples(self.seed, self.units, *part)) for part in parts])

    def _apply(self, weights: Array) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.statistic(weights.astype(np.float64))

    def interval(self) -> tuple[float, float]:
        low, high = _interval(self.score, self.resampled, self.is_biased)
        return (max(low, 0.0), min(high, 1.0)) if self.is_biased else (low, high)


@lru_cache(12)  # for the next set of vectors
def _resamples(seed: int, units: int, first: int, count: int) -> Array:
    draws = np.random.default_rng([seed, first]).integers(units, size=(count, units))
    return np.array([np.bincount(row, minlength=units) for row in draws], np.uint8)


def _interval(estimate: float, resampled: Array, is_biased: bool) -> tuple[float, float]:
    resampled = resampled[~np.isnan(resampled)]
    if len(resampled) < 2:
        return np.nan, np.nan
    if is_biased:
        margin = 1.96 * float(resampled.std(ddof=1))
        return estimate - margin, estimate + margin
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def paired_test(first: Outcome, second: Outcome) -> tuple[float, float, float, float]:
    """second - first, its 95% interval, and the two-sided p-value of "no difference"."""
    difference, resampled = second.score - first.score, second.resampled - first.resampled
    resampled = resampled[~np.isnan(resampled)]
    low, high = _interval(difference, resampled, first.is_biased)
    if np.isnan(low):
        p = np.nan
    elif first.is_biased:
        p = 2 * ndtr(-abs(difference) / max(resampled.std(ddof=1), 1e-12))
    else:
        p = 2 * (min((resampled <= 0).sum(), (resampled >= 0).sum()) + 1) / (len(resampled) + 1)
    return difference, low, high, float(min(p, 1))


def weighted_mean(values: Array) -> Callable[[Array], Array]:
    return lambda weights: weights @ values / weights.sum(axis=1)


def spearman(first: Array, second: Array) -> Callable[[Array], Array]:
    """Spearman's correlation with each item repeated by its weight. Ties share their mean rank."""

    def statistic(weights: Array) -> Array:
        weights = weights.T.copy()  # an item's weights are then moved together
        x, y = centred_ranks(first, weights), centred_ranks(second, weights)
        xy, xx, yy = (np.einsum("ij,ij,ij->j", weights, a, b) for a, b in ((x, y), (x, x), (y, y)))
        correlation: Array = np.clip(xy / np.sqrt(xx * yy), -1, 1)
        return correlation

    return statistic


def centred_ranks(values: Array, weights: Array) -> Array:
    """`weights` has a row for each of the values."""
    distinct, ties = np.unique(values, return_inverse=True)
    places = ties, np.arange(len(ties))
    sizes = csr_array((np.ones(len(ties)), places), shape=(len(distinct), len(ties))) @ weights
    ranks: Array = np.cumsum(sizes, axis=0)
    sizes += ranks[-1:]
    ranks -= np.multiply(sizes, 0.5, out=sizes)
    return np.asarray(ranks[ties])
