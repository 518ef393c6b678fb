"""Scoring several sets of vectors side by side, and testing their differences."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.eval.benchmark import Benchmark, Lookup, all_known
from embedtool.eval.results import Comparison, Score
from embedtool.eval.similarity import score_neighbours, score_relations, score_similarity
from embedtool.eval.statistics import Outcome, paired_test
from embedtool.settings.stages import EvalSettings


def score(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    if benchmark.task == "similarity":
        return score_similarity(benchmark, lookup, settings)
    if benchmark.task == "neighbours":
        return score_neighbours(benchmark, lookup, settings)
    if benchmark.task == "categorization":
        from embedtool.eval.categorization import score_categorization  # these two need numba

        return score_categorization(benchmark, lookup, settings)
    if benchmark.prototypes:
        return score_relations(benchmark, lookup, settings)
    from embedtool.eval.analogy import score_analogy

    return score_analogy(benchmark, lookup, settings)


def _rows(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Array:
    width = len(benchmark.items[0])
    return lookup.rows(benchmark.items, width, settings.analogy_vocab if width == 4 else None)


def _known_items(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Array:
    return all_known(_rows(benchmark, lookup, settings))


def _composed(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> tuple[int, float | None]:
    """How many of the covered items have a composed vector, and if any do, the score without them."""
    rows = _rows(benchmark, lookup, settings)
    is_composed = all_known(rows) & (rows >= len(lookup.vectors)).any(axis=1)
    if not is_composed.any():
        return 0, None
    others = benchmark.subset(~is_composed)
    return int(is_composed.sum()), score(others, lookup, settings).score if others.items else math.nan


class Graph:
    """The edges that refined a set of vectors, as (2, edges) rows of it, in either direction."""

    def __init__(self, lookup: Lookup, edges: Array) -> None:
        self.lookup = lookup
        self._keys = self._key(lookup.first_variant[edges].T)

    def _key(self, pairs: Array) -> Array:
        keys: Array = pairs.min(axis=1).astype(np.int64) * len(self.lookup.vectors) + pairs.max(axis=1)
        return keys

    def overlap(self, benchmark: Benchmark) -> Array:
        """Whether each item has a pair that was an edge."""
        rows = self.lookup.rows(
            (pair for pairs in benchmark.item_pairs() for pair in pairs), 2, len(self.lookup.vectors)
        )
        is_edge = np.isin(self._key(rows), self._keys) & all_known(rows)
        return np.asarray(is_edge.reshape(len(benchmark.items), -1).any(axis=1))


def compare(
    benchmark: Benchmark,
    lookups: Mapping[str, Lookup],
    graphs: Mapping[str, Graph],
    settings: EvalSettings,
    tested: Iterable[tuple[str, str]],
) -> tuple[list[Score], list[Comparison]]:
    outcomes = {name: score(benchmark, lookup, settings) for name, lookup in lookups.items()}
    common = _common_outcomes(benchmark, lookups, outcomes, settings) if len(lookups) > 1 else {}
    overlaps = {name: graph.overlap(benchmark) for name, graph in graphs.items()}
    # Every set is scored outside all the graphs, so that those scores can be compared too.
    inside = np.asarray(np.any(list(overlaps.values()), axis=0))
    known = {name: _known_items(benchmark, lookups[name], settings) for name in overlaps}
    shares = {name: float(overlaps[name][mask].sum() / max(mask.sum(), 1)) for name, mask in known.items()}
    outside, common_outside = (outcomes, common) if graphs else ({}, {})
    if inside.any():
        rest = benchmark.subset(~inside)
        outside = {name: score(rest, lookup, settings) for name, lookup in lookups.items()}
        common_outside = (
            _common_outcomes(rest, lookups, outside, settings) if common and rest.items else outside
        )
    scores = []
    for name, outcome in outcomes.items():
        others = (outside[name].score, *outside[name].interval()) if outside else (None,) * 3
        low, high = outcome.interval()
        composed, without_composed = _composed(benchmark, lookups[name], settings)
        scores.append(
            Score(
                vectors=name,
                suite=benchmark.name,
                task=benchmark.task,
                score=outcome.score,
                low=low,
                high=high,
                covered=outcome.covered,
                total=outcome.total,
                oov=settings.oov,
                composed=composed,
                score_without_composed=without_composed,
                common_score=common[name].score if common else None,
                common_items=common[name].covered if common else None,
                graph_share=shares.get(name),
                score_outside_graph=others[0],
                low_outside_graph=others[1],
                high_outside_graph=others[2],
                details=outcome.details,
            )
        )
    return scores, [_test(benchmark.name, *pair, common, common_outside) for pair in tested]


def _common_outcomes(
    benchmark: Benchmark, lookups: Mapping[str, Lookup], outcomes: dict[str, Outcome], settings: EvalSettings
) -> dict[str, Outcome]:
    known = {name: _known_items(benchmark, lookup, settings) for name, lookup in lookups.items()}
    common = np.asarray(np.all(list(known.values()), axis=0))
    subset, skipping = benchmark.subset(common), replace(settings, oov="skip")
    return {
        name: outcomes[name]
        if settings.oov == "skip" and (known[name] == common).all()
        else score(subset, lookup, skipping)
        for name, lookup in lookups.items()
    }


def _test(
    suite: str, first: str, second: str, common: dict[str, Outcome], outside: dict[str, Outcome]
) -> Comparison:
    difference, low, high, p_value = paired_test(common[first], common[second])
    others = paired_test(outside[first], outside[second]) if outside else (None,) * 4
    return Comparison(
        suite=suite,
        first=first,
        second=second,
        items=common[first].covered,
        difference=difference,
        low=low,
        high=high,
        p_value=p_value,
        difference_outside_graph=others[0],
        low_outside_graph=others[1],
        high_outside_graph=others[2],
        p_value_outside_graph=others[3],
    )
