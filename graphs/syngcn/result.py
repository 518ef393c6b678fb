"""From SynGCN's trained matrices to its vectors."""

import numpy as np

from embedtool.compute.arrays import Array, common_direction, rotation_onto, row_norms, unit_rows
from embedtool.corpus.vocabulary import Vocabulary
from embedtool.graphs.syngcn.forms import share_forms
from embedtool.graphs.syngcn.start import training_scale
from embedtool.graphs.syngcn.weights import Weights
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_ALIGNED_WORDS = 30_000
_HALF_TRUSTED = 5  # an output vector counts half when its word occurs this often
_HALF_EVIDENT = 15  # and what the parses say of a word, when it occurs this often in them
_CENTRED_COVERAGE = 0.9


def final_vectors(
    weights: Weights, vocabulary: Vocabulary, start: Vectors | None, settings: SynGCNSettings
) -> Vectors:
    """Each word's direction mixes its input, output and start vectors. Its length is the input's.

    Words that the parses lack keep their start vectors. If they are many, nothing is centred, since that
    would move all the other words away from them.
    """
    rows = np.flatnonzero(vocabulary.counts)
    begun, parsed = rows[rows < vocabulary.started], vocabulary.counts[rows]
    centre = settings.centre and len(rows) >= _CENTRED_COVERAGE * len(vocabulary.words)
    mixed, lengths = _directions(weights.inputs[rows], centre), row_norms(weights.inputs[rows])
    if settings.output_weight and weights.outputs.any():
        mixed += np.float32(settings.output_weight) * _aligned_outputs(weights, rows, parsed)
        mixed = unit_rows(mixed)
    before, counts = start.matrix if start else mixed[:0], vocabulary.counts.copy()
    if start and start.counts is not None:
        counts[: vocabulary.started] = start.counts
    if settings.form_weight:
        judges = np.concatenate([_directions(before[begun], True), mixed[len(begun) :]])
        words = [vocabulary.words[row] for row in rows]
        mixed = share_forms(words, mixed, judges, parsed, settings.form_weight)
        del judges
    if start and settings.topical:
        shares = _start_shares(parsed[: len(begun)], counts[begun], settings.topical)
        mixed[: len(begun)] += shares[:, None] * (_directions(before[begun], centre) - mixed[: len(begun)])
    mixed = unit_rows(mixed)
    mixed *= (lengths / training_scale(start))[:, None]
    matrix = np.pad(before, ((0, len(weights.inputs) - len(before)), (0, 0)))
    matrix[rows] = mixed
    return Vectors(vocabulary.words, matrix, counts if counts.all() else None)


def finished_start(start: Vectors, settings: SynGCNSettings) -> Vectors:
    """The result if nothing were trained. Without counts, all words are taken as equally frequent."""
    counts = np.ones(len(start), np.int64) << 20 if start.counts is None else start.counts
    vocabulary = Vocabulary(start.words, counts, len(start), int(counts.sum()), len(start), 0)
    outputs = start.state["output"].astype(np.float32) if "output" in start.state else np.zeros(0)
    inputs = start.matrix if outputs.size else start.matrix * np.float32(training_scale(start))
    found = final_vectors(Weights(inputs, outputs), vocabulary, start, settings)
    return Vectors(start.words, found.matrix, start.counts)


def _start_shares(parsed: Array, seen: Array, topical: float) -> Array:
    """More than `topical` for a word that the parses hold seldom, or far less often than the start saw it."""
    evidence = parsed / (np.maximum(parsed, seen) + _HALF_EVIDENT)
    shares: Array = topical / (topical + (1 - topical) * evidence)
    return shares.astype(np.float32)


def _directions(matrix: Array, centre: bool) -> Array:
    return unit_rows(matrix - common_direction(matrix) if centre else matrix)


def _aligned_outputs(weights: Weights, rows: Array, counts: Array) -> Array:
    """The output matrix is a second view of each word, in its own axes. Rotate it onto the inputs."""
    frequent = np.argsort(-counts, kind="stable")[:_ALIGNED_WORDS]
    inputs = _directions(weights.inputs[rows], True)[frequent]
    outputs = _directions(weights.outputs[rows], True)
    rotation = rotation_onto(outputs[frequent], inputs)
    aligned: Array = outputs @ rotation * (counts / (counts + _HALF_TRUSTED)).astype(np.float32)[:, None]
    return aligned
