"""How far the corpus supports the sense in which each edge takes its two words.

A word's nearest neighbours stand for the sense that the text gave it. The other word of an edge has support
if it is near most of them too: `group` is near the neighbours of a trial's `arm`, and `limb` is not. The more
frequent a word is, the better the text knows its sense, and the more support its edges need.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from embedtool.compute.arrays import Array, unit_rows
from embedtool.compute.search import nearest_rows
from embedtool.graphs.semgcn.graph import WordGraph, sparse

FEWEST_WORDS = 1000  # a smaller vocabulary has no neighbours to judge by
_WITNESSES, _AMONG = 11, 20_000  # a word's nearest, among the most frequent words
_QUANTILE = 0.4  # of the cosines with the witnesses. Support is that, in deviations of a random cosine
_CURATED = 1.5  # the support that an ontology adds to its edges
# The support that is asked of a rare and of a frequent word, and the shares of the text that make them so.
_HALF_OPEN = (-2.0, 0.0), (3e-6, 1e-4)
_TRUSTED = (-3.0, 2.7), (1e-5, 1.5e-4)
_SOFTNESS = 0.5
_CEILING, _MARGIN = 0.25, 0.02  # a doubted word stays this far below that quantile of the witnesses
_OWN_SHARE = 0.55  # of the way back is gone by the word that doubts, and the rest by the doubted
_SLACK = 0.04  # of cosine, that two frequent neighbours may lose
_ROUNDS = 8
_BLOCK = 512


class Support:
    """`gates` has a factor for every edge. `units` are the centred start vectors."""

    def __init__(self, units: Array, graph: WordGraph) -> None:
        pairs, counts = graph.pairs(), graph.vectors._counts_or_ranks
        words, others = np.concatenate([pairs, pairs[::-1]], axis=1)
        self._start, self._witnesses = units, _witnesses(units, np.unique(words), counts)
        deviation = max(np.linalg.norm(units.T @ units / len(units)), 1e-6)
        support = self._agreement(units, words, others, _QUANTILE) / deviation
        support += _CURATED * (graph.curated[words, others] > 0)
        shares = np.log(np.maximum(counts / counts.sum(), 1e-12))[words]
        half_open, trusted = (np.interp(shares, np.log(at), asked) for asked, at in (_HALF_OPEN, _TRUSTED))
        gates = sparse(expit((support - half_open) / _SOFTNESS), words, others, graph.shape)
        self.gates = csr_array(gates.minimum(gates.T).maximum(graph.stated))
        is_doubted = (support < trusted) & (trusted > _TRUSTED[0][0]) & (graph.stated[words, others] == 0)
        self._doubts = words[is_doubted], others[is_doubted]
        self._bonds = _bonds(
            np.unique(words[is_doubted & (trusted == _TRUSTED[0][1])]), self._witnesses, graph
        )

    def _agreement(self, units: Array, words: Array, others: Array, quantile: float) -> Array:
        """That quantile of the cosines of each of `others` with the witnesses of its word."""
        cosines = [
            np.einsum("ekd,ed->ek", units[self._witnesses[words[block]]], units[others[block]])
            for block in _blocks(np.arange(len(words)))
        ]
        found: Array = np.quantile(np.concatenate(cosines), quantile, axis=1)
        return found

    def guard(self, rows: Array, changes: Array, spread: Callable[[Array], Array]) -> Array:
        """The `changes` of the graph's `rows`, less what brings a doubted word in among a word's neighbours.

        A shut gate does not prevent that: `hr` and `hour` would still meet at a third word. The guard also
        holds frequent doubting neighbours together, such as `arm` and `group`.
        """
        start, (words, others), shape = self._start, self._doubts, self.gates.shape
        doubting, places = np.unique(words, return_inverse=True)
        before, floors = pair_cosines(start, words, others), pair_cosines(start, *self._bonds) - _SLACK
        for _ in range(_ROUNDS):
            units = unit_rows(start + spread(changes))
            ceilings = np.maximum(self._agreement(units, doubting, doubting, _CEILING)[places], before)
            excess, lack = (
                pair_cosines(units, words, others) - ceilings,
                floors - pair_cosines(units, *self._bonds),
            )
            pushes = sparse((excess + _MARGIN) * (excess > 0), words, others, shape)
            pushes = pushes - sparse(lack.clip(0), *self._bonds, shape)
            pushes = csr_array(_OWN_SHARE * pushes + (1 - _OWN_SHARE) * pushes.T)[rows].astype(np.float32)
            steps, own = pushes @ units, units[rows]
            steps -= own * np.einsum("ij,ij->i", steps, own)[:, None]
            changes = changes - steps / np.diff(pushes.indptr).clip(1)[:, None].astype(np.float32) ** 0.5
        return changes


def _bonds(frequent: Array, witnesses: Array, graph: WordGraph) -> tuple[Array, Array]:
    """Neighbours among those words. One with an antonym among its neighbours is meant to leave them."""
    words, others = np.repeat(frequent, _WITNESSES), witnesses[frequent].ravel()
    settled = np.setdiff1d(frequent, words[graph.relations["antonym"][words, others] > 0])
    is_kept = np.isin(words, settled) & np.isin(others, settled)
    return words[is_kept], others[is_kept]


def pair_cosines(units: Array, words: Array, others: Array) -> Array:
    cosines: Array = np.einsum("ij,ij->i", units[words], units[others])
    return cosines


def _witnesses(units: Array, rows: Array, counts: Array) -> Array:
    frequent = np.argsort(-counts, kind="stable")[:_AMONG]
    nearest = np.zeros((len(units), _WITNESSES), np.int32)
    nearest[rows] = frequent[nearest_rows(units[frequent], units[rows], _WITNESSES)[0]]
    return nearest


def _blocks(rows: Array) -> list[Array]:
    return np.array_split(rows, len(rows) // _BLOCK + 1)
