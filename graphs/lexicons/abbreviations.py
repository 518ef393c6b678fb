"""Telling an abbreviation from the everyday word that it spells once case is folded."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from embedtool.compute.arrays import Array, centred_units
from embedtool.compute.search import nearest_rows
from embedtool.corpus.languages import language_of, same_language
from embedtool.errors import quoted
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.io.progress import log
from embedtool.io.spelling import folded
from embedtool.vectors import Vectors

_ALL_CAPITALS = 0.9  # of the terms, in a file whose capitals show nothing
_EVERYDAY = 0.05  # of the vocabulary, in a language that has no dictionary here
_NEAREST, _LEAST_COSINE = 20, 0.45


def are_mistaken(
    terms: Sequence[str], rows: Array, concepts: Array, vectors: Vectors, lang: str | None
) -> Array:
    """For each term, whether it is an abbreviation and its row an everyday word's. A row of -1 is none.

    The corpus has the last word: `HR` is its `hr` if another term of the concept is among the neighbours.
    """
    mistaken = np.zeros(len(terms), bool)
    if sum(map(str.isupper, set(terms))) > _ALL_CAPITALS * len(set(terms)):
        return mistaken
    is_everyday = _everyday(vectors, lang)
    for place, (term, row) in enumerate(zip(terms, rows.tolist(), strict=True)):
        if row >= 0 and _is_abbreviation(term) and not _is_abbreviation(vectors.words[row]):
            mistaken[place] = is_everyday(row)
    if mistaken.any():
        members = set(zip(concepts[~mistaken].tolist(), rows[~mistaken].tolist(), strict=True))
        units, (words, places) = centred_units(vectors.matrix), np.unique(rows[mistaken], return_inverse=True)
        nearest, cosines = nearest_rows(units, units[words], _NEAREST + 1)
        is_near = (cosines > _LEAST_COSINE) & (nearest != words[:, None])
        mistaken[mistaken] = [
            members.isdisjoint((concept, other) for other in nearest[place, is_near[place]].tolist())
            for concept, place in zip(concepts[mistaken].tolist(), places, strict=True)
        ]
    if left := list(dict.fromkeys(compress(terms, mistaken))):
        log.info(
            f"Left out {len(left):,} abbreviations that spell everyday words, such as {quoted(left[0])}. "
            "If the word is meant, write it in lower case."
        )
    return mistaken


def _is_abbreviation(term: str) -> bool:
    return term.isalpha() and any(map(str.isupper, term[1:] or term))


def _everyday(vectors: Vectors, lang: str | None) -> Callable[[int], bool]:
    """A test of a row. Frequency is the last resort, since a domain's own abbreviations are frequent too."""
    function_words, is_english = language_of(lang or "").function_words, same_language(lang or "", "en")
    frequent = set(vectors.by_frequency[: int(_EVERYDAY * len(vectors))].tolist())

    def is_everyday(row: int) -> bool:
        word = folded(vectors.words[row])
        if word in function_words or not is_english:
            return word in function_words or row in frequent
        wordnet = WordNet.bundled()
        return any(lemma in wordnet.common_words for lemma, _ in wordnet.readings(word))

    return is_everyday
