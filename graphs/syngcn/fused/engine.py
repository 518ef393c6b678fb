"""The fast CPU engine. Each thread trains on its own batches and shares the weights without locks."""

import threading
from dataclasses import dataclass

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.simd import LANES, WIDE, aligned_rows
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.fused import kernels
from embedtool.graphs.syngcn.fused.softmax import DRAWS, SCORED, Scratch, sampled_softmax
from embedtool.graphs.syngcn.fused.updates import adagrad_rows, adam
from embedtool.graphs.syngcn.weights import ADAGRAD_START, Shared, Weights
from embedtool.runs.checkpoint import ArrayState, State
from embedtool.settings.stages import SynGCNSettings

_FLOOR = 1 / 16  # of a negative's probability
_LAYER_EVERY = 3  # batches. A label's weights get far more examples than they need


@dataclass(frozen=True)
class Gradients:
    """Of the summed loss. The arrays belong to the calling thread, and its next batch reuses them."""

    loss: float
    messages: int
    input_rows: Array
    inputs: Array
    output_rows: Array
    outputs: Array
    layer: Array


class _Workspace(threading.local):
    def __init__(self, words: int, layer: Array, settings: SynGCNSettings) -> None:
        self.width = width = layer.shape[2]
        self.slot_of = np.full(words, -1, np.int32)
        self.layer_gradient = _aligned(*layer.shape)
        self.tiles, self.transposed = _aligned(3, kernels.TILE, width), _rows(width, width)
        # Rows of an odd number of cache lines spread a column over all of the cache's sets.
        columns = (-(-settings.negative // WIDE) | 1) * WIDE
        negatives = _aligned(2, settings.negative, width)
        draws = np.random.default_rng(settings.seed).random(DRAWS + columns, np.float32)
        scores, pulled = _rows(SCORED, columns), _rows(1, width)
        self.softmax = Scratch(scores, negatives[0], negatives[1], _rows(width, columns), pulled, draws)
        self._buffers: dict[str, Array] = {}

    def rows(self, name: str, count: int) -> Array:
        if name not in self._buffers or len(self._buffers[name]) < count:
            self._buffers[name] = _rows(2 * count, self.width)
        return self._buffers[name][:count]


def _rows(count: int, dim: int) -> Array:
    """Padded no more than the registers need, since the products' cost grows with the width squared."""
    return aligned_rows(count, dim, LANES)


def _aligned(count: int, rows: int, width: int) -> Array:
    return _rows(count * rows, width).reshape(count, rows, width)


def _padded(matrix: Array) -> Array:
    padded = _rows(*matrix.shape)
    padded[:, : matrix.shape[1]] = matrix
    return padded


def unpack_layer(layer: Array, dim: int) -> dict[str, Array]:
    """Views of the kernels' layout, under the names of `GatedLayer`'s parameters."""
    return {
        "layers.0.weight": layer[:, :dim, :dim],
        "layers.0.bias": layer[:, -3, :dim],
        "layers.0.gate_weight": layer[:, -2, :dim],
        "layers.0.gate_bias": layer[:, -1, 0],
    }


class FusedEngine:
    def __init__(self, start: Weights, types: int, settings: SynGCNSettings) -> None:
        self.settings = settings
        words, self.dim = start.inputs.shape
        self.inputs, self.outputs = _padded(start.inputs), _padded(start.outputs)
        width = self.inputs.shape[1]
        self.layer = _aligned(types, width + kernels.EXTRA_ROWS, width)
        self.layer[:, : self.dim, : self.dim] = np.eye(self.dim)
        for name, view in unpack_layer(self.layer, self.dim).items():
            view[...] = start.layers.get(name, view)
        self._squares = np.full((2, words), ADAGRAD_START, np.float32)
        self._moments, self._steps = np.zeros((2, *self.layer.shape), np.float32), np.zeros(types, np.int64)
        self._workspace, self._batches = _Workspace(words, self.layer, settings), np.zeros(1, np.int64)
        self.state: State = ArrayState(
            inputs=self.inputs,
            outputs=self.outputs,
            layer=self.layer,
            squares=self._squares,
            moments=self._moments,
            steps=self._steps,
            batches=self._batches,
        )

    def shared(self) -> list[Shared]:
        return [
            Shared(self.inputs, self._squares[0]),
            Shared(self.outputs, self._squares[1]),
            Shared(self.layer),
        ]

    def prepare(self, batch: Batch) -> Batch:
        return batch

    def gradients(self, batch: Batch, of_layer: bool = True) -> Gradients:
        space, activation = self._workspace, self.settings.activation
        hidden = space.rows("hidden", batch.predicted)
        sent = kernels.share_messages(batch, space.slot_of)
        gates = kernels.forward(
            self.inputs, self.dim, self.layer, sent, self.settings.gates, hidden, space.tiles
        )
        slope = None
        if activation == "relu":
            slope = np.maximum(hidden, 0, out=hidden) > 0
        elif activation == "tanh":
            slope = 1 - np.tanh(hidden, out=hidden) ** 2

        output_words = np.concatenate([batch.words[: batch.predicted], batch.negatives.ravel()])
        output_rows, slots = kernels.number_rows(output_words, space.slot_of)
        outputs = space.rows("outputs", len(output_rows))
        loss = sampled_softmax(self.outputs, self.dim, batch, slots, hidden, outputs, _FLOOR, space.softmax)
        if slope is not None:
            hidden *= slope

        input_rows, slots = kernels.number_rows(sent.words, space.slot_of)
        inputs, layer = space.rows("inputs", len(input_rows)), space.layer_gradient
        kernels.backward(
            self.inputs,
            self.dim,
            self.layer,
            sent,
            gates,
            hidden,
            slots,
            inputs,
            layer,
            of_layer,
            space.tiles,
            space.transposed,
        )
        return Gradients(loss, len(sent.words), input_rows, inputs, output_rows, outputs, layer)

    def step(self, batch: Batch, decay: float, freeze_inputs: bool) -> tuple[float, int]:
        of_layer = bool(self._batches[0] % _LAYER_EVERY == 0)
        self._batches += 1
        found, rate = self.gradients(batch, of_layer), decay * self.settings.learning_rate
        adagrad_rows(self.outputs, self._squares[1], found.output_rows, found.outputs, rate, self.dim)
        if freeze_inputs:
            found.inputs[:] = 0
        else:
            adagrad_rows(self.inputs, self._squares[0], found.input_rows, found.inputs, rate, self.dim)
        if of_layer:
            kinds, layer_rate = (
                np.flatnonzero(np.bincount(batch.types)),
                decay * self.settings.layer_learning_rate,
            )
            adam(self.layer, self._moments, self._steps, found.layer, kinds, layer_rate)
        return found.loss, found.messages

    def weights(self) -> Weights:
        return Weights(
            self.inputs[:, : self.dim], self.outputs[:, : self.dim], unpack_layer(self.layer, self.dim)
        )
