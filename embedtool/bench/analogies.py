"""Analogies against gensim's `evaluate_word_analogies`, on the Google questions."""

import time
from collections import Counter
from typing import Any

from threadpoolctl import threadpool_limits

from embedtool.bench.timing import Figures, alternate
from embedtool.compute.workers import thread_count
from embedtool.eval.analogy import answer, score_analogy
from embedtool.eval.benchmark import Lookup
from embedtool.eval.store import Store
from embedtool.eval.suites import SUITES
from embedtool.pipeline.sources import RunLike, Source, as_run, load
from embedtool.settings.stages import EvalSettings
from embedtool.vectors import Vectors


def bench_analogies(
    vectors: Source | None, settings: EvalSettings, run: RunLike, runs: int
) -> dict[str, Any]:
    """Both sides start from vectors in memory and read the questions. Ours also answers by 3CosMul."""
    from gensim.test.utils import datapath

    found = load(vectors, as_run(run), settings)
    keyed_vectors = found.to_gensim()
    right_for_gensim: list[tuple[str, ...]] = []

    def ours(run: int) -> Figures:
        started = time.perf_counter()
        outcome = score_analogy(Store().load(SUITES["google"]), Lookup(found, keep_case=False), settings)
        accuracy = outcome.score if outcome.covered else 0.0
        return {"seconds": time.perf_counter() - started, "accuracy": accuracy, "questions": outcome.covered}

    def peer(run: int) -> Figures:
        started = time.perf_counter()
        with threadpool_limits(thread_count(settings.threads)):
            accuracy, [*_, total] = keyed_vectors.evaluate_word_analogies(
                datapath("questions-words.txt"), restrict_vocab=settings.analogy_vocab
            )
        right_for_gensim[:] = total["correct"]
        questions = len(total["correct"]) + len(total["incorrect"])
        return {"seconds": time.perf_counter() - started, "accuracy": accuracy, "questions": questions}

    ours(0)  # so that no timed run compiles the kernel
    result = alternate({"embedtool": ours, "gensim": peer}, runs)
    right, theirs = _right_questions(found, settings), Counter(right_for_gensim)
    return {
        **result,
        "speedup": result["gensim"]["seconds"] / result["embedtool"]["seconds"],
        "questions_judged_differently": ((right - theirs) + (theirs - right)).total(),
    }


def _right_questions(vectors: Vectors, settings: EvalSettings) -> Counter[tuple[str, ...]]:
    lookup = Lookup(vectors, keep_case=False)
    rows = lookup.rows(Store().load(SUITES["google"]).items, 4, settings.analogy_vocab)
    rows = rows[(rows >= 0).all(axis=1)]
    if len(rows):
        rows = rows[answer(lookup, rows[:, :3], settings.analogy_vocab, settings.threads)[:, 0] == rows[:, 3]]
    return Counter(tuple(vectors.words[row].upper() for row in question) for question in rows)
