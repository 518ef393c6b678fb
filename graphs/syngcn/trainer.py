"""From encoded parses and start vectors to SynGCN's result."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from scipy.special import expit

from embedtool.compute.arrays import as_json
from embedtool.compute.resources import check_memory
from embedtool.compute.workers import thread_count, thread_pool
from embedtool.graphs.syngcn.batches import Batcher
from embedtool.graphs.syngcn.epochs import Epochs
from embedtool.graphs.syngcn.parses import Parses
from embedtool.graphs.syngcn.result import final_vectors
from embedtool.graphs.syngcn.start import first_weights, with_layers
from embedtool.graphs.syngcn.team import Team
from embedtool.graphs.syngcn.weights import Engine, Weights
from embedtool.io.progress import check_loss, log
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_STRETCHES, _SPANS_OF_EACH = 100, 10  # for the mean gates. Single spans would make all the parses resident


def check_size(dim: int, types: int, settings: SynGCNSettings) -> None:
    copies = 3 * settings.layers + thread_count(settings.threads)
    what = f"SynGCN's weights of {types:,} edge types of {dim} dimensions"
    check_memory(4 * copies * types * dim**2, what, "Use fewer dimensions, or --shared-weights.")


def _open_engine(scope: ExitStack, weights: Weights, types: int, settings: SynGCNSettings) -> Engine:
    check_size(weights.inputs.shape[1], types, settings)
    if settings.is_fused:
        from embedtool.graphs.syngcn.fused.engine import FusedEngine

        return FusedEngine(weights, types, settings)
    from embedtool.graphs.syngcn.model import TorchEngine
    from embedtool.neural.devices import torch_scope

    scope.enter_context(torch_scope(settings.seed, settings.threads, settings.device))
    return TorchEngine(weights, types, settings)


def _mean_gates(batcher: Batcher, weights: Weights) -> list[dict[str, Any]]:
    """The first layer's mean gate for each edge type, over a sample of the corpus."""
    spans = batcher.parses.spans
    stretches = np.array_split(spans, _STRETCHES)
    sample = np.concatenate([stretch[:_SPANS_OF_EACH] for stretch in stretches])
    batch = batcher.batch(sample, batcher.settings.seed)
    u, c = weights.layers["layers.0.gate_weight"], weights.layers["layers.0.gate_bias"]
    gates = []
    for kind in np.unique(batch.types):
        words = batch.words[batch.sources[batch.types == kind]]
        gate = float(expit(weights.inputs[words] @ u[kind] + c[kind]).mean())
        label, direction = batcher.type_names[kind]
        gates.append({"label": label, "direction": direction, "gate": gate, "sampled": len(words)})
    return gates


def _train(
    batcher: Batcher, start: Vectors | None, team: Team, checkpoint: Checkpoint
) -> tuple[Weights, dict[str, Any]]:
    settings, vocabulary = batcher.settings, batcher.parses.vocabulary
    checkpoint.share = team.announce
    with ExitStack() as scope:
        first = first_weights(vocabulary, start, settings)
        first = with_layers(first, start, batcher.type_names, settings.layers)
        engine = _open_engine(scope, first, len(batcher.type_names), settings)
        del first
        pool = scope.enter_context(thread_pool(thread_count(settings.threads) if settings.is_fused else 1))
        epochs = Epochs(batcher, engine, pool, team)
        epoch = 0 if start and "output" not in start.state else 1
        left = checkpoint.epochs(range(epoch, settings.epochs + 1), engine.state, epochs.history)
        for epoch in checkpoint.shown("SynGCN", left, settings.epochs + 1, vocabulary.tokens):
            epochs.run(epoch, checkpoint)
        return engine.weights(), epochs.history


def fit_syngcn(
    parses: Parses, start: Vectors | None, settings: SynGCNSettings, team: Team, checkpoint: Checkpoint
) -> tuple[Vectors, dict[str, Any]]:
    batcher = Batcher(parses, settings)
    weights, history = _train(batcher, start, team, checkpoint)
    check_loss(float(weights.inputs.sum(dtype=np.float64)), "SynGCN")
    if not history["trained_words"]:
        log.warning("Nothing was trained: no word was left to predict. For tiny parses give --sample 0.")
    gates = _mean_gates(batcher, weights) if settings.gates else []
    parses.let_go()
    vectors = final_vectors(weights, parses.vocabulary, start, settings)
    record = {
        "tokens": parses.vocabulary.tokens,
        "edges": int(parses.label_counts.sum()),
        "ranks": team.size,
        **history,
        "edge_types": batcher.type_names,
        "gates": gates,
    }
    types = as_json(batcher.type_names)
    vectors.state = {"output": weights.outputs.astype(np.float16), "edge_types": types, **weights.layers}
    return vectors, record
