"""Skip-gram and CBOW with negative sampling over a stretch of the corpus.

Threads share the weights without locks. Rows 0 to N - 1 of `weights` are the input matrix and the next
N the output matrix. After them come any n-grams, and then each thread's spare rows and its ring.

Windows are trained in blocks. Within one, every eighth has the same negatives, which so stay in the cache.
Nearer windows hold the same words, and would learn less from the same negatives.
"""

from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.sampling import random_bits
from embedtool.compute.simd import LANES, WIDE, load_wide, prefetch, store
from embedtool.corpus.tally import BREAK
from embedtool.word2vec.ngrams import Pieces, slide
from embedtool.word2vec.step import HALF, NEGATIVES, SIGNS, negative_step, pattern

SETS, SHARERS = 8, 8  # a block's sets of negatives, and the windows that have each
BLOCK = SETS * SHARERS
SPARE_ROWS = 1 + 2 * SHARERS  # one for outputs to ignore, and CBOW's means with a copy of each
_AHEAD = 2  # how many windows ahead skip-gram prefetches


@kernel
def make_windows(ids: Array, spans: Array, keep: Array, window: int, seed: int) -> tuple[Array, Array, Array]:
    """The words that survive subsampling in `spans` of `ids`, and where each one's window starts and ends."""
    words = np.empty((spans[:, 1] - spans[:, 0]).sum() + 1, np.int32)
    starts, ends = np.empty_like(words), np.empty_like(words)
    count = first = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1] + 1):
            word = ids[position] if position < spans[span, 1] else BREAK
            if word == BREAK:
                for centre in range(first, count):
                    ends[centre] = min(ends[centre], count)
                first = count
            else:
                high, low = random_bits(seed, position)
                reach = 1 + ((high * window) >> 32)
                words[count], starts[count], ends[count] = word, max(first, count - reach), count + reach + 1
                count += low < keep[word]
    return words[:count], starts[:count], ends[:count]


def sets_for(windows: int) -> int:
    return -(-windows // BLOCK) * SETS


@kernel
def _negative_rows(negatives: Array, size: int, stride: int, spare: int) -> Array:
    """(set, step, five rows). The spare row fills the last five, and one more block."""
    sets, each = negatives.shape
    rows = np.full((sets + SETS, -(-each // NEGATIVES), NEGATIVES), spare, np.int64)
    for row in range(sets):
        for k in range(each):
            rows[row, k // NEGATIVES, k % NEGATIVES] = (size + negatives[row, k]) * stride
    return rows


@kernel
def _places(words: Array, stride: int, ring: int, slots: int) -> Array:
    """Of each word's input: its own row, or with n-grams its slot of the ring."""
    places = np.empty(len(words), np.int64)
    for at in range(len(words)):
        places[at] = ring + 2 * stride * (at % slots) if slots else words[at] * stride
    return places


@inlined
def _six(word: int, rows: Array, number: int, step: int) -> Any:
    five = rows[np.uint64(number), np.uint64(step)]
    return word, five[0], five[1], five[2], five[3], five[4]


@inlined
def _context(places: Array, start: int, centre: int, end: int, context: Array) -> int:
    for position in range(start, end - 1):
        context[np.uint64(position - start)] = places[np.uint64(position + (position >= centre))]
    return end - start - 1


@inlined
def _drain(lanes: Array) -> float:
    """float32 would lose small terms in a long sum."""
    total = 0.0
    for lane in range(WIDE):
        total, lanes[lane] = total + lanes[lane], 0
    return total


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
    rows = _negative_rows(negatives, size, stride, spare)
    places = _places(words, stride, ring, 0 if pieces is None else pieces.slots)
    context, steps = np.empty(2 * window + 1, np.int64), np.empty((2 * window + 2) * HALF, np.float32)
    loss, lanes, predictions, entered = 0.0, np.zeros(WIDE, np.float32), 0, 0
    for centre in range(len(words)):
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, ends[centre])
        if centre % BLOCK == 0:
            loss += _drain(lanes)
        count = _context(places, starts[centre], centre, ends[centre], context)
        word, number = (size + words[centre]) * stride, centre // BLOCK * SETS + centre % SETS
        for step in range(rows.shape[1] if count else 0):
            outputs = _six(spare if step else word, rows, number, step)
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
    return loss + _drain(lanes), predictions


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
    rows = _negative_rows(negatives, size, stride, spare)
    places = _places(words, stride, ring, 0 if pieces is None else pieces.slots)
    contexts, means = np.empty((SHARERS, 2 * window), np.int64), np.empty(SHARERS + 1, np.int64)
    counts, own, ahead = np.empty_like(means), np.empty_like(means), np.empty_like(means)
    steps, signs = np.zeros((SHARERS + 2) * HALF, np.float32), np.zeros((SHARERS + 2) * HALF, np.float32)
    loss, lanes, predictions, entered = 0.0, np.zeros(WIDE, np.float32), 0, 0
    for number in range(len(negatives)):
        first, count = number // SETS * BLOCK, 0
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, first + BLOCK + window)
        for centre in range(first + number % SETS, min(first + BLOCK, len(words)), SETS):
            counts[count] = _context(places, starts[centre], centre, ends[centre], contexts[count])
            if counts[count]:
                means[count], own[count] = spare + (1 + 2 * count) * stride, (size + words[centre]) * stride
                ahead[count] = words[min(centre + BLOCK, last)] * stride
                _average(weights, contexts[count], counts[count], means[count], ahead[count])
                count += 1
        for step in range(rows.shape[1] if count else 0):
            outputs, upcoming = _six(spare, rows, number, step), _six(0, rows, number + 1, step)[1:]
            for i in range(count):
                store(signs, i * HALF, load_wide(SIGNS, pattern(outputs[1:], own[i], spare, step == 0)))
            more = negative_step(weights, width, means, count, own, outputs, signs, 0, rate, steps, upcoming)
            store(lanes, 0, load_wide(lanes, 0) + more)
        for i in range(count):
            _spread(weights, contexts[i], counts[i], means[i], size * stride + ahead[i])
        predictions += count
        if number % BLOCK == 0:
            loss += _drain(lanes)
    if pieces is not None:
        slide(weights, pieces, words, ring, entered, len(words) + pieces.slots)
    return loss + _drain(lanes), predictions
