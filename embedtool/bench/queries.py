"""Neighbours against gensim's `most_similar`, and text vectors against model2vec."""

import copy
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from embedtool.bench.timing import Figures, alternate
from embedtool.corpus.reading.finding import find_corpus
from embedtool.corpus.reading.sources import opened, texts_in
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths
from embedtool.pipeline.exporting import export
from embedtool.pipeline.sources import RunLike, Source, as_run, for_texts, load
from embedtool.settings.stages import TextSettings, VectorFileSettings

_QUERIES, _SINGLES = 1000, 100
_PAUSE = 0.3  # seconds, in which the other side's threads stop spinning


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    time.sleep(_PAUSE)
    started = time.perf_counter()
    return work(), time.perf_counter() - started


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
            singles, alone = _timed(lambda: list(map(one, words[:_SINGLES])))
            together, seconds = _timed(lambda: each(words))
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


def bench_embed(
    texts: Paths, vectors: Source | None, model: str | None, settings: TextSettings, run: RunLike, runs: int
) -> dict[str, Any]:
    """Without a `model`, model2vec runs our own export. Each of our runs meets the texts' words afresh."""
    try:
        from model2vec import StaticModel
    except ImportError as error:
        raise EmbedtoolError("The peer is missing. Install it with: pip install model2vec") from error
    files = opened(find_corpus(texts, settings).files, settings)
    lines = [text for file in files for _, text in texts_in(file, settings, by_line=True)]
    found = load(for_texts(vectors, as_run(run)), as_run(run), VectorFileSettings(encoding=settings.encoding))
    with tempfile.TemporaryDirectory() as folder:
        peer = StaticModel.from_pretrained(
            model or export(found, output=Path(folder, "m"), format="model2vec")
        )

    def ours(run: int) -> Figures:
        fresh = copy.copy(found)
        fitting = _timed(lambda: fresh.embed(found.words[:1]))[1]
        first, again = (_timed(lambda: fresh.embed(lines))[1] for _ in range(2))
        return {"seconds": first, "seconds_again": again, "fitting_seconds": fitting}

    def theirs(run: int) -> Figures:
        return {"seconds": _timed(lambda: peer.encode(lines, max_length=None))[1]}

    found.embed(found.words[:1])
    peer.encode(found.words[:1])
    result = alternate({"embedtool": ours, "model2vec": theirs}, runs)
    seconds = result["model2vec"]["seconds"]
    return {
        **result,
        "texts": len(lines),
        "speedup": seconds / result["embedtool"]["seconds"],
        "speedup_again": seconds / result["embedtool"]["seconds_again"],
    }
