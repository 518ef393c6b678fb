"""Carrying the graph words' change to their other forms, so that `walked` follows `walk`."""

from collections.abc import Iterator

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.graphs.lexicons.stems import guess_lemmas
from embedtool.graphs.semgcn.graph import Sparse, WordGraph, scale_rows, sparse

_FORM_SHARE = 0.5  # of a lemma's evidence that speaks for one inflected form
_ENDINGS = 2, 6
_LEAST_COSINE = 0.45  # spelling alone would also take `plant` for a form of `plan`


def find_readings(start: Array, rows: Array, graph: WordGraph) -> Sparse:
    """The evidence that each word is a form of each lemma. The graph's `rows` are the lemmas."""
    found = np.array(list(_readings(start, rows, graph))).reshape(-1, 3)
    forms, lemmas = found[:, :2].T.astype(int)
    return sparse(found[:, 2], forms, lemmas, graph.shape)


def spreading(rows: Array, readings: Sparse) -> Sparse:
    """The matrix that takes the changes of the graph's `rows` to those of every word.

    An inflected or capitalised form has the mean change of its readings: "better" of better and good.
    """
    plain = np.setdiff1d(rows, readings.nonzero()[0])
    shares = readings + sparse(1, plain, plain, readings.shape)
    return scale_rows(shares, 1 / shares.sum(axis=1).clip(1e-12))[:, rows].astype(np.float32)


def moved(start: Array, spread: Sparse, changes: Array) -> Array:
    """The unit rows after those changes."""
    rows: Array = spread @ changes
    rows += start
    return unit_rows(rows, out=rows)


def _readings(start: Array, rows: Array, graph: WordGraph) -> Iterator[tuple[int, int, float]]:
    """A form, a lemma and its weight. Where no wordnet lists a form, spelling and cosine find its lemma."""
    words, is_lemma = graph.vectors.words, graph.frozen.copy()
    is_lemma[rows] = True
    is_settled = graph.frozen | (is_lemma & ((graph.stated + graph.curated).sum(axis=1) > 0))
    lemmas, unlisted = {row: words[row].lower() for row in np.flatnonzero(is_lemma).tolist()}, {}
    for form in np.flatnonzero(~is_settled).tolist():
        lower, has_reading = words[form].lower(), False
        listed = [reading for wordnet in graph.wordnets for reading in wordnet.readings(lower)]
        for lemma, evidence in listed or [(lower, 1.0)]:
            row = form if lemma == lower and is_lemma[form] else graph.row(lemma)
            if row >= 0 and is_lemma[row]:
                has_reading = True
                yield form, row, evidence if lemma == lower else _FORM_SHARE * evidence
        if not has_reading and not is_lemma[form]:
            unlisted[form] = lower
    for form, alike in guess_lemmas(unlisted, lemmas, _ENDINGS):
        if alike and (cosines := start[alike] @ start[form]).max() > _LEAST_COSINE:
            yield form, alike[cosines.argmax()], 1.0
