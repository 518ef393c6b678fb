"""A test that needs no labels: spans are cut from passages before training, and must then find them."""

from typing import Any

import numpy as np

from embedtool.corpus.passages import Owner
from embedtool.retrieval.index import METHODS, Index
from embedtool.vectors import Vectors

_SPANS, _FEWEST_SPANS, _ONE_IN = 400, 20, 10  # at most one passage in so many gives a span
_WORDS, _LEAST_WORDS = 10, 30  # of a span, and of its passage
_AMONG, _DEPTH = 4000, 10


def cut_spans(passages: list[str], seed: int) -> dict[int, str]:
    """By the numbers of their passages, which lose them."""
    random, spans = np.random.default_rng([seed, 1]), dict[int, str]()
    long = [number for number, text in enumerate(passages) if text.count(" ") >= _LEAST_WORDS]
    count = min(_SPANS, len(long), len(passages) // _ONE_IN)
    for number in random.permutation(long)[: count * (count >= _FEWEST_SPANS)].tolist():
        words = passages[number].split(" ")
        start = random.integers(len(words) - _WORDS)
        spans[number] = " ".join(words[start : start + _WORDS])
        passages[number] = " ".join(words[:start] + words[start + _WORDS :])
    return spans


def tested_passages(spans: dict[int, str], passages: list[str]) -> list[str]:
    """Those of the spans, in their order, and then others."""
    among = dict.fromkeys([*spans, *range(0, len(passages), len(passages) // _AMONG + 1)])
    return [passages[number] for number in among]


def score_spans(spans: list[str], among: list[str], vectors: Vectors) -> dict[str, Any]:
    """Each method's mean reciprocal rank, and half the width of the 95% interval of its lead over BM25."""
    index = Index.of(((Owner(str(number), None), text) for number, text in enumerate(among)), vectors)
    ranks = np.array(
        [
            [np.count_nonzero((each := method(scores)) >= each[own]) for method in METHODS.values()]
            for own, scores in enumerate(index.scores(spans))
        ]
    )
    found = dict(zip(METHODS, ((ranks <= _DEPTH) / ranks).T, strict=True))
    margins = {
        name: 1.96 * float((each - found["BM25"]).std()) / len(each) ** 0.5 for name, each in found.items()
    }
    means = {name: float(each.mean()) for name, each in found.items()}
    return {"spans": len(spans), "passages": len(among), "mrr": means, "margins": margins}
