"""The epochs of SynGCN, on either engine."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from embedtool.arrays import Array
from embedtool.checkpoint import Checkpoint
from embedtool.graphs.syngcn.batches import Batch, Batcher
from embedtool.graphs.syngcn.parses import Parses
from embedtool.graphs.syngcn.result import final_vectors
from embedtool.graphs.syngcn.start import choose_words, first_weights
from embedtool.graphs.syngcn.weights import Engine, Weights
from embedtool.progress import check_loss, log, progress
from embedtool.resources import check_memory
from embedtool.run import Trained
from embedtool.settings import SynGCNSettings
from embedtool.workers import thread_count, threaded_map

_BATCH_SPANS = 128
_FEWEST_BATCHES = 200  # a small corpus gets smaller batches, so that an epoch still has many steps


class _Epochs:
    def __init__(self, batcher: Batcher, engine: Engine, settings: SynGCNSettings) -> None:
        self.batcher, self.engine, self.settings = batcher, engine, settings
        self.history: dict[str, Any] = {"losses": [], "trained_words": 0, "trained_messages": 0}

    def _jobs(self, epoch: int) -> Iterator[tuple[Array, int, float]]:
        """The spans, seed and rate decay of each batch. Epoch 0 fits the output matrix."""
        random = np.random.default_rng([self.settings.seed, epoch])
        spans = random.permutation(self.batcher.parses.spans)
        step = int(np.clip(len(spans) // _FEWEST_BATCHES, 1, _BATCH_SPANS))
        for first in range(0, len(spans), step):
            done = max(epoch - 1 + first / len(spans), 0) / self.settings.epochs
            yield spans[first : first + step], int(random.integers(1 << 62)), 1 - done * self.settings.decay

    def _results(self, epoch: int) -> Iterator[tuple[float, int, int, int]]:
        """The loss, messages, predicted words and tokens of each batch."""

        def prepare(job: tuple[Array, int, float]) -> tuple[Batch, float, int]:
            spans, seed, decay = job
            return self.batcher.batch(spans, seed), decay, int(np.diff(spans).sum())

        def train(batch: Batch, decay: float, tokens: int) -> tuple[float, int, int, int]:
            loss, messages = self.engine.step(batch, decay, epoch == 0) if batch.predicted else (0.0, 0)
            return loss, messages, batch.predicted, tokens

        if self.settings.is_fused:
            threads = thread_count(self.settings.threads)
            return threaded_map(lambda job: train(*prepare(job)), self._jobs(epoch), threads)
        # One thread prepares batches ahead, so that the device does not wait for them.
        return (train(*prepared) for prepared in threaded_map(prepare, self._jobs(epoch), 1))

    def run(self, epoch: int) -> None:
        """Train, and record the mean loss of a predicted word."""
        title = f"SynGCN epoch {epoch}/{self.settings.epochs}" if epoch else "SynGCN output matrix"
        tokens, started = len(self.batcher.parses.forms), time.perf_counter()
        loss, predictions = 0.0, 0
        with progress(title, tokens, "words") as advance:
            for batch_loss, messages, predicted, batch_tokens in self._results(epoch):
                check_loss(batch_loss, "SynGCN")
                loss, predictions = loss + batch_loss, predictions + predicted
                self.history["trained_messages"] += messages
                advance(batch_tokens)
        self.history["trained_words"] += predictions
        outcome = f"loss {loss / predictions:.4f}" if predictions else "subsampling left no word to predict"
        log.info(f"{title}: {outcome}, {tokens / (time.perf_counter() - started):,.0f} words/s")
        if epoch:
            self.history["losses"].append(loss / max(predictions, 1))


def _open_engine(scope: ExitStack, weights: Weights, types: int, settings: SynGCNSettings) -> Engine:
    dim, copies = weights.inputs.shape[1], 3 * settings.layers + thread_count(settings.threads)
    what = f"The weights of {types:,} edge types of {dim} dimensions"
    check_memory(4 * copies * types * dim**2, what, "Use fewer dimensions, or --shared-weights.")
    if settings.is_fused:
        import scipy.linalg  # noqa: F401  (numba's BLAS must be loaded before it can be limited)

        from embedtool.graphs.syngcn.fused import FusedEngine

        scope.enter_context(threadpool_limits(1))
        return FusedEngine(weights, types, settings)
    from embedtool.devices import torch_scope
    from embedtool.graphs.syngcn.model import TorchEngine

    scope.enter_context(torch_scope(settings.seed, settings.threads))
    return TorchEngine(weights, types, settings)


def _mean_gates(batcher: Batcher, weights: Weights) -> list[dict[str, Any]]:
    """The first layer's mean gate for each edge type, over a sample of the corpus."""
    spans = batcher.parses.spans
    batch = batcher.batch(np.ascontiguousarray(spans[:: len(spans) // 4000 + 1]), batcher.settings.seed)
    u, c = weights.layers["layers.0.gate_weight"], weights.layers["layers.0.gate_bias"]
    gates = []
    for kind in np.unique(batch.types):
        words = batch.words[batch.sources[batch.types == kind]]
        gate = float(expit(weights.inputs[words] @ u[kind] + c[kind]).mean())
        label, direction = batcher.type_names[kind]
        gates.append({"label": label, "direction": direction, "gate": gate, "sampled": len(words)})
    return gates


def fit_syngcn(
    parses: Parses, start: Trained | None, settings: SynGCNSettings, checkpoint: Checkpoint
) -> Trained:
    started = time.perf_counter()
    vocabulary = choose_words(parses, start.vectors if start else None, settings)
    batcher = Batcher(parses, vocabulary.rows, vocabulary.counts, settings)
    with ExitStack() as scope:
        engine = _open_engine(
            scope, first_weights(vocabulary, start, settings), len(batcher.type_names), settings
        )
        epochs = _Epochs(batcher, engine, settings)
        first = 0 if start and "output" not in start.arrays else 1
        for epoch in checkpoint.epochs(range(first, settings.epochs + 1), engine.state, epochs.history):
            epochs.run(epoch)
        weights = engine.weights()
    check_loss(float(weights.inputs.sum(dtype=np.float64)), "SynGCN")
    if not epochs.history["trained_words"]:
        log.warning("Nothing was trained: no word was left to predict. For tiny parses give --sample 0.")
    vectors = final_vectors(weights, vocabulary, start, settings)
    record = {
        "tokens": len(parses.forms),
        "sentences": parses.sentences,
        "edges": int(parses.label_counts.sum()),
        "skipped_sentences": parses.skipped,
        **epochs.history,
        "train_seconds": time.perf_counter() - started,
        "edge_types": batcher.type_names,
        "gates": _mean_gates(batcher, weights) if settings.gates else [],
    }
    return Trained(vectors, record, {"output": weights.outputs, **weights.layers})
