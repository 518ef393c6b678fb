"""The windows of a stretch of the corpus, and where their rows are.

Threads share the weights without locks. Rows 0 to N - 1 of `weights` are the input matrix and the next
N the output matrix. After them come any n-grams, and then each thread's spare rows and its ring.
"""

from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.sampling import random_bits
from embedtool.compute.simd import WIDE
from embedtool.corpus.blocks import BREAK

SHARERS = 8  # the steps of skip-gram, and the windows of CBOW, that have one set of negatives
SPARE_ROWS = 1 + 2 * SHARERS  # one that stands in for a row to ignore, and CBOW's means with a copy of each


class Windows(NamedTuple):
    words: Array
    reaches: Array  # drawn for each word
    starts: Array  # of its sentence
    ends: Array


@kernel
def make_windows(ids: Array, spans: Array, keep: Array, window: int, seed: int) -> Windows:
    """Of the words that survive subsampling in `spans` of `ids`."""
    words = np.empty((spans[:, 1] - spans[:, 0]).sum() + 1, np.int32)
    reaches, starts, ends = np.empty_like(words), np.empty_like(words), np.empty_like(words)
    count = first = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1] + 1):
            word = ids[np.uint64(position)] if position < spans[span, 1] else BREAK
            if word == BREAK:
                for centre in range(first, count):
                    starts[np.uint64(centre)], ends[np.uint64(centre)] = first, count
                first = count
            else:
                high, low = random_bits(seed, position)
                words[np.uint64(count)], reaches[np.uint64(count)] = word, 1 + ((high * window) >> 32)
                count += low < keep[np.uint64(word)]
    return Windows(words[:count], reaches[:count], starts[:count], ends[:count])


@inlined
def window_of(windows: Windows, centre: int) -> tuple[int, int]:
    """Where it starts and ends."""
    at = np.uint64(centre)
    reach = windows.reaches[at]
    return max(windows.starts[at], centre - reach), min(windows.ends[at], centre + reach + 1)


@inlined
def drain(lanes: Array) -> float:
    """float32 would lose small terms in a long sum."""
    total = 0.0
    for lane in range(WIDE):
        total, lanes[lane] = total + lanes[lane], 0
    return total
