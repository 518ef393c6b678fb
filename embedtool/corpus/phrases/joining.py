"""Joining phrases in an encoded corpus, afresh whenever a stretch of it is trained on.

Each occurrence is joined only by chance. So the words of a phrase, and the shorter phrases within it or
across its ends, are trained on its contexts too.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.sampling import random_bits
from embedtool.corpus.blocks import DROPPED

JOINED_SHARE = 2 / 3
_THRESHOLD = int(JOINED_SHARE * 2**32)


class Phrases(NamedTuple):
    """A trie. Its first nodes are the words themselves, and a node's edges are sorted by their word."""

    offsets: Array  # of each node's edges
    words: Array  # of each edge
    children: Array
    rows: Array  # of the phrase that ends at each node, or -1


def make_phrases(rows: Mapping[tuple[int, ...], int], size: int) -> Phrases:
    """`rows` gives the vocabulary's row for each sequence of two or more of its `size` words."""
    edges: dict[tuple[int, int], int] = {}
    ends = []
    for node, *rest in rows:
        for word in rest:
            node = edges.setdefault((node, word), size + len(edges))
        ends.append(node)
    parents, words = np.array(list(edges), np.int32).reshape(-1, 2).T
    order, phrases = np.lexsort((words, parents)), np.full(size + len(edges), -1, np.int32)
    phrases[ends] = list(rows.values())
    offsets = np.searchsorted(parents[order], np.arange(len(phrases) + 1))
    return Phrases(offsets.astype(np.int32), words[order], (size + order).astype(np.int32), phrases)


@inlined
def _child(phrases: Phrases, node: int, word: int) -> int:
    low, end = phrases.offsets[node], phrases.offsets[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if phrases.words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return int(phrases.children[low]) if low < end and phrases.words[low] == word else -1


@inlined
def next_token(phrases: Phrases, ids: Array, start: int, end: int, seed: int) -> tuple[int, int]:
    """The row and the end of the longest phrase at `start` that chance allows, or else of the word there."""
    row = node = ids[start]
    position = after = start + 1
    while node >= 0 and position < end:
        node, position = _child(phrases, node, ids[position]), position + 1
        if node >= 0 and phrases.rows[node] >= 0 and random_bits(seed + node, start)[0] < _THRESHOLD:
            row, after = phrases.rows[node], position
    return row, after


@inlined
def longest_token(phrases: Phrases, ids: Array, start: int, size: int) -> tuple[int, int]:
    """The same with no chance in it. An id from `size` on starts no phrase."""
    row = node = ids[start]
    position = after = start + 1
    while node >= 0 and position < len(ids) and ids[start] < size:
        node, position = _child(phrases, node, ids[position]), position + 1
        if node >= 0 and phrases.rows[node] >= 0:
            row, after = phrases.rows[node], position
    return row, after


@kernel
def join_spans(phrases: Phrases, ids: Array, spans: Array, seed: int) -> tuple[Array, Array]:
    """The ids of the spans with phrases joined and without DROPPED, and the spans among those."""
    joined, places = np.empty((spans[:, 1] - spans[:, 0]).sum(), np.int32), np.empty_like(spans)
    count = 0
    for span in range(len(spans)):
        places[span, 0], position = count, spans[span, 0]
        while position < spans[span, 1]:
            row, position = next_token(phrases, ids, position, spans[span, 1], seed)
            joined[count] = row
            count += row != DROPPED
        places[span, 1] = count
    return joined[:count], places


@kernel
def count_phrases(phrases: Phrases, ids: Array, spans: Array, first: int, last: int, counts: Array) -> None:
    """Count the phrases within the spans, inside others too, that start from `first` and before `last`."""
    for span in range(len(spans)):
        for start in range(max(spans[span, 0], first), min(spans[span, 1], last)):
            node, position = ids[start], start + 1
            while node >= 0 and position < spans[span, 1]:
                node, position = _child(phrases, node, ids[position]), position + 1
                if node >= 0 and phrases.rows[node] >= 0:
                    counts[phrases.rows[node]] += 1
