"""Skip-gram with negative sampling over a stretch of the corpus."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.compute.simd import LANES, WIDE, load_wide, store
from embedtool.word2vec.ngrams import Pieces, slide
from embedtool.word2vec.step import HALF, NEGATIVES, SIGNS, negative_step, pattern
from embedtool.word2vec.windows import (
    BLOCK,
    SETS,
    SPARE_ROWS,
    drain,
    find_context,
    input_places,
    negative_rows,
    six_outputs,
)

_AHEAD = 2  # how many windows ahead to prefetch


@kernel
def train_skipgram(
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
    """The summed loss and the number of predictions. `negatives` has `sets_for` the windows."""
    words, starts, ends = windows
    stride, width, last = weights.shape[1], -(-dim // LANES) * LANES, len(words) - 1
    spare, ring = spare_row * stride, (spare_row + SPARE_ROWS) * stride
    rows = negative_rows(negatives, size, stride, spare)
    places = input_places(words, stride, ring, 0 if pieces is None else pieces.slots)
    context, steps = np.empty(2 * window + 1, np.int64), np.empty((2 * window + 2) * HALF, np.float32)
    loss, lanes, predictions, entered = 0.0, np.zeros(WIDE, np.float32), 0, 0
    for centre in range(len(words)):
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, ends[centre])
        if centre % BLOCK == 0:
            loss += drain(lanes)
        count = find_context(places, starts[centre], centre, ends[centre], context)
        word, number = (size + words[centre]) * stride, centre // BLOCK * SETS + centre % SETS
        for step in range(rows.shape[1] if count else 0):
            outputs = six_outputs(spare if step else word, rows, number, step)
            upcoming = (
                words[min(centre + window + _AHEAD, last)] * stride,
                (size + words[min(centre + _AHEAD, last)]) * stride,
                rows[number + SETS, step, min(centre % BLOCK // SETS, NEGATIVES - 1)],
            )
            sign = pattern(outputs[1:], word, spare, step == 0)
            more = negative_step(
                weights, width, context, count, None, outputs, SIGNS, sign, rate, steps, upcoming
            )
            store(lanes, 0, load_wide(lanes, 0) + more)
        predictions += count
    if pieces is not None:
        slide(weights, pieces, words, ring, entered, len(words) + pieces.slots)
    return loss + drain(lanes), predictions
