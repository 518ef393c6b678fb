"""SynGCN's vocabulary and first weights."""

from dataclasses import dataclass

import numpy as np

from embedtool.arrays import Array, row_norms
from embedtool.corpus.encoder import choose_vocabulary, without_long
from embedtool.errors import EmbedtoolError
from embedtool.graphs.syngcn.parses import Parses
from embedtool.graphs.syngcn.weights import Weights
from embedtool.resources import check_memory
from embedtool.run import Trained
from embedtool.settings import SynGCNSettings
from embedtool.vectors import Vectors

_TYPICAL_NORM = 3.0  # of word2vec's rows, for which the rates were chosen


@dataclass(frozen=True)
class Vocabulary:
    """The start vectors' words in their order, and then the parses' other words by frequency."""

    words: list[str]
    started: int  # how many words have a start vector
    counts: Array  # in the parses
    rows: Array  # the row of each of the parses' words, or -1


def choose_words(parses: Parses, start: Vectors | None, settings: SynGCNSettings) -> Vocabulary:
    known = start.index if start else {}
    rows = np.array([known.get(word, -1) for word in parses.words], np.int32)
    if start and (rows < 0).all():
        raise EmbedtoolError(
            "The parses and the start vectors have no word in common. Check their language and case, "
            "or give --init random."
        )
    new_counts = without_long(parses.words, np.where(rows < 0, parses.counts, 0), "the parses")
    new = np.empty(0, np.int64)
    if not start or new_counts.max() >= settings.min_count:
        room = None if settings.max_vocab is None else max(settings.max_vocab - len(known), 0)
        new = choose_vocabulary(new_counts, settings.min_count, room, "the parses")
    rows[new] = len(known) + np.arange(len(new))
    counts = np.zeros(len(known) + len(new), np.int64)
    counts[rows[rows >= 0]] = parses.counts[rows >= 0]
    return Vocabulary([*known, *(parses.words[word] for word in new)], len(known), counts, rows)


def training_scale(start: Trained | None) -> float:
    """Vectors from a file can have any length, so they are trained at word2vec's and scaled back."""
    if start is None or "output" in start.arrays:
        return 1.0
    return _TYPICAL_NORM / (float(row_norms(start.vectors.matrix).mean()) or _TYPICAL_NORM)


def first_weights(vocabulary: Vocabulary, start: Trained | None, settings: SynGCNSettings) -> Weights:
    size, dim = len(vocabulary.words), start.vectors.dim if start else settings.dim
    check_memory(32 * size * dim, f"SynGCN on {size:,} words of {dim} dimensions")
    random = np.random.default_rng(settings.seed)
    limit = np.sqrt(6 / (size + dim), dtype=np.float32)  # Xavier
    inputs = limit * (2 * random.random((size, dim), np.float32) - 1)
    outputs = np.zeros_like(inputs) if start else limit * (2 * random.random((size, dim), np.float32) - 1)
    if start:
        inputs[: vocabulary.started] = start.vectors.matrix * np.float32(training_scale(start))
        outputs[: vocabulary.started] = start.arrays.get("output", 0)
    return Weights(inputs, outputs)
