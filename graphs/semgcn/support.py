"""How far the corpus supports the sense in which each edge takes its two words.

A word's nearest neighbours stand for the sense that the text gave it. The other word of an edge has support
if it is near most of them too: `group` is near the neighbours of a trial's `arm`, and `limb` is not. The more
frequent a word is, the better the text knows its sense, and the more support its edges need.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from embedtool.compute.arrays import Array, pair_cosines
from embedtool.compute.search import agreement, witnesses_of
from embedtool.graphs.lexicons.typical import likeness
from embedtool.graphs.lexicons.wordnet import COUNT
from embedtool.graphs.semgcn.graph import Sparse, WordGraph, sparse
from embedtool.graphs.semgcn.neighbours import SENSE_POWER
from embedtool.graphs.semgcn.spread import moved

FEWEST_WORDS = 1000  # a smaller vocabulary has no neighbours to judge by
_QUANTILE = 0.4  # of the cosines with the witnesses. Support is that, in deviations of a random cosine
_CURATED = 1.5  # the support that an ontology adds to its edges
# The support that is asked of a rare and of a frequent word, and the shares of the text that make them so.
_HALF_OPEN = (-2.0, 0.0), (3e-6, 1e-4)
_TRUSTED = (-3.0, 2.7), (1e-5, 1.5e-4)
_SOFTNESS = 0.5
_AGREED = 1.25  # deviations of a word's mean cosine with its relatives, from which on it moves all the way
_COUNTERPART = 0.5  # of the way is gone by `sister`, whose synonyms would part it from its counterpart
_GENERAL = (0.74, 0.82), (0.1, 1.0)  # the `likeness` of a domain's and of a general text, and their trust
_EVERYDAY = 10  # uses in WordNet's tagged text. `increase` has more, and `hypertension` fewer
_CEILING, _MARGIN = 0.25, 0.02  # a doubted word stays this far below that quantile of the witnesses
_OWN_SHARE = 0.55  # of the way back is gone by the word that doubts, and the rest by the doubted
_SLACK = 0.04  # of cosine, that two frequent neighbours may lose
_ROUNDS = 8


class Support:
    """`gates` has a factor for every edge, and `trust` for every word's change. `units` are the start's."""

    def __init__(self, units: Array, graph: WordGraph) -> None:
        pairs, counts = graph.pairs(), graph.vectors.counts_or_ranks
        words, others = np.concatenate([pairs, pairs[::-1]], axis=1)
        self._start = units
        self._witnesses = witnesses_of(units, np.unique(words), graph.vectors.by_frequency)
        deviation = max(float(np.linalg.norm(units.T @ units / len(units))), 1e-6)
        support = agreement(units, self._witnesses[words], others, _QUANTILE) / deviation
        support += _CURATED * (graph.curated[words, others] > 0)
        shares = np.log(np.maximum(counts / counts.sum(), 1e-12))[words]
        half_open, trusted = (np.interp(shares, np.log(at), asked) for asked, at in (_HALF_OPEN, _TRUSTED))
        gates = sparse(expit((support - half_open) / _SOFTNESS), words, others, graph.shape)
        self.gates = csr_array(gates.minimum(gates.T).maximum(graph.stated))
        is_doubted = (support < trusted) & (trusted > _TRUSTED[0][0]) & (graph.stated[words, others] == 0)
        self.trust = _trust(units, graph, deviation)
        self._doubts = words[is_doubted], others[is_doubted]
        self._bonds = _bonds(
            np.unique(words[is_doubted & (trusted == _TRUSTED[0][1])]), self._witnesses, graph
        )

    def guard(self, rows: Array, changes: Array, spread: Sparse) -> Array:
        """The `changes` of the graph's `rows`, less what brings a doubted word in among a word's neighbours.

        A shut gate does not prevent that: `hr` and `hour` would still meet at a third word. The guard also
        holds frequent doubting neighbours together, such as `arm` and `group`.
        """
        start, (words, others), shape = self._start, self._doubts, self.gates.shape
        doubting, places = np.unique(words, return_inverse=True)
        before, floors = pair_cosines(start, words, others), pair_cosines(start, *self._bonds) - _SLACK
        for _ in range(_ROUNDS):
            units = moved(start, spread, changes)
            ceilings = np.maximum(
                agreement(units, self._witnesses[doubting], doubting, _CEILING)[places], before
            )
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
            del units
        return changes


def _trust(units: Array, graph: WordGraph, deviation: float) -> Array:
    """A word moves as far as the text agrees with its relatives. The user's own relations need no proof.

    In a text that is unlike general English, all move less, but for everyday words with an antonym.
    """
    kinds = graph.relations
    close = (kinds["synonym"] + kinds["hypernym"] + kinds["hyponym"]).power(SENSE_POWER)
    totals = close.sum(axis=1)
    cosines = np.einsum("ij,ij->i", close.astype(np.float32) @ units, units) / totals.clip(1e-12)
    trust = np.where(totals > 0, (cosines / (_AGREED * deviation)).clip(0, 1), 1)
    trust[graph.has_counterpart] *= _COUNTERPART
    if graph.wordnets and graph.wordnets[-1].senses[COUNT].any():
        wordnet, opposed = graph.wordnets[-1], np.flatnonzero(kinds["antonym"].sum(axis=1))
        shares = np.full(len(trust), np.interp(likeness(graph.vectors, wordnet), *_GENERAL))
        counts = [sum(n for _, n in wordnet.readings(graph.vectors.words[row].lower())) for row in opposed]
        shares[opposed[np.array(counts) >= _EVERYDAY]] = 1
        trust *= shares
    return np.where((graph.stated + graph.curated).sum(axis=1) > 0, 1, trust).astype(np.float32)


def _bonds(frequent: Array, witnesses: Array, graph: WordGraph) -> tuple[Array, Array]:
    """Neighbours among those words. One with an antonym among its neighbours is meant to leave them."""
    words, others = np.repeat(frequent, witnesses.shape[1]), witnesses[frequent].ravel()
    opposed = sparse(1, words, others, graph.shape).multiply(graph.relations["antonym"])
    settled = np.setdiff1d(frequent, opposed.nonzero()[0])
    is_kept = np.isin(words, settled) & np.isin(others, settled)
    return words[is_kept], others[is_kept]
