"""Making one node of several words of a dependency tree."""

from typing import TypeAlias

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.corpus.phrases.joining import Phrases, next_token

Columns: TypeAlias = tuple[Array, Array, Array]  # each word's row, head and label


@inlined
def _depth(heads: Array, word: int) -> int:
    depth = 0
    while heads[word]:
        word, depth = word + heads[word], depth + 1
    return depth


@kernel
def merge_words(heads: Array, is_first: Array) -> tuple[Array, Array]:
    """A node is a word that `is_first` and those up to the next such. Gives its head word, and its head.

    The head word is the highest, or the last of those, so a tree stays a tree. The node takes its arc, and
    the dependents of all its words. Heads are distances, and 0 for a root.
    """
    nodes = np.cumsum(is_first) - 1
    tops = np.full(nodes[-1] + 1 if len(nodes) else 0, -1, np.int64)
    for word in range(len(heads)):
        node = nodes[word]
        leads_out = heads[word] == 0 or nodes[word + heads[word]] != node
        if leads_out and (tops[node] < 0 or _depth(heads, word) <= _depth(heads, tops[node])):
            tops[node] = word
    merged = np.empty(len(tops), np.int32)
    for node, top in enumerate(tops):
        merged[node] = nodes[top + heads[top]] - node
    return tops, merged


@kernel
def join_trees(phrases: Phrases, columns: Columns, spans: Array, seed: int) -> tuple[Columns, Array]:
    """The trees of the spans with a node for each phrase that is joined, and the spans among those."""
    ids, heads, labels = columns
    size = (spans[:, 1] - spans[:, 0]).sum()
    sources, is_first = np.empty(size, np.int64), np.zeros(size, np.bool_)
    rows, places = np.empty(size, np.int32), np.empty_like(spans)
    word = node = 0
    for span in range(len(spans)):
        places[span, 0], start = node, spans[span, 0]
        while start < spans[span, 1]:
            rows[node], end = next_token(phrases, ids, start, spans[span, 1], seed)
            is_first[word] = True
            for position in range(start, end):
                sources[word + position - start] = position
            start, word, node = end, word + end - start, node + 1
        places[span, 1] = node
    tops, merged = merge_words(heads[sources], is_first)
    return (rows[:node], merged, labels[sources[tops]]), places
