"""The windows of a stretch of the corpus, and the rows that skip-gram and CBOW train for each.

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
from embedtool.compute.simd import WIDE
from embedtool.corpus.tally import BREAK
from embedtool.word2vec.step import NEGATIVES

SETS, SHARERS = 8, 8  # a block's sets of negatives, and the windows that have each
BLOCK = SETS * SHARERS
SPARE_ROWS = 1 + 2 * SHARERS  # one for outputs to ignore, and CBOW's means with a copy of each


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
def negative_rows(negatives: Array, size: int, stride: int, spare: int) -> Array:
    """(set, step, five rows). The spare row fills the last five, and one more block."""
    sets, each = negatives.shape
    rows = np.full((sets + SETS, -(-each // NEGATIVES), NEGATIVES), spare, np.int64)
    for row in range(sets):
        for k in range(each):
            rows[row, k // NEGATIVES, k % NEGATIVES] = (size + negatives[row, k]) * stride
    return rows


@kernel
def input_places(words: Array, stride: int, ring: int, slots: int) -> Array:
    """Of each word's input: its own row, or with n-grams its slot of the ring."""
    places = np.empty(len(words), np.int64)
    for at in range(len(words)):
        places[at] = ring + 2 * stride * (at % slots) if slots else words[at] * stride
    return places


@inlined
def six_outputs(word: int, rows: Array, number: int, step: int) -> Any:
    five = rows[np.uint64(number), np.uint64(step)]
    return word, five[0], five[1], five[2], five[3], five[4]


@inlined
def find_context(places: Array, start: int, centre: int, end: int, context: Array) -> int:
    for position in range(start, end - 1):
        context[np.uint64(position - start)] = places[np.uint64(position + (position >= centre))]
    return end - start - 1


@inlined
def drain(lanes: Array) -> float:
    """float32 would lose small terms in a long sum."""
    total = 0.0
    for lane in range(WIDE):
        total, lanes[lane] = total + lanes[lane], 0
    return total
