"""CBOW with negative sampling over a stretch of the corpus.

Windows are trained in blocks. Within one, every eighth has the same negatives, and their means make one step.
Nearer windows hold the same words, and would learn less from the same negatives.
"""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, WIDE, load_wide, prefetch, store
from embedtool.word2vec.ngrams import Pieces, input_place, slide
from embedtool.word2vec.step import HALF, HELD, negative_step
from embedtool.word2vec.windows import SHARERS, SPARE_ROWS, Windows, drain, window_of

_SETS = 8  # of negatives in a block
BLOCK = _SETS * SHARERS
_NEGATIVES = HELD - 1  # in a step. More take more steps
_EVEN_PACES = (1,) * HELD

# For each `_pattern`, in both halves: -1 marks the true word, 1 a negative and 0 an output to ignore.
_SIGNS = np.zeros((2 << _NEGATIVES, 2, HALF), np.float32)
for _bits, _signs in enumerate(_SIGNS):
    _signs[:, :HELD] = [-(_bits & 1), *(_bits >> k & 1 for k in range(1, HELD))]


def sets_for(windows: int) -> int:
    return -(-windows // BLOCK) * _SETS


@kernel
def _negative_rows(negatives: Array, size: int, stride: int, spare: int) -> Array:
    """(set, step, five rows). The spare row fills the last five, and one more set."""
    sets, each = negatives.shape
    rows = np.full((sets + 1, -(-each // _NEGATIVES), _NEGATIVES), spare, np.int64)
    for row in range(sets):
        for k in range(each):
            rows[row, k // _NEGATIVES, k % _NEGATIVES] = (size + negatives[row, k]) * stride
    return rows


@inlined
def _five(rows: Array, number: int, step: int) -> Any:
    five = rows[np.uint64(number), np.uint64(step)]
    return five[0], five[1], five[2], five[3], five[4]


@inlined
def _pattern(negatives: Any, word: int, spare: int, has_word: bool) -> int:
    """A step's place in `_SIGNS`. Neither the true word nor the spare row counts as a negative."""
    bits = np.int64(has_word)
    for k in range(_NEGATIVES):
        bits |= np.int64((negatives[k] != word) & (negatives[k] != spare)) << (k + 1)
    return int(bits) * WIDE


@inlined
def _find_context(places: Array, windows: Windows, centre: int, context: Array) -> int:
    start, end = window_of(windows, centre)
    for position in range(start, end - 1):
        context[np.uint64(position - start)] = places[np.uint64(position + (position >= centre))]
    return end - start - 1


@inlined
def _average(weights: Array, inputs: Array, count: int, mean: int, upcoming: int) -> None:
    """Into the row `mean`, and a copy into the next."""
    share, stride = np.float32(1 / count), weights.shape[1]
    for column in range(0, stride, WIDE):
        prefetch(weights, upcoming + column)
        total = load_wide(weights, inputs[0] + column)
        for i in range(1, count):
            total += load_wide(weights, inputs[np.uint64(i)] + column)
        store(weights, mean + column, total * share)
        store(weights, mean + stride + column, total * share)


@inlined
def _spread(weights: Array, inputs: Array, count: int, mean: int, upcoming: int) -> None:
    """Give every input the whole change of their mean, as the original word2vec and gensim do."""
    stride = weights.shape[1]
    for column in range(0, stride, WIDE):
        prefetch(weights, upcoming + column)
        change = load_wide(weights, mean + column) - load_wide(weights, mean + stride + column)
        for i in range(count):
            position = inputs[np.uint64(i)] + column
            store(weights, position, load_wide(weights, position) + change)


@kernel
def train_cbow(
    weights: Array,
    size: int,
    dim: int,
    spare_row: int,
    windows: Windows,
    negatives: Array,
    window: int,
    rate: float,
    pieces: Pieces | None,
) -> tuple[float, int, int]:
    """As `train_skipgram`."""
    words = windows.words
    stride, width, last = weights.shape[1], -(-dim // LANES) * LANES, len(words) - 1
    spare, ring = spare_row * stride, (spare_row + SPARE_ROWS) * stride
    rows = _negative_rows(negatives, size, stride, spare)
    places = np.empty(len(words), np.int64)
    for at in range(len(words)):
        places[at] = input_place(words, at, stride, ring, pieces)
    contexts, means = np.empty((SHARERS, 2 * window), np.int64), np.empty(SHARERS + 1, np.int64)
    counts, own, ahead = np.empty_like(means), np.empty_like(means), np.empty_like(means)
    steps, signs = np.zeros((SHARERS + 2) * HALF, np.float32), np.zeros((SHARERS + 2) * HALF, np.float32)
    loss, lanes, predictions, entered = 0.0, np.zeros(WIDE, np.float32), 0, 0
    for number in range(len(negatives)):
        first, count = number // _SETS * BLOCK, 0
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, first + BLOCK + window)
        for centre in range(first + number % _SETS, min(first + BLOCK, len(words)), _SETS):
            counts[count] = _find_context(places, windows, centre, contexts[count])
            if counts[count]:
                means[count], own[count] = spare + (1 + 2 * count) * stride, (size + words[centre]) * stride
                ahead[count] = words[min(centre + BLOCK, last)] * stride
                _average(weights, contexts[count], counts[count], means[count], ahead[count])
                count += 1
        for step in range(rows.shape[1] if count else 0):
            five, upcoming = _five(rows, number, step), _five(rows, number + 1, step)
            for i in range(count):
                store(signs, i * HALF, load_wide(_SIGNS, _pattern(five, own[i], spare, step == 0)))
            more = negative_step(
                weights, width, means, count, own, (spare, *five), signs, rate, _EVEN_PACES, steps, upcoming
            )
            store(lanes, 0, load_wide(lanes, 0) + more)
        for i in range(count):
            _spread(weights, contexts[i], counts[i], means[i], size * stride + ahead[i])
        predictions += count
        if number % BLOCK == 0:
            loss += drain(lanes)
    if pieces is not None:
        slide(weights, pieces, words, ring, entered, len(words) + pieces.slots)
    return loss + drain(lanes), predictions, predictions * (1 + negatives.shape[1])
