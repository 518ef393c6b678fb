"""Scores from cosines: word similarity, SemEval-2012's relational similarity, and ranks among neighbours."""

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.eval.benchmark import Benchmark, Lookup, all_known
from embedtool.eval.statistics import Outcome, spearman, weighted_mean
from embedtool.settings.stages import EvalSettings

_RANKED, _BLOCKS = 30_000, 10  # of the first words


def _apply_rule(cosines: Array, known: Array, oov: str) -> tuple[Array, Array]:
    """The model's value for each item, and which items are scored."""
    return np.where(known | (oov == "mean"), cosines, 0), known | (oov != "skip")


def pair_cosines(benchmark: Benchmark, lookup: Lookup) -> tuple[Array, Array]:
    """The cosine of each pair, and whether both of its words are known."""
    rows = lookup.rows(benchmark.items, 2)
    units = lookup.units(rows)
    cosines = np.einsum("ij,ij->i", units[:, 0], units[:, 1], dtype=np.float64)
    # Rounding would put the pairs of a word with itself in an arbitrary order.
    cosines[(rows[:, 0] == rows[:, 1]) & (cosines > 0)] = 1
    return cosines, all_known(rows)


def score_similarity(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    cosines, known = pair_cosines(benchmark, lookup)
    values, scored = _apply_rule(cosines, known, settings.oov)
    statistic = spearman(np.array(benchmark.ratings)[scored], values[scored])
    return Outcome(int(known.sum()), len(known), int(scored.sum()), statistic, settings.seed)


def score_neighbours(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    """1 / log2(1 + rank) of each pair's first word among the neighbours of its second term."""
    cosines, known = pair_cosines(benchmark, lookup)
    asked = lookup.units(lookup.rows(benchmark.items, 2)[known, 1])
    blocks = np.array_split(lookup.vectors.matrix[:_RANKED], _BLOCKS)
    nearer = [(asked @ unit_rows(block).T > cosines[known, None] + 1e-5).sum(axis=1) for block in blocks]
    ranks = 1 + np.sum(nearer, axis=0)
    return Outcome(len(ranks), len(known), len(ranks), weighted_mean(1 / np.log2(1 + ranks)), settings.seed)


def score_relations(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    """The unit of coverage and of resampling is the relation."""

    def offsets(rows: Array) -> Array:
        units = lookup.units(rows)
        difference: Array = units[:, 1] - units[:, 0]
        return difference

    rows, groups = lookup.rows(benchmark.items, 2), np.array(benchmark.groups)
    known, ratings = all_known(rows), np.array(benchmark.ratings)
    scores, covered = [], 0
    for relation, pairs in benchmark.prototypes.items():
        members, prototypes = groups == relation, lookup.rows(pairs, 2)
        usable = all_known(prototypes)
        covered += bool(usable.any() and known[members].sum() > 1)
        direction = unit_rows(offsets(prototypes[usable | (settings.oov == "mean")]).sum(axis=0))
        values, scored = _apply_rule(
            unit_rows(offsets(rows[members])) @ direction, known[members], settings.oov
        )
        statistic = spearman(ratings[members][scored], values[scored])
        scores.append(Outcome(0, 0, int(scored.sum()), statistic, settings.seed).score)
    # A relation that cannot be scored keeps its place, so that resamples stay paired across vectors.
    counted = ~np.isnan(scores) | (settings.oov != "skip")
    mean = weighted_mean(np.nan_to_num(scores))
    details = {"pairs_covered": int(known.sum()), "pairs_total": len(known)}
    total = len(scores)
    return Outcome(
        covered, total, total, lambda weights: mean(weights * counted), settings.seed, details=details
    )
