"""The forward and backward passes of one-layer SynGCN, fused around small matrix products.

Rows are padded with zeros to a common width. `layer[t]` holds edge type t's parameters: the rows of
W, then b, then u, then a row that starts with c. Work goes in tiles that stay in the core's cache.
"""

from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import AHEAD, fetch
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.fused.products import multiply, transpose
from embedtool.graphs.syngcn.fused.rows import add, assign, clear, dot

TILE = 192
EXTRA_ROWS = 3


class Messages(NamedTuple):
    """A message depends only on its word and edge type, so the edges that share both compute it once."""

    words: Array
    types: Array  # sorted
    firsts: Array  # message m goes to targets[firsts[m] : firsts[m + 1]]
    targets: Array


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
def share_messages(batch: Batch, slot_of: Array) -> Messages:
    edges = len(batch.types)
    words, types, message_of = np.empty(edges, np.int32), np.empty(edges, np.int32), np.empty(edges, np.int32)
    firsts, count = np.zeros(edges + 1, np.int32), 0
    for edge in range(edges):
        word = batch.words[batch.sources[edge]]
        if slot_of[word] < 0 or types[slot_of[word]] != batch.types[edge]:
            slot_of[word], words[count], types[count] = count, word, batch.types[edge]
            count += 1
        message_of[edge] = slot_of[word]
        firsts[slot_of[word]] += 1
    slot_of[words[:count]] = -1
    ends, targets = np.cumsum(firsts[: count + 1]), np.empty(edges, np.int32)
    for edge in range(edges):
        ends[message_of[edge]] -= 1
        targets[ends[message_of[edge]]] = batch.targets[edge]
    return Messages(words[:count], types[:count], ends, targets)


@kernel
def forward(
    inputs: Array, dim: int, layer: Array, sent: Messages, gated: bool, hidden: Array, tiles: Array
) -> Array:
    """Fill `hidden` with the layer's output before the activation, and return each message's gate."""
    width, words, targets = inputs.shape[1], sent.words, sent.targets
    gates = np.ones(len(words), np.float32)
    for node in range(len(hidden)):
        clear(hidden, node)
    start = 0
    while start < len(words):
        end = _tile_end(sent.types, start)
        weights, x, products = layer[sent.types[start]], tiles[0, : end - start], tiles[1, : end - start]
        for message in range(start, end):
            fetch(inputs, words, message + AHEAD)
            assign(x, message - start, 1, inputs, words[message])
            if gated:
                score = dot(inputs, words[message], weights, width + 1) + weights[width + 2, 0]
                gates[message] = 1 / (1 + np.exp(-score))
        multiply(x[:, :dim], weights, products, dim, False)
        for message in range(start, end):
            add(products, message - start, 1, weights, width)
            for edge in range(sent.firsts[message], sent.firsts[message + 1]):
                fetch(hidden, targets, edge + AHEAD)
                add(hidden, targets[edge], gates[message], products, message - start)
        start = end
    return gates


@kernel
def backward(
    inputs: Array,
    dim: int,
    layer: Array,
    sent: Messages,
    gates: Array,
    hidden_gradient: Array,
    slots: Array,
    input_gradient: Array,
    layer_gradient: Array,
    of_layer: bool,
    tiles: Array,
    transposed: Array,
) -> None:
    """Add to `input_gradient`, at each message's slot, and if `of_layer` set that of the types present."""
    width, words, targets = inputs.shape[1], sent.words, sent.targets
    start = 0
    while start < len(words):
        end, kind = _tile_end(sent.types, start), sent.types[start]
        weights, gradient = layer[kind], layer_gradient[kind]
        x, incoming, pulled = tiles[0, : end - start], tiles[1, : end - start], tiles[2, : end - start]
        for message in range(start, end):
            fetch(inputs, words, message + AHEAD)
            assign(x, message - start, 1, inputs, words[message])
            clear(incoming, message - start)
            for edge in range(sent.firsts[message], sent.firsts[message + 1]):
                fetch(hidden_gradient, targets, edge + AHEAD)
                add(incoming, message - start, gates[message], hidden_gradient, targets[edge])
        is_begun = start > 0 and sent.types[start - 1] == kind
        if not is_begun:
            transpose(weights[:dim, :dim], transposed)
            for row in range(width, width + EXTRA_ROWS):
                clear(gradient, row)
        multiply(incoming[:, :dim], transposed, pulled, dim, False)
        if of_layer:
            multiply(x[:, :dim].T, incoming, gradient, dim, is_begun)
        for message in range(start, end):
            row = message - start
            fetch(input_gradient, slots, message + AHEAD)
            # Both products already hold the gate as a factor. Without gates, 1 - gate is 0.
            gate_error = (1 - gates[message]) * (
                dot(pulled, row, x, row) + dot(incoming, row, weights, width)
            )
            if of_layer:
                add(gradient, width, 1, incoming, row)
                add(gradient, width + 1, gate_error, x, row)
                gradient[width + 2, 0] += gate_error
            add(pulled, row, gate_error, weights, width + 1)
            add(input_gradient, slots[message], 1, pulled, row)
        start = end
