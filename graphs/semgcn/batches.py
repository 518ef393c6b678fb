"""What a step of SemGCN trains on, and what both of its engines share."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.graphs.semgcn.neighbours import EDGE_TYPES, Neighbours
from embedtool.runs.checkpoint import State
from embedtool.settings.stages import SemGCNSettings

TEMPERATURE = 0.1
REPULSION = 2.0  # as a multiple of the anchor, so that a firm anchor still lets antonyms part
LAYER_RATE = 3e-4
NEGATIVES = 256
_BATCH = 512
_FEWEST_STEPS = 13  # of an epoch, so that a small lexicon is trained too


class Batch(NamedTuple):
    """Arrays, or on torch's device tensors."""

    nodes: Any  # the words; for the attract loss also their partners, and then both ends of some antonyms
    edges: tuple[Any, Any, Any, Any]  # as `Neighbours.edges` gives them
    is_reached: Any  # or else the node keeps its start, as a composed term does
    negatives: Any = None
    certainty: Any = None


class Engine(Protocol):
    """The start has a unit row a node, and stays frozen. A copy of it is the layer's trained input."""

    @property
    def state(self) -> State: ...

    def step(self, batch: Batch, decay: float) -> float:
        """Train, and return the mean loss of a word."""

    def outputs(self, batch: Batch) -> Array:
        """The layer's, of length 1."""

    def layer(self) -> dict[str, Array]:
        """Under the names of `GatedLayer`'s parameters."""


def first_weights(dim: int, settings: SemGCNSettings) -> Array:
    """Of each edge type. An antonym starts by adding nothing, unless nothing else would reach its word."""
    weights = np.tile(
        np.eye(dim, dtype=np.float32), (1 if settings.shared_weights else len(EDGE_TYPES), 1, 1)
    )
    if settings.loss == "attract" and settings.self_loop and not settings.shared_weights:
        weights[EDGE_TYPES.index("antonym")] = 0
    return weights


class Batcher:
    def __init__(self, graph: Neighbours, settings: SemGCNSettings) -> None:
        self._graph, self._settings, self.random = graph, settings, np.random.default_rng(settings.seed)

    def epoch(self) -> Iterator[tuple[Batch, float]]:
        """Each batch, and the share of the epoch that came before it."""
        size = self._graph.size
        count = -(-size // _BATCH)
        passes = [self.random.permutation(size) for _ in range(-(-_FEWEST_STEPS // count))]
        parts = [words for order in passes for words in np.array_split(order, count)]
        return ((self._sample(words), step / len(parts)) for step, words in enumerate(parts))

    def all_nodes(self) -> Iterator[Batch]:
        size = self._graph.size
        return map(self._of, np.array_split(np.arange(size), size // (8 * _BATCH) + 1))

    def _of(self, nodes: Array) -> Batch:
        sources, targets, types, weights = self._graph.edges(nodes)
        is_reached = (np.bincount(targets, minlength=len(nodes)) > 0) & (nodes < self._graph.keys)
        types = np.zeros_like(types) if self._settings.shared_weights else types
        return Batch(nodes, (sources, targets, types, weights), is_reached)

    def _sample(self, words: Array) -> Batch:
        if self._settings.loss == "predict":
            return self._of(words)._replace(negatives=self.random.integers(self._graph.size, size=NEGATIVES))
        partners, certainty = self._graph.partners(words, self.random)
        antonyms = self._graph.antonyms
        opposed = antonyms[:, self.random.permutation(antonyms.shape[1])[: len(words) // 4 + 1]]
        return self._of(np.concatenate([words, partners, *opposed]))._replace(certainty=certainty)
