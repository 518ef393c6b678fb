"""Analogies by 3CosAdd and 3CosMul.

Questions reuse few words (Google's 19,544 have 905), so one matrix product gives those words' cosines
with a block of the vocabulary, and a question then costs three rows of it, not a product of its own.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, aligned_rows, largest, load, maximum, zeros
from embedtool.compute.workers import one_core_each, thread_count
from embedtool.eval.benchmark import Benchmark, Lookup, all_known
from embedtool.eval.statistics import Outcome, weighted_mean
from embedtool.settings.stages import EvalSettings

METHODS = ("3cosadd", "3cosmul")
_BLOCK = 512  # candidates at a time
_EPSILON = np.float32(1e-6)  # gensim's, in 3CosMul
_WORST = np.float32(-4)  # below any score
_HALF, _ONE = np.float32(0.5), np.float32(1)
_last: WeakKeyDictionary[Lookup, tuple[int, Array, Array]] = WeakKeyDictionary()


@inlined
def _both_scores(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    return b + c - a, (_ONE + b) * (_ONE + c) * (_HALF * _HALF) / ((_ONE + a) * _HALF + _EPSILON)


@inlined
def _lane_scores(cosines: Array, a: int, b: int, c: int, column: int) -> tuple[Any, Any]:
    return _both_scores(
        load(cosines, a * _BLOCK + column),
        load(cosines, b * _BLOCK + column),
        load(cosines, c * _BLOCK + column),
    )


@kernel
def _search_block(
    cosines: Array, slots: Array, given: Array, candidates: Array, best: Array, answers: Array
) -> None:
    """Improve each question's `best` scores and `answers`. `slots` are its rows of `cosines`."""
    for question in range(len(slots)):
        a, b, c = slots[question, 0], slots[question, 1], slots[question, 2]
        top_add = top_mul = zeros() + _WORST
        for column in range(0, _BLOCK, LANES):
            add, mul = _lane_scores(cosines, a, b, c, column)
            top_add, top_mul = maximum(top_add, add), maximum(top_mul, mul)
        if largest(top_add) <= best[question, 0] and largest(top_mul) <= best[question, 1]:
            continue
        for first in range(0, len(candidates), LANES):
            add, mul = _lane_scores(cosines, a, b, c, first)
            if largest(maximum(add - best[question, 0], mul - best[question, 1])) <= 0:
                continue
            for column in range(first, min(first + LANES, len(candidates))):
                word = candidates[column]
                if word == given[question, 0] or word == given[question, 1] or word == given[question, 2]:
                    continue
                scores = _both_scores(cosines[a, column], cosines[b, column], cosines[c, column])
                for method in range(2):
                    if scores[method] > best[question, method]:
                        best[question, method], answers[question, method] = scores[method], word


def answer(lookup: Lookup, given: Array, limit: int, threads: int | None, device: str = "cpu") -> Array:
    """The row that each method picks among the first `limit`, for each (a, b, c) of rows; -1 if none."""
    words, slots = np.unique(given, return_inverse=True)
    queries, slots, given = lookup.units(words), slots.reshape(-1, 3), np.ascontiguousarray(given)
    matrix, variants = lookup.vectors.matrix[:limit], lookup.first_variant[:limit]
    if device != "cpu":
        from embedtool.eval.analogy_torch import search_on_device

        return search_on_device(queries, slots, given, matrix, variants, float(_EPSILON), device)

    def search(starts: Array) -> tuple[Array, Array]:
        best, answers = np.full((len(given), 2), _WORST, np.float32), np.full((len(given), 2), -1)
        cosines = aligned_rows(len(words), _BLOCK)
        for start in starts:
            block = unit_rows(matrix[start : start + _BLOCK])
            np.matmul(queries, block.T, out=cosines[:, : len(block)])
            _search_block(cosines, slots, given, variants[start : start + _BLOCK], best, answers)
        return best, answers

    parts = np.array_split(np.arange(0, len(matrix), _BLOCK), thread_count(threads))
    scores, rows = map(np.stack, zip(*one_core_each(search, parts, len(parts)), strict=True))
    chosen: Array = np.take_along_axis(rows, scores.argmax(axis=0)[None], axis=0)[0]
    return chosen


def _remembered(lookup: Lookup, given: Array, settings: EvalSettings) -> Array:
    """Parts of a suite are scored again, as are its questions outside a graph."""
    limit, keys = settings.analogy_vocab, np.ascontiguousarray(given).view("S24")[:, 0]
    last_limit, known, answers = _last.get(lookup, (0, keys, keys))
    if last_limit != limit or not np.isin(keys, known).all():
        known, firsts = np.unique(keys, return_index=True)
        answers = answer(lookup, given[firsts], limit, settings.threads, settings.device)
        _last[lookup] = limit, known, answers
    return np.asarray(answers[np.searchsorted(known, keys)])


def score_analogy(benchmark: Benchmark, lookup: Lookup, settings: EvalSettings) -> Outcome:
    rows = lookup.rows(benchmark.items, 4, settings.analogy_vocab)
    known = all_known(rows)
    asked = rows[:, 3] >= 0 if settings.oov == "mean" else known
    correct = np.zeros((len(rows), len(METHODS)))
    if asked.any():
        correct[asked] = _remembered(lookup, rows[asked, :3], settings) == rows[asked, 3:]
    scored, groups = known | (settings.oov != "skip"), np.array(benchmark.groups)

    def accuracies(among: Array) -> dict[str, float]:
        means = correct[among & scored].mean(axis=0) if (among & scored).any() else [np.nan] * len(METHODS)
        return dict(zip(METHODS, map(float, means), strict=True))

    sections = [
        {"section": name, "covered": int(known[among].sum()), "total": int(among.sum()), **accuracies(among)}
        for name in dict.fromkeys(benchmark.groups)
        for among in [groups == name]
    ]
    chosen = correct[:, METHODS.index(settings.analogy_method)]
    details = {
        "analogy_vocab": settings.analogy_vocab,
        "method": settings.analogy_method,
        "score_on_all": float(chosen.sum() / max(len(rows), 1)),
        **accuracies(scored),
        "sections": sections,
    }
    statistic = weighted_mean(chosen[scored])
    return Outcome(int(known.sum()), len(known), int(scored.sum()), statistic, settings.seed, details=details)
