"""Skip-gram with negative sampling over a stretch of the corpus, a run of six neighbouring words at a time.

The words of a run have nearly the same contexts, and share their negatives. So one step trains them all.
"""

import math
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import LANES, loader, store, total
from embedtool.settings.stages import Word2VecSettings
from embedtool.word2vec.ngrams import Pieces, input_place, slide
from embedtool.word2vec.step import HALF, HELD, negative_step
from embedtool.word2vec.windows import SHARERS, SPARE_ROWS, Windows

# These hold at the usual rate. A higher one is noisier, and gets more negatives, more steps and evener paces.
_USUAL_RATE, _USUAL_EPOCHS = 0.025, 5
_SERVED = 3  # of a word's contexts, by one negative
_MOST_PAIRS = 50  # of a word in one step, counting negatives. More would overshoot
_PACE_POWER, _SLOWEST, _FASTEST = 0.25, 0.3, 3
_load_half = loader(HALF)
_BETWEEN = np.array(
    [[[a <= i < b for i in range(HALF)] for b in range(HALF)] for a in range(HALF)], np.float32
)


class Plan(NamedTuple):
    negative: int  # for each context
    drawn: int  # the negatives in a set, which stand for all those
    steps: int  # that a run's rows are dealt into
    nearness: Array  # the weight of a context, by its place from `window` before a run, for each word of it
    paces: Array  # each word's rate, as a multiple of the usual


def make_plan(settings: Word2VecSettings, trained: Array) -> Plan:
    """`trained` is how often each word is.

    Two words d apart are a pair with the chance (window + 1 - d) / window. A run takes in the contexts
    within one drawn reach of its ends, so a pair's weight is its chance over that of being taken in.
    """
    window, negative = settings.window, settings.negative
    places = np.arange(-window, HELD + window)[:, None]
    distances, beyond = abs(places - np.arange(HALF)), np.maximum(-places, places + 1 - HELD).clip(1)
    nearness = (window + 1 - distances).clip(0) / (window + 1 - beyond) * (distances > 0)
    excess = max(settings.learning_rate / _USUAL_RATE, 1)
    drawn = math.ceil(negative * (window + 1) / max(_SERVED / excess**2, 1))
    steps = min(math.ceil((1 + negative) * (window + 1) * excess / _MOST_PAIRS), drawn)
    logs = np.log(np.maximum(trained, 1))
    paces = np.exp(_PACE_POWER * (np.average(logs, weights=np.exp(logs)) - logs))
    paces = paces.clip(_SLOWEST, max(_FASTEST / excess / max(settings.epochs / _USUAL_EPOCHS, 1), 1))
    return Plan(negative, drawn, steps, nearness.astype(np.float32), paces.astype(np.float32))


def sets_for(words: int) -> int:
    return words // (HELD * SHARERS) + 2  # the last set is only prefetched


@inlined
def _six(values: Array, first: int) -> tuple[int, ...]:
    at = values[first:]
    return at[0], at[1], at[2], at[3], at[4], at[5]


@kernel
def train_skipgram(
    weights: Array,
    size: int,
    dim: int,
    spare_row: int,
    windows: Windows,
    negatives: Array,
    plan: Plan,
    rate: float,
    pieces: Pieces | None,
) -> tuple[float, int, int]:
    """The summed loss, the number of predictions that it stands for, and that of the dot products.

    The loss is judged by each set's first run, since the later ones find its negatives already pushed away.
    """
    words, reaches, starts, ends = windows
    stride, width, window = weights.shape[1], -(-dim // LANES) * LANES, (len(plan.nearness) - HELD) // 2
    spare, ring = spare_row * stride, (spare_row + SPARE_ROWS) * stride
    room = len(words) + 2 * HELD + window
    places, outputs, paces = np.empty(room, np.int64), np.empty(room, np.int64), np.zeros(room, np.float32)
    for at in range(room):  # numba takes seconds to compile the same on whole arrays
        places[at] = outputs[at] = spare
        if at < len(words):
            places[at], outputs[at] = (
                input_place(words, at, stride, ring, pieces),
                (size + words[at]) * stride,
            )
            paces[at] = plan.paces[words[at]]
    most = len(plan.nearness) + plan.drawn + 2
    rows = np.empty(most, np.int64)
    shares, steps = np.zeros(most * HALF, np.float32), np.empty(most * HALF, np.float32)
    loss, judged, predictions, products, entered = 0.0, 0.0, 0.0, 0, 0
    for run, first in enumerate(range(0, len(words) + HELD, HELD)):  # the last run only empties the ring
        if pieces is not None:
            entered = slide(weights, pieces, words, ring, entered, first + HELD)
        if first >= len(words):
            break
        length, number = min(HELD, len(words) - first), run // SHARERS
        low = max(starts[first], first - reaches[first])
        high = min(ends[first + length - 1], first + HELD + reaches[first])
        one, other = (
            negatives[number + 1, 2 * run % plan.drawn],
            negatives[number + 1, (2 * run + 1) % plan.drawn],
        )
        upcoming = _six(places, first + HELD) + _six(outputs, first + HELD + window)
        upcoming_rows = (*upcoming, (size + one) * stride, (size + other) * stride)
        for step in range(plan.steps):
            count, weight = 0, _load_half(_BETWEEN, 0)
            for at in range(low + step, high, plan.steps):
                mask = _BETWEEN[max(starts[at] - first, 0), min(ends[at] - first, HELD)]
                share = _load_half(plan.nearness[at - first + window], 0) * _load_half(mask, 0)
                store(shares, count * HALF, 0 - share)
                rows[count], count, weight = outputs[at], count + 1, weight + share
            own = range(step, plan.drawn, plan.steps)
            for at in own:
                store(shares, count * HALF, weight * (plan.negative / len(own)))
                rows[count], count = (size + negatives[number, at]) * stride, count + 1
            held, pace = _six(places, first), _six(paces, first)
            more = negative_step(
                weights, width, rows, count, None, held, shares, rate, pace, steps, upcoming_rows
            )
            if run % SHARERS == 0:
                loss, judged = loss + total(more), judged + total(weight)
            predictions, products = predictions + total(weight), products + count * length
    return loss * predictions / judged if judged else 0.0, round(predictions), products
