"""Categorization: the purity of a Ward clustering of the unit vectors."""

from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from embedtool.compute.arrays import Array
from embedtool.compute.resources import check_memory
from embedtool.compute.ward import ward_merges
from embedtool.compute.workers import thread_count, threaded_map
from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.statistics import Outcome
from embedtool.settings.stages import EvalSettings

_AT_ONCE = 128  # rows of distances


def ward_clusters(distances: Array, count: int, items: Array | None = None, width: int = 8) -> Array:
    """Each item's cluster, from a square matrix of distances. There are exactly `count`, ties or not."""
    items = np.arange(len(distances)) if items is None else items
    if (size := len(items)) <= count:
        return np.arange(size)
    merges, heights = ward_merges(distances.astype(np.float32, copy=False), items, width)
    merges = merges[np.argsort(heights, kind="stable")[: size - count]]
    forest = coo_array((np.ones(len(merges)), tuple(merges.T)), shape=(size, size))
    clusters: Array = connected_components(forest, directed=False)[1]
    return clusters


def _distances(units: Array) -> Array:
    squares, distances = (units**2).sum(axis=1), np.empty((len(units), len(units)), np.float32)
    for rows in (slice(at, at + _AT_ONCE) for at in range(0, len(units), _AT_ONCE)):
        distances[rows] = np.maximum(squares[rows, None] + squares - 2 * units[rows] @ units.T, 0)
    return np.sqrt(distances, out=distances)


def score_categorization(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    """Each resample is clustered afresh, since most of purity's noise is in the clustering."""
    rows = lookup.rows(benchmark.items, 1)[:, 0]
    known = rows >= 0
    scored = known | (settings.oov != "skip")
    clustered = (known | (settings.oov == "mean"))[scored]  # the others count as wrong
    classes = np.unique(np.array(benchmark.groups, str)[scored], return_inverse=True)[1]
    threads = min(thread_count(settings.threads), 4)
    check_memory(
        (4 + 4 * threads) * len(classes) ** 2,
        f"Clustering the {len(classes):,} words of {benchmark.name}",
        "",
    )

    def purity(distances: Array, weights: Array) -> float:
        drawn = np.flatnonzero((weights > 0) & clustered)
        if not len(drawn):
            return 0.0
        width = 8 if (weights == 1).all() else 4  # of a resample, only the spread is used
        clusters = ward_clusters(distances, len(np.unique(classes[drawn])), drawn, width)
        table = np.zeros((clusters.max() + 1, classes.max() + 1))
        np.add.at(table, (clusters, classes[drawn]), weights[drawn])
        return float(table.max(axis=1).sum() / weights.sum())

    def purities(weights: Array) -> Array:
        """The distances are not kept, since the outcomes of all the sets are held at once."""
        return np.array(list(threaded_map(partial(purity, _distances(units)), weights, threads)))

    units = lookup.units(rows[scored]).astype(np.float64)
    return Outcome(
        int(known.sum()),
        len(known),
        len(classes),
        purities,
        settings.seed,
        resamples=200 if len(classes) <= 1000 else 40,
        is_biased=True,
        details={"classes": len(set(benchmark.groups))},
    )
