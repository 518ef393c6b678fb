"""Neighbours against gensim's `most_similar`."""

from collections.abc import Callable
from typing import Any

from embedtool.bench.timing import Figures, alternate, timed_call
from embedtool.pipeline.sources import RunLike, Source, as_run, load
from embedtool.settings.stages import VectorFileSettings

_QUERIES, _SINGLES = 1000, 100


def bench_similar(
    vectors: Source | None, settings: VectorFileSettings, run: RunLike, runs: int
) -> dict[str, Any]:
    """Both sides have the vectors in memory, and have answered once."""
    found = load(vectors, as_run(run), settings)
    keyed, words = found.to_gensim(), found.words[:: max(len(found) // _QUERIES, 1)][:_QUERIES]
    answers: dict[str, list[set[str]]] = {}

    def side(
        name: str, one: Callable[[str], Any], each: Callable[[list[str]], Any]
    ) -> Callable[[int], Figures]:
        def measure(run: int) -> Figures:
            singles, alone = timed_call(lambda: list(map(one, words[:_SINGLES])))
            together, seconds = timed_call(lambda: each(words))
            answers[name] = [set(dict(pairs)) for pairs in (*singles, *together)]
            return {"one_query_ms": 1000 * alone / len(singles), "all_queries_seconds": seconds}

        one(words[0])
        each(words[:2])
        return measure

    contenders = {
        "embedtool": side("ours", found.nearest, found.nearest_each),
        "gensim": side("peer", keyed.most_similar, lambda some: list(map(keyed.most_similar, some))),
    }
    result = alternate(contenders, runs)
    ours, peer = result["embedtool"], result["gensim"]
    return {
        **result,
        "queries": len(words),
        "one_query_speedup": peer["one_query_ms"] / ours["one_query_ms"],
        "all_queries_speedup": peer["all_queries_seconds"] / ours["all_queries_seconds"],
        "answers_that_differ": sum(a != b for a, b in zip(answers["ours"], answers["peer"], strict=True)),
    }
