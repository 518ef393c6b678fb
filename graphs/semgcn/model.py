"""SemGCN's layer and its two losses."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from embedtool.compute.arrays import Array
from embedtool.graphs.layer import GatedLayer
from embedtool.graphs.semgcn.neighbours import EDGE_TYPES, Neighbours
from embedtool.io.progress import check_loss
from embedtool.neural.devices import prefetched, torch_device
from embedtool.neural.sparse_rows import Table
from embedtool.neural.state import TorchState
from embedtool.settings.stages import SemGCNSettings

_BATCH = 1024
_FEWEST_STEPS = 20  # of an epoch, so that a small lexicon is trained too
_NEGATIVES = 256
_TEMPERATURE = 0.1
_REPULSION = 2.0  # as a multiple of the anchor, so that a firm anchor still lets antonyms part
_LAYER_RATE = 3e-4


class _Batch(NamedTuple):
    """Arrays, which become tensors on their way to the device."""

    nodes: Any  # the words; for the attract loss also their partners, and then both ends of some antonyms
    edges: tuple[Any, ...]
    negatives: Any = None
    certainty: Any = None


class SemGCN:
    """`start` has a unit row a word, and stays frozen. A copy of the graph's is the layer's trained input."""

    def __init__(self, start: Array, graph: Neighbours, settings: SemGCNSettings) -> None:
        self.graph, self.settings, self.device = graph, settings, torch_device(settings.device)
        self.random = np.random.default_rng(settings.seed)
        self.start = torch.as_tensor(start[graph.rows], device=self.device)
        # A pair is drawn together only by contrast, for which a tiny graph has too few words of its own.
        outside = np.delete(np.arange(len(start)), graph.rows)[: max(_NEGATIVES - graph.size, 0)]
        self.bystanders = torch.as_tensor(start[outside], device=self.device)
        self.inputs = Table(self.start.clone())
        types = 1 if settings.shared_weights else len(EDGE_TYPES)
        self.layer = GatedLayer(start.shape[1], types, gates=settings.gates).to(self.device)
        if settings.loss == "attract" and settings.self_loop and not settings.shared_weights:
            self.layer.weight.data[EDGE_TYPES.index("antonym")] = 0
        # torch's own optimisers import its compiler, which takes longer than a small graph's training.
        self.tables = {weights: Table(weights.data) for weights in self.layer.parameters()}
        tables = [self.inputs, *self.tables.values()]
        self.state = TorchState(None, *(tensor for table in tables for tensor in table.tensors()))

    def _outputs(self, batch: _Batch) -> Tensor:
        """The layer's unit outputs. A composed term, or a node that no edge reaches, keeps its start."""
        sources, targets, types, weights = batch.edges
        rows, slots = self.inputs.take(sources)
        types = torch.zeros_like(types) if self.settings.shared_weights else types
        hidden = self.layer(rows, torch.stack([slots, targets]), types, weights, len(batch.nodes))
        is_reached = (torch.bincount(targets, minlength=len(batch.nodes)) > 0) & (
            batch.nodes < self.graph.keys
        )
        return functional.normalize(torch.where(is_reached[:, None], hidden, self.start[batch.nodes]))

    def _sample(self, words: Array) -> _Batch:
        if self.settings.loss == "predict":
            negatives = self.random.integers(self.graph.size, size=_NEGATIVES)
            return _Batch(words, self.graph.edges(words), negatives=negatives)
        partners, certainty = self.graph.partners(words, self.random)
        antonyms = self.graph.antonyms
        opposed = antonyms[:, self.random.permutation(antonyms.shape[1])[: len(words) // 4 + 1]]
        nodes = np.concatenate([words, partners, *opposed])
        return _Batch(nodes, self.graph.edges(nodes), certainty=certainty)

    def _predict_loss(self, batch: _Batch) -> Tensor:
        """The paper's: each output picks its own word's frozen vector among sampled others."""
        words, others = batch.nodes, batch.negatives
        is_same = words[:, None] == others
        return _contrast(self._outputs(batch), self.start[words], self.start[others], is_same).mean()

    def _attract_loss(self, batch: _Batch) -> Tensor:
        count = len(batch.certainty)
        sizes = [count, count, *[len(batch.nodes) // 2 - count] * 2]
        own, close, first, second = self._outputs(batch).split(sizes)
        words, partners, _, _ = batch.nodes.split(sizes)
        others = partners[:_NEGATIVES]
        is_related = (words[:, None] == others) | (partners[:, None] == others)
        negatives = torch.cat([close[:_NEGATIVES], self.bystanders])
        is_related = functional.pad(is_related, (0, len(self.bystanders)))
        attraction = (batch.certainty * _contrast(own, close, negatives, is_related)).sum()
        repulsion = (first * second).sum(1).relu().sum()
        drift = (1 - (own * self.start[words]).sum(1)).sum()
        total: Tensor = attraction + self.settings.anchor * (_REPULSION * repulsion + drift)
        return total / count

    def _batches(self) -> Iterator[Array]:
        size = self.graph.size
        passes = -(-_FEWEST_STEPS // -(-size // _BATCH))
        for _ in range(passes):
            yield from np.array_split(self.random.permutation(size), -(-size // _BATCH))

    def epoch(self, epoch: int) -> float:
        """The mean loss of a word."""
        settings, batches, losses = self.settings, list(self._batches()), []
        for step, batch in enumerate(prefetched(self._sample, batches, self.device)):
            decay = 1 - (epoch + step / len(batches)) / settings.epochs
            self.layer.zero_grad()
            loss = self._attract_loss(batch) if settings.loss == "attract" else self._predict_loss(batch)
            loss.backward()
            for weights, table in self.tables.items():
                table.apply(torch.arange(len(weights), device=self.device), weights, decay * _LAYER_RATE)
            self.inputs.update(decay * settings.learning_rate)
            losses.append(loss.item())
            check_loss(losses[-1], "SemGCN")
        return float(np.mean(losses))

    @torch.no_grad()
    def refined(self) -> Array:
        parts = np.array_split(np.arange(self.graph.size), self.graph.size // (4 * _BATCH) + 1)
        batches = prefetched(lambda nodes: _Batch(nodes, self.graph.edges(nodes)), parts, self.device)
        return torch.cat([self._outputs(batch) for batch in batches]).cpu().numpy()


def _contrast(queries: Tensor, positives: Tensor, negatives: Tensor, is_excluded: Tensor) -> Tensor:
    """The sampled softmax loss of each query's positive, over cosines."""
    true_scores = (queries * positives).sum(1, keepdim=True)
    scores = torch.cat([true_scores, (queries @ negatives.T).masked_fill(is_excluded, -torch.inf)], 1)
    return -(scores / _TEMPERATURE).log_softmax(1)[:, 0]
