"""SemGCN's layer and its two losses in torch: for a GPU, and as the reference of the CPU's engine."""

import torch
from torch import Tensor
from torch.nn import functional

from embedtool.compute.arrays import Array
from embedtool.graphs.layer import GatedLayer
from embedtool.graphs.semgcn.batches import (
    LAYER_RATE,
    NEGATIVES,
    REPULSION,
    TEMPERATURE,
    Batch,
    Weights,
)
from embedtool.neural.devices import moved, torch_device
from embedtool.neural.sparse_rows import Table
from embedtool.neural.state import TorchState
from embedtool.settings.stages import SemGCNSettings


class TorchEngine:
    def __init__(self, start: Array, bystanders: Array, first: Weights, settings: SemGCNSettings) -> None:
        self._settings, self._device = settings, torch_device(settings.device)
        given = start, bystanders, first.inputs
        self._start, self._bystanders, self._trained = (torch.tensor(x, device=self._device) for x in given)
        self._inputs, types = Table(self._trained), len(first.layer["weight"])
        self._layer = GatedLayer(start.shape[1], types, gates=settings.gates).to(self._device)
        for name, weights in self._layer.named_parameters():
            weights.data.copy_(torch.tensor(first.layer[name]))
        # `Table` has the Adam of the CPU's engine. torch's adds its epsilon elsewhere.
        self._tables = {weights: Table(weights.data) for weights in self._layer.parameters()}
        tables = [self._inputs, *self._tables.values()]
        self.state = TorchState(None, *(tensor for table in tables for tensor in table.tensors()))

    def _outputs(self, batch: Batch) -> Tensor:
        sources, targets, types, weights = batch.edges
        rows, slots = self._inputs.take(sources)
        hidden = self._layer(rows, torch.stack([slots, targets]), types, weights, len(batch.nodes))
        return functional.normalize(torch.where(batch.is_reached[:, None], hidden, self._start[batch.nodes]))

    def _predict_loss(self, batch: Batch) -> Tensor:
        """The paper's: each output picks its own word's frozen vector among sampled others."""
        words, others = batch.nodes, batch.negatives
        is_same = words[:, None] == others
        return _contrast(self._outputs(batch), self._start[words], self._start[others], is_same).mean()

    def _attract_loss(self, batch: Batch) -> Tensor:
        count = len(batch.certainty)
        sizes = [count, count, *[len(batch.nodes) // 2 - count] * 2]
        own, close, first, second = self._outputs(batch).split(sizes)
        words, partners, _, _ = batch.nodes.split(sizes)
        others = partners[:NEGATIVES]
        is_related = (words[:, None] == others) | (partners[:, None] == others)
        negatives = torch.cat([close[:NEGATIVES], self._bystanders])
        is_related = functional.pad(is_related, (0, len(self._bystanders)))
        attraction = (batch.certainty * _contrast(own, close, negatives, is_related)).sum()
        repulsion = (first * second).sum(1).relu().sum()
        drift = (1 - (own * self._start[words]).sum(1)).sum()
        total: Tensor = attraction + self._settings.anchor * (REPULSION * repulsion + drift)
        return total / count

    def step(self, batch: Batch, decay: float) -> float:
        batch = moved(batch, self._device)
        self._layer.zero_grad()
        loss = self._attract_loss(batch) if self._settings.loss == "attract" else self._predict_loss(batch)
        loss.backward()
        for weights, table in self._tables.items():
            table.apply(torch.arange(len(weights), device=self._device), weights, decay * LAYER_RATE)
        self._inputs.update(decay * self._settings.learning_rate)
        return loss.item()

    def outputs(self, batch: Batch) -> Array:
        return self._outputs(moved(batch, self._device)).detach().cpu().numpy()

    def weights(self) -> Weights:
        layer = {name: value.cpu().numpy() for name, value in self._layer.state_dict().items()}
        return Weights(self._trained.cpu().numpy(), layer)


def _contrast(queries: Tensor, positives: Tensor, negatives: Tensor, is_excluded: Tensor) -> Tensor:
    """The sampled softmax loss of each query's positive, over cosines."""
    true_scores = (queries * positives).sum(1, keepdim=True)
    scores = torch.cat([true_scores, (queries @ negatives.T).masked_fill(is_excluded, -torch.inf)], 1)
    return -(scores / TEMPERATURE).log_softmax(1)[:, 0]
