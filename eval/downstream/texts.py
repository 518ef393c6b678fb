"""The two tasks on `Vectors.embed`: sentence similarity, and classification."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError, quoted
from embedtool.eval.downstream.outcomes import Baseline, Task
from embedtool.eval.statistics import spearman
from embedtool.io.progress import log
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors
from embedtool.vectors.texts.embedder import Embedder

Labelled = Sequence[tuple[str, str]]
_STRENGTHS = (1, 10, 100)  # logistic regression's C


def or_random(vectors: Vectors | str, texts: Iterable[str], settings: DownstreamSettings) -> Vectors:
    """Random vectors get the counts of the task's own texts."""
    if isinstance(vectors, Vectors):
        return vectors
    counts = Counter(word for text in texts for word in Tokenizer().words(text)) or {"": 1}
    matrix = np.random.default_rng(settings.seed).normal(size=(len(counts), settings.dim))
    return Vectors(counts, matrix, list(counts.values()))


def similarity_task(pairs: Sequence[tuple[str, str, float]]) -> Task:
    firsts, seconds, ratings = zip(*pairs, strict=True)

    def run(vectors: Vectors | str, settings: DownstreamSettings) -> dict[str, Any]:
        found = or_random(vectors, firsts + seconds, settings)
        cosines = np.einsum("ij,ij->i", found.embed(firsts), found.embed(seconds))
        return {"units": np.column_stack([cosines, ratings]).tolist()}

    return Task({"Spearman": lambda units, weights: spearman(*units.T)(weights)}, "pairs", run, pairs)


def _accuracy(units: Array, weights: Array) -> Array:
    return np.asarray(weights @ (units[:, 0] == units[:, 1]) / weights.sum(axis=1))


def _macro_f1(units: Array, weights: Array) -> Array:
    """Over the classes that either side uses."""
    gold, found = (column[:, None] == np.unique(units) for column in units.T)
    sizes = weights @ gold + weights @ found
    return np.asarray(
        (2 * (weights @ (gold & found)) / np.maximum(sizes, 1)).sum(axis=1) / (sizes > 0).sum(axis=1)
    )


def classification_task(train: Labelled, dev: Labelled | None, test: Labelled) -> Task:
    """The strength of the penalty is chosen on `dev`, or else on a tenth of `train` that the seed draws."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    known = {label for _, label in train}
    if len(known) < 2 or known.isdisjoint(label for _, label in test):
        raise EmbedtoolError(
            "--train needs two labels or more, and --test one of those. Check --label-column."
        )
    if unseen := sorted({label for _, label in test} - known):
        log.warning(f"The test has {len(unseen)} labels that training lacks, such as {quoted(unseen[0])}.")
    texts, names = zip(*train, *(dev or ()), *test, strict=True)
    labels, end = np.unique(names, return_inverse=True)[1], len(texts) - len(test)

    def run(vectors: Vectors | str, settings: DownstreamSettings) -> dict[str, Any]:
        given = or_random(vectors, texts, settings)
        if given.is_for_texts:
            return classified(given.embed(texts), settings)
        unweighted = Embedder(given, steepness=0)  # `who` and `not` may decide a class
        return classified(
            np.hstack([given.embed(texts), np.concatenate(list(unweighted.batches(texts)))]), settings
        )

    def counted(vectors: Vectors | str, settings: DownstreamSettings) -> list[list[float]]:
        rules = (isinstance(vectors, Vectors) and vectors.tokenizer) or Tokenizer()
        counter = TfidfVectorizer(analyzer=lambda text: rules.words(text) or [""], sublinear_tf=True)
        return list(classified(counter.fit(texts[: len(train)]).transform(texts), settings)["units"])

    def classified(rows: Array, settings: DownstreamSettings) -> dict[str, Any]:
        firsts = set(np.unique(labels[: len(train)], return_index=True)[1].tolist())  # so no class is lost
        spare = [row for row in range(len(train)) if row not in firsts]
        drawn = Random(settings.seed).sample(spare, len(spare) // 10)
        held = list(range(len(train), end)) or drawn or list(firsts)

        def fitted(strength: float, some: Array) -> Any:
            return LogisticRegression(C=strength, max_iter=1000).fit(rows[some], labels[some])

        kept = np.union1d(np.setdiff1d(np.arange(len(train)), held), list(firsts))
        best = max(_STRENGTHS, key=lambda strength: fitted(strength, kept).score(rows[held], labels[held]))
        found = fitted(best, np.arange(len(train))).predict(rows[end:])
        return {"units": np.column_stack([labels[end:], found]).tolist(), "strength": best}

    commonest = np.bincount(labels[: len(train)]).argmax()
    baselines: dict[str, Baseline] = {
        "the commonest label": lambda *_: [[each, commonest] for each in labels[end:]],
        "TF-IDF": counted,
    }
    return Task({"accuracy": _accuracy, "macro-F1": _macro_f1}, "texts", run, [train, dev, test], baselines)
