"""The graph in the form that training samples from. Nodes are the words that have an edge."""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from embedtool.compute.arrays import Array
from embedtool.graphs.semgcn.graph import Sparse, WordGraph, scale_rows, sparse
from embedtool.settings.stages import RELATIONS, SemGCNSettings

EDGE_TYPES = (*RELATIONS, "self")
_RELATION_WEIGHT = 0.5  # of all of a relation's edges into a word, beside 1 for the self-loop
_ATTRACTION = {"synonym": 1.0, "hypernym": 0.6, "hyponym": 0.6}
_MOST_NEIGHBOURS = 12  # of one relation, in the layer
_DOUBT = 0.6  # edges whose weights sum to this count half
SENSE_POWER = 0.25  # flattens the chances of the senses, which rest on few counts


class Neighbours:
    def __init__(self, graph: WordGraph, gates: Sparse | None, settings: SemGCNSettings) -> None:
        self.rows = np.unique(graph.pairs())  # of each node, in the vocabulary
        self.size, self.keys = len(self.rows), int(np.searchsorted(self.rows, graph.keys))
        power = SENSE_POWER if settings.sense_weights else 0
        weights = {
            name: csr_array(matrix[self.rows][:, self.rows]) for name, matrix in graph.relations.items()
        }
        for matrix in weights.values():
            matrix.data **= power
        if gates is not None:
            gates = gates[self.rows][:, self.rows]
            weights = {name: csr_array(m.multiply(gates)) for name, m in weights.items()}
        doubt = _DOUBT if settings.sense_weights else 0
        blocks = [_RELATION_WEIGHT * _averaging(_strongest(weights[name]), doubt) for name in RELATIONS]
        # Column t · size + j of row i is the edge of type t from node j.
        self._incoming = csr_array(hstack([*blocks, *[eye_array(self.size)] * settings.self_loop]))
        close = csr_array(sum(share * weights[name] for name, share in _ATTRACTION.items()))
        # Many opposites share a hypernym, and a few share a sense.
        self._close = _averaging(csr_array(close - close.multiply(weights["antonym"] > 0)), doubt)
        self._cumulative, self._close_totals = np.cumsum(self._close.data), self._close.sum(axis=1)
        opposites = weights["antonym"].tocoo()
        self.antonyms: Array = np.stack([opposites.row, opposites.col])[:, opposites.row < opposites.col]

    def edges(self, nodes: Array) -> tuple[Array, Array, Array, Array]:
        """The edges into `nodes`: source, place of the target in `nodes`, type, weight."""
        edges = self._incoming[nodes].tocoo()
        types, sources = np.divmod(edges.col, self.size)
        return sources, edges.row, types, edges.data.astype(np.float32)

    def partners(self, nodes: Array, random: np.random.Generator) -> tuple[Array, Array]:
        """For each node, a close word drawn by weight and how sure its edges are; itself and 0 if none."""
        starts, ends, totals = (
            self._close.indptr[nodes],
            self._close.indptr[nodes + 1],
            self._close_totals[nodes],
        )
        partners, has = nodes.copy(), ends > starts
        points = self._cumulative[ends[has] - 1] - random.random(has.sum()) * totals[has]
        chosen = np.clip(np.searchsorted(self._cumulative, points), starts[has], ends[has] - 1)
        partners[has] = self._close.indices[chosen]
        return partners, totals.astype(np.float32)


def _strongest(matrix: Sparse) -> Sparse:
    edges = matrix.tocoo()
    order = np.lexsort((edges.col, -edges.data, edges.row))
    keep = order[np.arange(len(order)) - matrix.indptr[edges.row[order]] < _MOST_NEIGHBOURS]
    return sparse(edges.data[keep], edges.row[keep], edges.col[keep], matrix.shape)


def _averaging(matrix: Sparse, doubt: float) -> Sparse:
    return scale_rows(matrix, 1 / np.maximum(matrix.sum(axis=1) + doubt, 1e-12))
