"""SemGCN's steps with their gradients written out, which spares a build the time and memory of torch.

A node's sources of each edge type are summed first, with a last column for the bias, and multiplied once.
"""

import numpy as np

from embedtool.compute.arrays import Array, row_norms
from embedtool.compute.jit import kernel
from embedtool.compute.simd import AHEAD, fetch
from embedtool.graphs.semgcn.batches import (
    LAYER_RATE,
    NEGATIVES,
    REPULSION,
    TEMPERATURE,
    Batch,
    Weights,
)
from embedtool.runs.checkpoint import ArrayState
from embedtool.settings.stages import SemGCNSettings


class CpuEngine:
    def __init__(self, start: Array, bystanders: Array, first: Weights, settings: SemGCNSettings) -> None:
        self._start, self._bystanders, self._settings = start, bystanders, settings
        weights = np.hstack([first.layer["weight"], first.layer["bias"][:, None]])
        gates = np.column_stack([first.layer["gate_weight"], first.layer["gate_bias"]])
        values = first.inputs, weights.reshape(-1, start.shape[1]), gates
        # Each is a stack of its values and Adam's two moments.
        self._inputs, self._weights, self._gates = (
            np.pad([each], ((0, 2), (0, 0), (0, 0))) for each in values
        )
        self._steps = np.zeros(1, np.int64)
        self.state = ArrayState(
            inputs=self._inputs, weights=self._weights, gates=self._gates, steps=self._steps
        )

    def _forward(self, batch: Batch) -> tuple[Array, Array, Array, Array]:
        """The unit outputs, their former lengths, the nodes' sums and the edges' gates."""
        sums = np.zeros((len(batch.nodes), *self._gates.shape[1:]), np.float32)
        gates = _gather(self._inputs[0], self._gates[0], self._settings.gates, *batch.edges, sums)
        hidden = sums.reshape(len(sums), -1) @ self._weights[0]
        hidden[~batch.is_reached] = self._start[batch.nodes[~batch.is_reached]]
        lengths = row_norms(hidden).clip(1e-12)[:, None]
        return hidden / lengths, lengths, sums, gates

    def _predict_loss(self, batch: Batch, units: Array) -> tuple[float, Array]:
        """Summed over the words, with its gradient."""
        words, others, shares = batch.nodes, batch.negatives, np.ones(len(units), np.float32)
        return _contrast(units, self._start[words], self._start[others], words[:, None] == others, shares)[:2]

    def _attract_loss(self, batch: Batch, units: Array) -> tuple[float, Array]:
        count, anchor = len(batch.certainty), self._settings.anchor
        bounds = [count, 2 * count, len(units) // 2 + count]
        (own, close, first, second), (words, partners, _, _) = (
            np.split(x, bounds) for x in (units, batch.nodes)
        )
        others, start = partners[:NEGATIVES], self._start[words]
        is_related = (words[:, None] == others) | (partners[:, None] == others)
        negatives = np.concatenate([close[:NEGATIVES], self._bystanders])
        loss, of_own, of_close, of_negatives = _contrast(own, close, negatives, is_related, batch.certainty)
        of_close[:NEGATIVES] += of_negatives[: len(others)]
        cosines = (first * second).sum(axis=1, keepdims=True)
        pushes = np.float32(anchor * REPULSION) * (cosines > 0)
        loss += float((pushes * cosines).sum() + anchor * (1 - (own * start).sum(axis=1)).sum())
        return loss, np.concatenate([of_own - anchor * start, of_close, pushes * second, pushes * first])

    @np.errstate(all="ignore")  # a loss that is not finite has its own message
    def step(self, batch: Batch, decay: float) -> float:
        (units, lengths, sums, gates), is_attract = self._forward(batch), self._settings.loss == "attract"
        loss, errors = (self._attract_loss if is_attract else self._predict_loss)(batch, units)
        count = len(batch.certainty if is_attract else units)
        errors -= units * np.einsum("ij,ij->i", errors, units)[:, None]
        errors *= batch.is_reached[:, None] / (count * lengths)
        of_weights = sums.reshape(len(sums), -1).T @ errors
        of_sums = (errors @ self._weights[0].T).reshape(sums.shape)
        is_source = np.bincount(batch.edges[0]) > 0
        rows, slots = np.flatnonzero(is_source), (np.cumsum(is_source) - 1)[batch.edges[0]]
        of_inputs, of_gates = np.zeros((len(rows), units.shape[1]), np.float32), np.zeros_like(self._gates[0])
        _scatter(self._inputs[0], self._gates[0], gates, *batch.edges, of_sums, slots, of_inputs, of_gates)
        self._steps += 1
        rate = decay * float(np.sqrt(1 - 0.999 ** self._steps[0]) / (1 - 0.9 ** self._steps[0]))
        _adam(self._inputs, rows, of_inputs, rate * self._settings.learning_rate)
        for table, gradient in ((self._weights, of_weights), (self._gates, of_gates)):
            _adam(table, np.arange(len(gradient)), gradient, rate * LAYER_RATE)
        return loss / count

    def outputs(self, batch: Batch) -> Array:
        return self._forward(batch)[0]

    def weights(self) -> Weights:
        gates = self._gates[0]
        weights = self._weights[0].reshape(*gates.shape, -1)
        parts = weights[:, :-1], weights[:, -1], gates[:, :-1], gates[:, -1]
        names = "weight", "bias", "gate_weight", "gate_bias"
        return Weights(self._inputs[0], dict(zip(names, parts, strict=True)))


def _contrast(
    queries: Array, positives: Array, negatives: Array, is_excluded: Array, shares: Array
) -> tuple[float, Array, Array, Array]:
    """The sampled softmax loss over cosines, weighted by `shares`, and its gradient for each set of rows."""
    scale = np.float32(1 / TEMPERATURE)
    true_scores, chances = (
        scale * np.einsum("ij,ij->i", queries, positives),
        np.exp(scale * queries @ negatives.T),
    )
    chances[:, : is_excluded.shape[1]] *= ~is_excluded
    totals = (rivals := chances.sum(axis=1)) + np.exp(true_scores)
    chances *= (scale * shares / totals)[:, None]
    misses = (-scale * shares * rivals / totals)[:, None]
    loss = float(shares @ (np.log(totals) - true_scores))
    return loss, misses * positives + chances @ negatives, misses * queries, chances.T @ queries


@kernel
def _gather(
    inputs: Array,
    gating: Array,
    is_gated: bool,
    sources: Array,
    targets: Array,
    types: Array,
    weights: Array,
    sums: Array,
) -> Array:
    """Add to `sums`, and return each edge's gate."""
    gates, dim = np.empty(len(sources), np.float32), inputs.shape[1]
    for edge in range(len(sources)):
        fetch(inputs, sources, edge + AHEAD)
        row, gate, total = inputs[sources[edge]], gating[types[edge]], sums[targets[edge], types[edge]]
        score = gate[dim]
        for column in range(dim):
            score += gate[column] * row[column]
        gates[edge] = 1 / (1 + np.exp(-score)) if is_gated else 1
        share = weights[edge] * gates[edge]
        for column in range(dim):
            total[column] += share * row[column]
        total[dim] += share
    return gates


@kernel
def _scatter(
    inputs: Array,
    gating: Array,
    gates: Array,
    sources: Array,
    targets: Array,
    types: Array,
    weights: Array,
    of_sums: Array,
    slots: Array,
    of_inputs: Array,
    of_gating: Array,
) -> None:
    """Add to the gradients of `_gather`'s inputs, at each edge's slot, and of its gating."""
    dim = inputs.shape[1]
    for edge in range(len(sources)):
        fetch(inputs, sources, edge + AHEAD)
        fetch(of_inputs, slots, edge + AHEAD)
        row, gate, error = inputs[sources[edge]], gating[types[edge]], of_sums[targets[edge], types[edge]]
        of_row, of_gate, of_score = of_inputs[slots[edge]], of_gating[types[edge]], error[dim]
        for column in range(dim):
            of_score += error[column] * row[column]
        share = weights[edge] * gates[edge]
        of_score *= share * (np.float32(1) - gates[edge])
        for column in range(dim):
            of_row[column] += share * error[column] + of_score * gate[column]
        for column in range(dim):
            of_gate[column] += of_score * row[column]
        of_gate[dim] += of_score


@kernel
def _adam(table: Array, rows: Array, gradient: Array, rate: float) -> None:
    for slot in range(len(rows)):
        values, means, squares = table[0, rows[slot]], table[1, rows[slot]], table[2, rows[slot]]
        for column in range(len(values)):
            error = gradient[slot, column]
            mean = np.float32(0.9) * means[column] + np.float32(0.1) * error
            square = np.float32(0.999) * squares[column] + np.float32(0.001) * error * error
            means[column], squares[column] = mean, square
            values[column] -= np.float32(rate) * mean / (np.sqrt(square) + np.float32(1e-8))
