"""Carrying the graph words' change to the rest of the vocabulary, so that the space stays consistent."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.graphs.semgcn.graph import Sparse, WordGraph, scale_rows, sparse

_RIDGE = 1.0
_FORM_SHARE = 0.5  # of a lemma's evidence that speaks for one inflected form
_SHORTEST_STEM, _LEMMA_ENDING, _FORM_ENDING = 3, 2, 6  # the endings at their longest
_LEAST_COSINE = 0.45  # spelling alone would also take `plant` for a form of `plan`


def find_readings(start: Array, rows: Array, graph: WordGraph) -> Sparse:
    """The evidence that each word is a form of each lemma. The graph's `rows` are the lemmas."""
    found = np.array(list(_readings(start, rows, graph))).reshape(-1, 3)
    forms, lemmas = found[:, :2].T.astype(int)
    return sparse(found[:, 2], forms, lemmas, graph.shape)


def spreading(
    start: Array, rows: Array, graph: WordGraph, readings: Sparse | None
) -> Callable[[Array], Array]:
    """A function from the changes of the graph's `rows` to those of every word.

    A ridge regression from start to change reaches every word. Graph words have their own change instead,
    and an inflected or capitalised form has the mean change of its readings: "better" of better and good.
    Without `readings`, only the graph's words change.
    """
    if readings is None:
        placed = sparse(1, rows, np.arange(len(rows)), (len(start), len(rows))).astype(np.float32)
        return lambda changes: placed @ changes
    known = start[rows].astype(np.float64)
    fit = np.linalg.solve(known.T @ known + _RIDGE * np.eye(start.shape[1]), known.T).astype(np.float32)
    forms = np.flatnonzero(np.diff(readings.indptr))
    shares = scale_rows(readings[forms], 1 / readings.sum(axis=1)[forms]).astype(np.float32)

    def spread(changes: Array) -> Array:
        shifts: Array = start @ (fit @ changes)
        shifts[rows], shifts[graph.frozen] = changes, 0
        shifts[forms] = shares @ shifts
        return shifts

    return spread


def _readings(start: Array, rows: Array, graph: WordGraph) -> Iterator[tuple[int, int, float]]:
    """A form, a lemma and its weight. Where no wordnet lists a form, spelling and cosine find its lemma."""
    words, is_lemma = graph.vectors.words, graph.frozen.copy()
    is_lemma[rows] = True
    is_settled = graph.frozen | (is_lemma & ((graph.stated + graph.curated).sum(axis=1) > 0))
    stems = defaultdict(list)
    for row in np.flatnonzero(is_lemma).tolist():
        for stem in _stems(words[row].lower(), _LEMMA_ENDING):
            stems[stem].append(row)
    for form in np.flatnonzero(~is_settled).tolist():
        lower, has_reading = words[form].lower(), False
        listed = [reading for wordnet in graph.wordnets for reading in wordnet.readings(lower)]
        for lemma, evidence in listed or [(lower, 1.0)]:
            row = form if lemma == lower and is_lemma[form] else graph.row(lemma)
            if row >= 0 and is_lemma[row]:
                has_reading = True
                yield form, row, evidence if lemma == lower else _FORM_SHARE * evidence
        if not has_reading and not is_lemma[form]:
            alike = [row for stem in _stems(lower, _FORM_ENDING) for row in stems.get(stem, ())]
            cosines = start[alike] @ start[form]
            if alike and cosines.max() > _LEAST_COSINE:
                yield form, alike[cosines.argmax()], 1.0


def _stems(word: str, longest_ending: int) -> list[str]:
    """The ending is all letters, and no longer than the stem."""
    shortest = max(_SHORTEST_STEM, len(word) - longest_ending, -(-len(word) // 2))
    return [
        word[:size] for size in range(shortest, len(word) + 1) if size == len(word) or word[size:].isalpha()
    ]
