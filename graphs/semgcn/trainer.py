"""From start vectors and their graph to refined vectors."""

from contextlib import ExitStack
from itertools import starmap
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from embedtool.compute.arrays import Array, centred_units, pair_cosines, row_norms, unit_rows
from embedtool.compute.resources import check_memory, give_back_memory
from embedtool.compute.workers import racing_steps, thread_count
from embedtool.graphs.semgcn.batches import NEGATIVES, Batcher, Engine, Weights, first_layer
from embedtool.graphs.semgcn.cpu_engine import CpuEngine
from embedtool.graphs.semgcn.endings import aligned, likeliest_lemmas
from embedtool.graphs.semgcn.graph import Sparse, WordGraph
from embedtool.graphs.semgcn.growth import Earlier, kept_for_growth
from embedtool.graphs.semgcn.neighbours import Neighbours
from embedtool.graphs.semgcn.retrofit import retrofit
from embedtool.graphs.semgcn.spread import find_readings, moved, spreading
from embedtool.graphs.semgcn.support import FEWEST_WORDS, Support
from embedtool.io.progress import check_loss
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.stages import SemGCNSettings
from embedtool.vectors import Vectors


def fit_semgcn(
    graph: WordGraph, settings: SemGCNSettings, checkpoint: Checkpoint, earlier: Earlier | None = None
) -> tuple[Vectors, dict[str, Any]]:
    start = graph.vectors
    check_memory(5 * start.matrix.nbytes, f"Refining {len(start):,} words of {start.dim} dimensions")
    losses: list[float] = []
    weights: dict[str, Array] = {}
    if settings.method == "retrofit":
        matrix = retrofit(start.matrix, graph.relations["synonym"])
    else:
        matrix, losses, weights = _train(graph, settings, checkpoint, earlier)
    pairs, antonyms = graph.pairs(), np.array(graph.relations["antonym"].nonzero())
    before, after = (_mean_cosines(unit_rows(each), graph) for each in (start.matrix, matrix))
    record: dict[str, Any] = {
        "losses": losses,
        "graph_words": len(np.unique(pairs)),
        "edges": graph.sizes(),
        "mean_cosines": {name: {"before": before[name], "after": after[name]} for name in before},
    }
    state = {"edges": pairs, "antonyms": antonyms, **weights}
    return Vectors(start.words, matrix, start.counts, state=state), record


def _train(
    graph: WordGraph, settings: SemGCNSettings, checkpoint: Checkpoint, earlier: Earlier | None
) -> tuple[Array, list[float], dict[str, Array]]:
    """Training changes directions. Each word keeps the length of its start vector."""
    start = centred_units(graph.vectors.matrix)
    is_gated = settings.gates and settings.sense_weights and len(start) >= FEWEST_WORDS
    support = Support(start, graph) if is_gated else None
    neighbours = Neighbours(graph, support.gates if support else None, settings)
    rows = neighbours.rows
    refined, losses, state = _fit_layer(start, neighbours, settings, checkpoint, earlier)
    give_back_memory()
    readings = find_readings(start, rows, graph) if settings.spread else Sparse(graph.shape)
    spread, changes = spreading(rows, readings), refined - start[rows]
    if support:
        changes = support.guard(rows, changes * support.trust[rows, None], spread)
    state["forms"] = likeliest_lemmas(readings)
    units = aligned(moved(start, spread, changes), start, graph.vectors.words, state["forms"])
    units *= row_norms(graph.vectors.matrix)[:, None]
    return units, losses, state


def _fit_layer(
    start: Array, graph: Neighbours, settings: SemGCNSettings, checkpoint: Checkpoint, earlier: Earlier | None
) -> tuple[Array, list[float], dict[str, Array]]:
    """The unit outputs of the graph's words, each epoch's mean loss, and the state to keep."""
    own, history = start[graph.rows], {"losses": list[float]()}
    first, chances = Weights(own, first_layer(start.shape[1], settings)), None
    if earlier:
        first = Weights(own + earlier.shifts[graph.rows], first.layer | earlier.layer)
        chances = earlier.novelty[graph.rows]
    batcher = Batcher(graph, settings, chances)
    # A pair is drawn together only by contrast, for which a tiny graph has too few words of its own.
    outside = np.delete(np.arange(len(start)), graph.rows)[: max(NEGATIVES - graph.size, 0)]
    with ExitStack() as scope:
        engine = _open_engine(scope, own, start[outside], first, settings)
        epochs = checkpoint.epochs(range(settings.epochs), engine.state, history, batcher.random)
        is_due = chances is None or chances.any()
        for epoch in checkpoint.shown("SemGCN", epochs, settings.epochs, graph.size) if is_due else ():
            jobs = ((each, 1 - (epoch + done) / settings.epochs) for each, done in batcher.epoch())
            on_cpu = settings.device == "cpu"
            steps = (
                racing_steps(engine.step, jobs, settings.threads) if on_cpu else starmap(engine.step, jobs)
            )
            history["losses"].append(float(np.mean(list(steps))))
            check_loss(history["losses"][-1], "SemGCN")
            checkpoint.advance(graph.size)
        refined = np.concatenate([engine.outputs(batch) for batch in batcher.all_nodes()])
    inputs, layer = engine.weights()
    return refined, history["losses"], kept_for_growth(layer, graph.rows[: graph.keys], inputs - own)


def _open_engine(
    scope: ExitStack, start: Array, bystanders: Array, first: Weights, settings: SemGCNSettings
) -> Engine:
    if settings.device == "cpu":
        scope.enter_context(threadpool_limits(thread_count(settings.threads), "blas"))
        return CpuEngine(start, bystanders, first, settings)
    from embedtool.graphs.semgcn.torch_engine import TorchEngine
    from embedtool.neural.devices import torch_scope

    scope.enter_context(torch_scope(settings.seed, settings.threads, settings.device))
    return TorchEngine(start, bystanders, first, settings)


def _mean_cosines(units: Array, graph: WordGraph) -> dict[str, float]:
    related = {name: edges.nonzero() for name, edges in graph.relations.items() if edges.nnz}
    return {name: float(pair_cosines(units, *pairs).mean()) for name, pairs in related.items()}
