"""SynGCN's first weights."""

import json

import numpy as np

from embedtool.compute.arrays import row_norms
from embedtool.compute.resources import check_memory
from embedtool.corpus.vocabulary import Vocabulary
from embedtool.graphs.syngcn.weights import Weights
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_TYPICAL_NORM = 3.0  # of word2vec's rows, for which the rates were chosen


def training_scale(start: Vectors | None) -> float:
    """Vectors from a file can have any length, so they are trained at word2vec's and scaled back."""
    if start is None or "output" in start.state:
        return 1.0
    return _TYPICAL_NORM / (float(row_norms(start.matrix).mean()) or _TYPICAL_NORM)


def first_weights(vocabulary: Vocabulary, start: Vectors | None, settings: SynGCNSettings) -> Weights:
    size, dim = len(vocabulary.words), start.dim if start else settings.dim
    check_memory(32 * size * dim, f"SynGCN on {size:,} words of {dim} dimensions")
    random = np.random.default_rng(settings.seed)
    limit = np.sqrt(6 / (size + dim), dtype=np.float32)  # Xavier
    inputs, outputs = np.zeros((2, size, dim), np.float32)
    for rows in [inputs[vocabulary.started :]] if start else [inputs, outputs]:
        rows[:] = limit * (2 * random.random(rows.shape, np.float32) - 1)
    if start:
        inputs[: vocabulary.started] = start.matrix * np.float32(training_scale(start))
        outputs[: vocabulary.started] = start.state.get("output", 0)
    return Weights(inputs, outputs)


def with_layers(
    weights: Weights, start: Vectors | None, types: list[tuple[str, str]], layers: int
) -> Weights:
    """A start that is itself a SynGCN of one layer brings that, by the names of its edge types."""
    if not start or layers > 1 or "edge_types" not in start.state or "layers.1.weight" in start.state:
        return weights
    known = {tuple(name): row for row, name in enumerate(json.loads(start.state["edge_types"].tobytes()))}
    rows, found = np.array([known.get(name, -1) for name in types]), {}
    for name in (name for name in start.state if name.startswith("layers.")):
        found[name] = start.state[name][rows]
        found[name][rows < 0] = np.eye(start.dim) if name.endswith(".weight") else 0
    return Weights(weights.inputs, weights.outputs, found)
