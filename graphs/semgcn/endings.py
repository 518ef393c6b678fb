"""Forms with the same ending should differ from their lemmas in the same direction.

Training draws synonyms in between `precise` and `precisely`, which spoils analogies. Here a form turns about
its lemma, towards the direction that is usual for its ending. Their cosine stays as it is.
"""

from collections import defaultdict
from os.path import commonprefix

import numpy as np

from embedtool.compute.arrays import Array, pair_cosines, row_norms, unit_rows
from embedtool.graphs.semgcn.graph import Sparse

_TURN = 0.15  # the usual direction's share in the new one
_FEWEST_PAIRS = 20  # that show an ending's direction
_OWN_SENSE = 0.7  # of the ending's median cosine. A form this far from its lemma, like `aids`, is not turned


def likeliest_lemmas(readings: Sparse) -> Array:
    """(2, pairs): each form, and its lemma."""
    entries = readings.tocoo()
    order = np.argsort(entries.data, kind="stable")
    pairs = zip(entries.row[order].tolist(), entries.col[order].tolist(), strict=True)
    lemmas = {form: lemma for form, lemma in pairs if form != lemma}
    return np.array([list(lemmas), list(lemmas.values())], np.int32)


def aligned(units: Array, start: Array, words: list[str], pairs: Array) -> Array:
    """`units` and `start` are the unit rows after and before training."""
    result = units.copy()
    for forms, lemmas in _by_ending(words, pairs):
        cosines = pair_cosines(start, forms, lemmas)
        if (median := np.median(cosines)) > 0:
            shares = np.interp(cosines / median, [_OWN_SENSE, 1], [0, _TURN])[:, None]
            offsets = _across(units[forms], units[lemmas])
            usual = _across((units[forms] - units[lemmas]).mean(axis=0), units[lemmas])
            directions = unit_rows((1 - shares) * unit_rows(offsets) + shares * unit_rows(usual))
            result[forms] += row_norms(offsets)[:, None] * directions - offsets
    return result


def _across(rows: Array, units: Array) -> Array:
    """The part of each row that is at a right angle to its unit row."""
    part: Array = rows - units * (rows * units).sum(axis=1, keepdims=True)
    return part


def _by_ending(words: list[str], pairs: Array) -> list[Array]:
    """Those of each common change of ending."""
    groups = defaultdict(list)
    for form, lemma in pairs.T.tolist():
        stem = len(commonprefix([words[form], words[lemma]]))  # noqa: RUF071
        groups[words[lemma][stem:], words[form][stem:]].append((form, lemma))
    return [np.array(group).T for group in groups.values() if len(group) >= _FEWEST_PAIRS]
