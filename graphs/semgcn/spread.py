"""Carrying the graph words' change to the rest of the vocabulary, so that the space stays consistent."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.graphs.semgcn.graph import WordGraph, scale_rows, sparse

_RIDGE = 1.0
_FORM_SHARE = 0.5  # of a lemma's evidence that speaks for one inflected form


def spread(start: Array, rows: Array, changes: Array, graph: WordGraph, wordnet: WordNet | None) -> Array:
    """The change of every word, given the `changes` of the graph's `rows`.

    A ridge regression from start to change reaches every word. Graph words have their own change instead,
    and an inflected or capitalised form has the mean change of its readings: "better" of better and good.
    """
    known = start[rows].astype(np.float64)
    ridge = _RIDGE * np.eye(start.shape[1])
    shifts: Array = start @ np.linalg.solve(known.T @ known + ridge, known.T @ changes).astype(np.float32)
    shifts[rows] = changes
    in_graph = np.zeros(len(start), bool)
    in_graph[rows] = True
    forms, lemmas, weights = [], [], []
    for form, word in enumerate(graph.vectors.words):
        if graph.from_lexicon[form]:
            continue
        lower = word.lower()
        for lemma, evidence in (list(wordnet.readings(lower)) if wordnet else []) or [(lower, 1.0)]:
            row = form if lemma == lower and in_graph[form] else graph.row(lemma)
            if row >= 0 and in_graph[row]:
                forms.append(form)
                lemmas.append(row)
                weights.append(evidence if lemma == lower else _FORM_SHARE * evidence)
    readings = sparse(np.array(weights), np.array(forms, int), np.array(lemmas, int), graph.shape)
    moved = np.unique(np.array(forms, int))
    shifts[moved] = scale_rows(readings[moved], 1 / readings[moved].sum(axis=1)).astype(np.float32) @ shifts
    return shifts
