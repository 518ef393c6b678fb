"""Turning runs of sentences into graphs that both engines train on."""

from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.compute.sampling import NegativeSource, keep_thresholds, random_bits
from embedtool.compute.workers import thread_count, thread_number
from embedtool.corpus.phrases.trees import join_trees
from embedtool.graphs.syngcn.parses import Parses
from embedtool.settings.stages import SynGCNSettings

_RARE_ARCS = 200  # labels with fewer arcs share one set of weights
_WINDOW_TRIES = 4  # most tokens are subsampled away, and a window edge needs one that is not


class Batch(NamedTuple):
    """The nodes to predict come first. Edges are sorted by type, and none is a self-loop."""

    words: Array  # a node's row in the vocabulary
    predicted: int
    sources: Array
    targets: Array
    types: Array
    negatives: Array  # a row for each `group` nodes to predict
    group: int


class Batcher:
    def __init__(self, parses: Parses, settings: SynGCNSettings) -> None:
        self.parses, self.settings, counts = parses, settings, parses.vocabulary.counts
        self.keep = keep_thresholds(counts, settings.sample)
        predicted = counts * (self.keep / 2**32)  # a word that is seldom predicted is too easy a negative
        self.negatives = NegativeSource(predicted, thread_count(settings.threads) if settings.is_fused else 1)
        self.label_types, self.type_names = _edge_types(parses, settings.shared_weights)
        # A window edge closes a cycle, along which a second layer would carry a word back to itself.
        self.reach = settings.reach if settings.layers == 1 else 0
        if self.reach and not settings.shared_weights:
            self.type_names.append(("(window)", "both ways"))

    def batch(self, spans: Array, seed: int) -> Batch:
        parses, settings = self.parses, self.settings
        columns = parses.ids, parses.heads, parses.labels
        if parses.phrases:
            columns, spans = join_trees(parses.phrases, columns, spans, seed + 3)
        words, heads, labels, chosen = _read_spans(*columns, spans, self.keep, seed)
        partners = _window_partners(spans, chosen, self.reach, seed + 2)
        window_type = len(self.type_names) - 1
        graph = _connect(
            words, heads, labels, chosen, partners, self.label_types, window_type, settings.layers > 1
        )
        groups = -(-graph[1] // settings.negative_group)
        negatives = self.negatives.draw(groups * settings.negative, seed + 1, thread_number())
        return Batch(*graph, negatives.reshape(groups, settings.negative), settings.negative_group)


def _edge_types(parses: Parses, shared: bool) -> tuple[Array, list[tuple[str, str]]]:
    """Each label's two types (towards the head, from the head), and each type's label and direction."""
    if shared:
        return np.zeros((len(parses.label_names), 2), np.int32), [("all", "both ways")]
    # In a small treebank every label is rare, so the bar drops with its size.
    common = parses.label_counts >= min(_RARE_ARCS, 0.01 * parses.label_counts.sum())
    names = [name for name, keep in zip(parses.label_names, common, strict=True) if keep] + ["(rare)"]
    numbers = np.where(common, np.cumsum(common) - 1, len(names) - 1)
    types = np.column_stack([2 * numbers, 2 * numbers + 1]).astype(np.int32)
    return types, [(name, direction) for name in names for direction in ("to head", "from head")]


@kernel
def _read_spans(
    rows: Array, all_heads: Array, all_labels: Array, spans: Array, keep: Array, seed: int
) -> tuple[Array, Array, Array, Array]:
    """Each token's row, head (-1 unless both have a row) and label, and whether to predict it."""
    size = (spans[:, 1] - spans[:, 0]).sum()
    words, heads, labels = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    kept, connected = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    token = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1]):
            word, distance = rows[position], all_heads[position]
            words[token], heads[token], labels[token] = word, -1, all_labels[position]
            if word >= 0:
                kept[token] = random_bits(seed, position)[1] < keep[word]
                if distance != 0 and rows[position + distance] >= 0:
                    heads[token] = token + distance
                    connected[token] = connected[token + distance] = True
            token += 1
    return words, heads, labels, kept & connected


@kernel
def _window_partners(spans: Array, chosen: Array, reach: int, seed: int) -> Array:
    """For each chosen token, another at most `reach` away in its span, drawn at random, or -1."""
    partners = np.full(len(chosen), -1, np.int32)
    end = 0
    for span in range(len(spans) if reach else 0):
        start, end = end, end + spans[span, 1] - spans[span, 0]
        for token in range(start, end):
            for attempt in range(_WINDOW_TRIES if chosen[token] else 0):
                distance, side = random_bits(seed, token * _WINDOW_TRIES + attempt)
                other = token + (1 + distance % reach) * (1 if side & 1 else -1)
                if start <= other < end and chosen[other]:
                    partners[token] = other
                    break
    return partners


@kernel
def _connect(
    words: Array,
    heads: Array,
    labels: Array,
    chosen: Array,
    partners: Array,
    label_types: Array,
    window_type: int,
    every_edge: bool,
) -> tuple[Array, int, Array, Array, Array]:
    """One layer needs only the edges into the chosen tokens; more need all. `window_type` is the last."""
    nodes, rows = np.empty(len(words), np.int32), np.empty(len(words) + 1, np.int32)
    predicted = 0
    for token in range(len(words)):
        nodes[token], rows[predicted] = predicted, words[token]
        predicted += chosen[token]
    size = predicted
    for token in range(len(words)):
        nodes[token], rows[size] = nodes[token] if chosen[token] else size, words[token]
        size += (words[token] >= 0) & (not chosen[token])
    edges = np.empty((3 * len(words) + 1, 3), np.int32)
    count = 0
    for token in range(len(words)):
        head = heads[token]
        if head >= 0:
            edges[count, 0], edges[count, 1] = nodes[token], nodes[head]
            edges[count, 2] = label_types[labels[token], 0]
            count += every_edge | chosen[head]
            edges[count, 0], edges[count, 1] = nodes[head], nodes[token]
            edges[count, 2] = label_types[labels[token], 1]
            count += every_edge | chosen[token]
        if partners[token] >= 0:
            edges[count, 0], edges[count, 1] = nodes[partners[token]], nodes[token]
            edges[count, 2] = window_type
            count += 1
    sizes, by_type = np.zeros(window_type + 1, np.int32), np.empty((3, count), np.int32)
    for edge in range(count):
        sizes[edges[edge, 2]] += 1
    ends = np.cumsum(sizes)
    for edge in range(count - 1, -1, -1):
        ends[edges[edge, 2]] -= 1
        for column in range(3):
            by_type[column, ends[edges[edge, 2]]] = edges[edge, column]
    return rows[:size], predicted, by_type[0], by_type[1], by_type[2]
