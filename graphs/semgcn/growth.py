"""Going on from an earlier result, so that a run that grows trains only what is new in its graph."""

from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.graphs.semgcn.graph import WordGraph, sparse
from embedtool.vectors import Vectors


class Earlier(NamedTuple):
    """The arrays have an entry for each word of the graph's vocabulary."""

    layer: dict[str, Array]
    shifts: Array  # of the layer's inputs, from their start
    novelty: Array  # the share of its occurrences, or else of its edges, that the earlier training lacked


def kept_for_growth(layer: dict[str, Array], rows: Array, shifts: Array) -> dict[str, Array]:
    """The state that `earlier_training` reads. The first nodes are the words at those `rows`."""
    state = {f"layer.{name}": each for name, each in layer.items()}
    return state | {"nodes": rows.astype(np.int32), "shifts": shifts[: len(rows)].astype(np.float16)}


def earlier_training(last: Vectors, start: Vectors, graph: WordGraph) -> Earlier:
    rows, size = np.array([start.index.get(word, -1) for word in last.words]), graph.shape[0]
    nodes, edges, pairs = rows[last.state["nodes"]], rows[last.state["edges"]], graph.pairs()
    shifts, seen = np.zeros((size, start.dim), np.float32), np.zeros(len(start))
    shifts[nodes[nodes >= 0]] = last.state["shifts"][nodes >= 0]
    seen[rows[rows >= 0]] = last.counts_or_ranks[rows >= 0]
    old, new = (
        sparse(1, each.ravel(), each[::-1].ravel(), graph.shape)
        for each in (edges[:, (edges >= 0).all(axis=0)], pairs[:, (pairs < len(start)).all(axis=0)])
    )
    novelty = abs(new - old).sum(axis=1) / new.maximum(old).sum(axis=1).clip(1)
    unseen = 1 - seen / start.counts_or_ranks.clip(1e-9)
    novelty[: len(start)] = np.maximum(novelty[: len(start)], unseen * (start.counts_or_ranks > 0))
    layer = {name[6:]: each for name, each in last.state.items() if name.startswith("layer.")}
    return Earlier(layer, shifts, novelty)
