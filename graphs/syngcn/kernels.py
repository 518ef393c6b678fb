"""The forward and backward passes of one-layer SynGCN, fused around BLAS matrix products.

Rows are padded with zeros to a common width. `layer[t]` holds edge type t's parameters: the rows of
W, then b, then u, then a row that starts with c. Work goes in tiles that stay in the core's cache.
"""

import numpy as np

from embedtool.arrays import Array
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.rows import add, assign, clear, dot, fetch
from embedtool.jit import inlined, kernel
from embedtool.simd import LANES, exp_nonpositive, largest, load, maximum, store, total, zeros

TILE = 96
EXTRA_ROWS = 3
_AHEAD = 6  # how many rows ahead to prefetch
_IMPOSSIBLE = -1e30


@inlined
def _tile_end(types: Array, start: int) -> int:
    end = start + 1
    while end < min(start + TILE, len(types)) and types[end] == types[start]:
        end += 1
    return end


@kernel
def number_rows(words: Array, slot_of: Array) -> tuple[Array, Array]:
    """The distinct words, and each word's place among them. `slot_of` is all -1 before and after."""
    distinct, slots = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    count = 0
    for position in range(len(words)):
        word = words[position]
        if slot_of[word] < 0:
            slot_of[word], distinct[count] = count, word
            count += 1
        slots[position] = slot_of[word]
    slot_of[distinct[:count]] = -1
    return distinct[:count], slots


@kernel
def forward(inputs: Array, layer: Array, batch: Batch, gated: bool, hidden: Array, tiles: Array) -> Array:
    """Fill `hidden` with the layer's output before the activation, and return each edge's gate."""
    width, words = inputs.shape[1], batch.words[batch.sources]
    gates = np.ones(len(words), np.float32)
    for node in range(batch.predicted):
        clear(hidden, node)
    start = 0
    while start < len(words):
        end = _tile_end(batch.types, start)
        weights, x, messages = layer[batch.types[start]], tiles[0, : end - start], tiles[1, : end - start]
        for edge in range(start, end):
            fetch(inputs, words[min(edge + _AHEAD, len(words) - 1)])
            assign(x, edge - start, 1, inputs, words[edge])
            if gated:
                gates[edge] = 1 / (1 + np.exp(-dot(inputs, words[edge], weights, width + 1) - weights[width + 2, 0]))
        np.dot(x, weights[:width], messages)
        for edge in range(start, end):
            fetch(hidden, batch.targets[min(edge + _AHEAD, len(words) - 1)])
            add(messages, edge - start, 1, weights, width)
            add(hidden, batch.targets[edge], gates[edge], messages, edge - start)
        start = end
    return gates


@inlined
def _softmax_row(scores: Array, row: int, true_score: float) -> tuple[float, float]:
    """Turn the negatives' scores into probabilities. Returns the loss and the true word's probability."""
    first, last = row * scores.shape[1], (row + 1) * scores.shape[1]
    highest = zeros() + true_score
    for position in range(first, last, LANES):
        highest = maximum(load(scores, position), highest)
    top, powers = largest(highest), zeros()
    for position in range(first, last, LANES):
        power = exp_nonpositive(load(scores, position) - top)
        store(scores, position, power)
        powers += power
    true_power = np.exp(max(true_score - top, np.float32(-30)))
    normaliser = total(powers) + true_power
    assign(scores, row, 1 / normaliser, scores, row)
    return np.log(normaliser) + top - true_score, true_power / normaliser


@kernel
def sampled_softmax(
    outputs: Array, batch: Batch, slots: Array, hidden: Array, output_gradient: Array, scratch: tuple[Array, ...]
) -> float:
    """Return the summed loss, replace `hidden` by its gradient, and add to `output_gradient`.

    `slots` gives the gradient's row for each predicted word and then for each negative.
    """
    all_scores, negative_rows, negative_gradient, all_changes = scratch
    count, loss = batch.negatives.shape[1], 0.0
    true_errors = np.empty(batch.group, np.float32)
    for group in range(len(batch.negatives)):
        start, end = group * batch.group, min((group + 1) * batch.group, batch.predicted)
        negatives, h = batch.negatives[group], hidden[start:end]
        scores, changes = all_scores[: len(h)], all_changes[: len(h)]
        for k in range(count):
            fetch(outputs, negatives[min(k + _AHEAD, count - 1)])
            assign(negative_rows, k, 1, outputs, negatives[k])
        np.dot(h, negative_rows.T, scores)
        for row in range(len(h)):
            word, ahead = batch.words[start + row], min(start + row + _AHEAD, batch.predicted - 1)
            fetch(outputs, batch.words[ahead])
            fetch(output_gradient, slots[ahead])
            for k in range(count):
                scores[row, k] = _IMPOSSIBLE if negatives[k] == word else scores[row, k]
            for k in range(count, scores.shape[1]):
                scores[row, k] = _IMPOSSIBLE
            more, probability = _softmax_row(scores, row, dot(h, row, outputs, word))
            loss += more
            true_errors[row] = probability - 1
            add(output_gradient, slots[start + row], true_errors[row], h, row)
        np.dot(scores.T, h, negative_gradient)
        for k in range(count):
            add(output_gradient, slots[batch.predicted + group * count + k], 1, negative_gradient, k)
        np.dot(scores, negative_rows, changes)
        for row in range(len(h)):
            assign(h, row, true_errors[row], outputs, batch.words[start + row])
            add(h, row, 1, changes, row)
    return loss


@kernel
def backward(
    inputs: Array,
    layer: Array,
    batch: Batch,
    gates: Array,
    hidden_gradient: Array,
    slots: Array,
    input_gradient: Array,
    layer_gradient: Array,
    tiles: Array,
    product: Array,
) -> None:
    """Add to `input_gradient`, at each edge's slot, and set `layer_gradient` for the types present."""
    width, words = inputs.shape[1], batch.words[batch.sources]
    start = 0
    while start < len(words):
        end, kind = _tile_end(batch.types, start), batch.types[start]
        weights, gradient = layer[kind], layer_gradient[kind]
        x, incoming, pulled = tiles[0, : end - start], tiles[1, : end - start], tiles[2, : end - start]
        is_first = start == 0 or batch.types[start - 1] != kind
        if is_first:
            gradient[width:] = 0
        for edge in range(start, end):
            ahead = min(edge + _AHEAD, len(words) - 1)
            fetch(inputs, words[ahead])
            fetch(hidden_gradient, batch.targets[ahead])
            assign(x, edge - start, 1, inputs, words[edge])
            assign(incoming, edge - start, gates[edge], hidden_gradient, batch.targets[edge])
        np.dot(incoming, weights[:width].T, pulled)
        np.dot(x.T, incoming, gradient[:width] if is_first else product)
        if not is_first:
            for row in range(width):
                add(gradient, row, 1, product, row)
        for edge in range(start, end):
            row = edge - start
            fetch(input_gradient, slots[min(edge + _AHEAD, len(words) - 1)])
            # Both products already hold the gate as a factor. Without gates, 1 - gate is 0.
            gate_error = (1 - gates[edge]) * (dot(pulled, row, x, row) + dot(incoming, row, weights, width))
            add(gradient, width, 1, incoming, row)
            add(gradient, width + 1, gate_error, x, row)
            gradient[width + 2, 0] += gate_error
            add(pulled, row, gate_error, weights, width + 1)
            add(input_gradient, slots[edge], 1, pulled, row)
        start = end


@kernel
def adagrad_rows(matrix: Array, squares: Array, rows: Array, gradient: Array, rate: float, dim: int) -> None:
    """Adagrad with one accumulator a row. It leaves `gradient` zero for the next batch."""
    for slot in range(len(rows)):
        fetch(matrix, rows[min(slot + _AHEAD, len(rows) - 1)])
        square = squares[rows[slot]] + dot(gradient, slot, gradient, slot) / np.float32(dim)
        squares[rows[slot]] = square
        add(matrix, rows[slot], -rate / np.sqrt(square), gradient, slot)
        clear(gradient, slot)


@kernel
def adam_types(layer: Array, moments: Array, steps: Array, gradient: Array, types: Array, rate: float) -> None:
    """Adam on the parameters of the edge types present."""
    for kind in np.flatnonzero(np.bincount(types)):
        steps[kind] += 1
        size = np.float32(rate * np.sqrt(1 - 0.999 ** steps[kind]) / (1 - 0.9 ** steps[kind]))
        values, g = layer[kind].ravel(), gradient[kind].ravel()
        means, squares = moments[0, kind].ravel(), moments[1, kind].ravel()
        for i in range(len(values)):
            mean = np.float32(0.9) * means[i] + np.float32(0.1) * g[i]
            square = np.float32(0.999) * squares[i] + np.float32(0.001) * g[i] * g[i]
            means[i], squares[i] = mean, square
            values[i] -= size * mean / np.sqrt(square + np.float32(1e-12))
