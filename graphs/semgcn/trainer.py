"""From start vectors and their graph to refined vectors."""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array, centred_units, row_norms, unit_rows
from embedtool.compute.resources import check_memory
from embedtool.graphs.semgcn.endings import aligned, likeliest_lemmas
from embedtool.graphs.semgcn.graph import Sparse, WordGraph
from embedtool.graphs.semgcn.neighbours import Neighbours
from embedtool.graphs.semgcn.retrofit import retrofit
from embedtool.graphs.semgcn.spread import find_readings, spreading
from embedtool.graphs.semgcn.support import FEWEST_WORDS, Support
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.stages import SemGCNSettings
from embedtool.vectors import Vectors


def fit_semgcn(
    graph: WordGraph, settings: SemGCNSettings, checkpoint: Checkpoint
) -> tuple[Vectors, dict[str, Any]]:
    start = graph.vectors
    check_memory(5 * start.matrix.nbytes, f"Refining {len(start):,} words of {start.dim} dimensions")
    losses: list[float] = []
    weights: dict[str, Array] = {}
    if settings.method == "retrofit":
        matrix = retrofit(start.matrix, graph.relations["synonym"])
    else:
        matrix, losses, weights = _train(graph, settings, checkpoint)
    pairs, antonyms = graph.pairs(), np.array(graph.relations["antonym"].nonzero())
    record: dict[str, Any] = {
        "losses": losses,
        "graph_words": len(np.unique(pairs)),
        "edges": graph.sizes(),
        "mean_cosines": {
            name: {"before": _mean_cosine(start.matrix, edges), "after": _mean_cosine(matrix, edges)}
            for name, edges in graph.relations.items()
            if edges.nnz
        },
    }
    state = {"edges": pairs, "antonyms": antonyms, **weights}
    return Vectors(start.words, matrix, start.counts, state=state), record


def _train(
    graph: WordGraph, settings: SemGCNSettings, checkpoint: Checkpoint
) -> tuple[Array, list[float], dict[str, Array]]:
    """Training changes directions. Each word keeps the length of its start vector."""
    from embedtool.graphs.semgcn.model import SemGCN
    from embedtool.neural.devices import torch_scope

    start = centred_units(graph.vectors.matrix)
    is_gated = settings.gates and settings.sense_weights and len(start) >= FEWEST_WORDS
    support = Support(start, graph) if is_gated else None
    neighbours = Neighbours(graph, support.gates if support else None, settings)
    rows = neighbours.rows
    with torch_scope(settings.seed, settings.threads, settings.device):
        model = SemGCN(start, neighbours, settings)
        history: dict[str, list[float]] = {"losses": []}
        epochs = checkpoint.epochs(range(settings.epochs), model.state, history, model.random)
        for epoch in checkpoint.shown("SemGCN", epochs, settings.epochs, len(rows)):
            history["losses"].append(model.epoch(epoch))
            checkpoint.advance(len(rows))
        refined = model.refined()
    readings = find_readings(start, rows, graph) if settings.spread else Sparse(graph.shape)
    spread, changes = spreading(rows, readings), refined - start[rows]
    if support:
        changes = support.guard(rows, changes * support.trust[rows, None], spread)
    state = {f"layer.{name}": value.cpu().numpy() for name, value in model.layer.state_dict().items()}
    state["forms"] = likeliest_lemmas(readings)
    units = aligned(unit_rows(start + spread @ changes), start, graph.vectors.words, state["forms"])
    return units * row_norms(graph.vectors.matrix)[:, None], history["losses"], state


def _mean_cosine(matrix: Array, edges: Sparse) -> float:
    units = unit_rows(matrix)
    return float(
        np.einsum("ij,ij->", units, (edges > 0).astype(np.float32) @ units, dtype=np.float64) / edges.nnz
    )
