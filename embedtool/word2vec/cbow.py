"""CBOW with negative sampling over a stretch of the corpus."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, WIDE, load_wide, prefetch, store
from embedtool.word2vec.ngrams import Pieces, slide
from embedtool.word2vec.step import HALF, SIGNS, negative_step, pattern
from embedtool.word2vec.windows import (
    BLOCK,
    SETS,
    SHARERS,
    SPARE_ROWS,
    drain,
    find_context,
    input_places,
    negative_rows,
    six_outputs,
)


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
    windows: tuple[Array, Array, Array],
    negatives: Array,
    window: int,
    rate: float,
    pieces: Pieces | None,
) -> tuple[float, int]:
    """As `train_skipgram`. The means of the windows that share their negatives are the inputs of one step."""
    words, starts, ends = windows
    stride, width, last = weights.shape[1], -(-dim // LANES) * LANES, len(words) - 1
    spare, ring = spare_row * stride, (spare_row + SPARE_ROWS) * stride
    rows = negative_rows(negatives, size, stride, spare)
    places = input_places(words, stride, ring, 0 if pieces is None else pieces.slots)
    contexts, means = np.empty((SHARERS, 2 * window), np.int64), np.empty(SHARERS + 1, np.int64)
    counts, own, ahead = np.empty_like(means), np.empty_like(means), np.empty_like(means)
    steps, signs = np.zeros((SHARERS + 2) * HALF, np.float32), np.zeros((SHARERS + 2) * HALF, np.float32)
    loss, lanes, predictions, entered = 0.0, np.zeros(WIDE, np.float32), 0, 0
    for number in range(len(negatives)):
        first, count = number // SETS * BLOCK, 0
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, first + BLOCK + window)
        for centre in range(first + number % SETS, min(first + BLOCK, len(words)), SETS):
            counts[count] = find_context(places, starts[centre], centre, ends[centre], contexts[count])
            if counts[count]:
                means[count], own[count] = spare + (1 + 2 * count) * stride, (size + words[centre]) * stride
                ahead[count] = words[min(centre + BLOCK, last)] * stride
                _average(weights, contexts[count], counts[count], means[count], ahead[count])
                count += 1
        for step in range(rows.shape[1] if count else 0):
            outputs, upcoming = (
                six_outputs(spare, rows, number, step),
                six_outputs(0, rows, number + 1, step)[1:],
            )
            for i in range(count):
                store(signs, i * HALF, load_wide(SIGNS, pattern(outputs[1:], own[i], spare, step == 0)))
            more = negative_step(weights, width, means, count, own, outputs, signs, 0, rate, steps, upcoming)
            store(lanes, 0, load_wide(lanes, 0) + more)
        for i in range(count):
            _spread(weights, contexts[i], counts[i], means[i], size * stride + ahead[i])
        predictions += count
        if number % BLOCK == 0:
            loss += drain(lanes)
    if pieces is not None:
        slide(weights, pieces, words, ring, entered, len(words) + pieces.slots)
    return loss + drain(lanes), predictions
