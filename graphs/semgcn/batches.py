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


class Weights(NamedTuple):
    inputs: Array  # a row a node
    layer: dict[str, Array]  # under the names of `GatedLayer`'s parameters


class Engine(Protocol):
    """The start has a unit row a node, and stays frozen."""

    @property
    def state(self) -> State: ...

    def step(self, batch: Batch, decay: float) -> float:
        """Train, and return the mean loss of a word."""

    def outputs(self, batch: Batch) -> Array:
        """The layer's, of length 1."""

    def weights(self) -> Weights: ...


def first_layer(dim: int, settings: SemGCNSettings) -> dict[str, Array]:
    """An antonym starts by adding nothing, unless nothing else would reach its word."""
    zeros = np.zeros((1 if settings.shared_weights else len(EDGE_TYPES), dim), np.float32)
    weights = np.tile(np.eye(dim, dtype=np.float32), (len(zeros), 1, 1))
    if settings.loss == "attract" and settings.self_loop and not settings.shared_weights:
        weights[EDGE_TYPES.index("antonym")] = 0
    return {"weight": weights, "bias": zeros, "gate_weight": zeros, "gate_bias": zeros[:, 0]}


class Batcher:
    def __init__(self, graph: Neighbours, settings: SemGCNSettings, chances: Array | None = None) -> None:
        """With `chances`, an epoch takes each node only with its chance over the highest."""
        self._graph, self._settings, self.random = graph, settings, np.random.default_rng(settings.seed)
        self._chances = chances

    def epoch(self) -> Iterator[tuple[Batch, float]]:
        """Each batch, and the share of the epoch that came before it."""
        nodes, antonyms = np.arange(self._graph.size), self._graph.antonyms
        passes = -(-_FEWEST_STEPS // -(-len(nodes) // _BATCH))
        if self._chances is not None:
            is_taken = self.random.random(len(nodes)) * self._chances.max() <= self._chances
            nodes, antonyms = nodes[is_taken], antonyms[:, is_taken[antonyms].any(axis=0)]
        orders = [self.random.permutation(nodes) for _ in range(passes)]
        parts = [words for order in orders for words in np.array_split(order, -(-len(nodes) // _BATCH))]
        return ((self._sample(words, antonyms), step / len(parts)) for step, words in enumerate(parts))

    def all_nodes(self) -> Iterator[Batch]:
        size = self._graph.size
        return map(self._of, np.array_split(np.arange(size), size // (8 * _BATCH) + 1))

    def _of(self, nodes: Array) -> Batch:
        sources, targets, types, weights = self._graph.edges(nodes)
        is_reached = (np.bincount(targets, minlength=len(nodes)) > 0) & (nodes < self._graph.keys)
        types = np.zeros_like(types) if self._settings.shared_weights else types
        return Batch(nodes, (sources, targets, types, weights), is_reached)

    def _sample(self, words: Array, antonyms: Array) -> Batch:
        if self._settings.loss == "predict":
            return self._of(words)._replace(negatives=self.random.integers(self._graph.size, size=NEGATIVES))
        partners, certainty = self._graph.partners(words, self.random)
        opposed = antonyms[:, self.random.permutation(antonyms.shape[1])[: len(words) // 4 + 1]]
        return self._of(np.concatenate([words, partners, *opposed]))._replace(certainty=certainty)
