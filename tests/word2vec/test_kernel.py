"""The compiled word2vec steps against plain NumPy."""

import os
import platform
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from embedtool.compute.sampling import NegativeSource, draw, keep_thresholds, negative_tables
from embedtool.compute.simd import aligned_rows, without_padding
from embedtool.corpus.blocks import BREAK
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors.subwords import ngrams_of
from embedtool.word2vec import cbow, skipgram
from embedtool.word2vec.ngrams import compose, make_pieces
from embedtool.word2vec.softmax import output_scores, softmax_step
from embedtool.word2vec.windows import SPARE_ROWS, make_windows

RATE = 0.05
WORKED_INPUT = np.float32([0.072921, 0.172246, -0.357751])
WORKED_OUTPUT = np.float32(
    [
        [0.023074, 0.479901, 0.432148, 0.375480],
        [-0.368008, -0.424778, -0.257104, -0.148817],
        [0.422434, 0.364503, 0.467865, -0.020302],
    ]
)


def windows_of(ids, window, keep=None):
    keep = np.full(ids.max() + 1, 1 << 32) if keep is None else keep
    return make_windows(ids.astype(np.int32), np.array([[0, len(ids)]]), keep, window, 7)


def cbow_step(inputs, outputs, windows, places, centres, negatives):
    """The means of the centres' contexts against their words, and five negatives to an update."""
    words, reaches, starts, ends = windows
    around = {
        c: [places[i] for i in range(starts[c], ends[c]) if 0 < abs(i - c) <= reaches[c]] for c in centres
    }
    around = {centre: rows for centre, rows in around.items() if rows}
    if not around:
        return 0.0, 0
    truths, loss = words[list(around)], 0.0
    x = np.array([inputs[rows].mean(axis=0) for rows in around.values()])
    before = x.copy()
    for first in range(0, len(negatives), 5):
        rows = np.column_stack([truths, np.tile(negatives[first : first + 5], (len(x), 1))])
        signs = np.column_stack([np.full(len(x), -(first == 0)), rows[:, 1:] != truths[:, None]])
        scores = signs * np.einsum("id,ikd->ik", x, outputs[rows])
        loss += np.logaddexp(0, scores[signs != 0]).sum()
        steps = -RATE * signs / (1 + np.exp(-scores))
        seen = outputs[rows]
        for i, word in enumerate(truths):
            seen[i, 0] = outputs[word]  # a word that is the centre twice is read again
            outputs[word] += steps[i, 0] * x[i]
        np.add.at(outputs, rows[:, 1:], steps[:, 1:, None] * x[:, None])
        x += np.einsum("ik,ikd->id", steps, seen)
    for rows, change in zip(around.values(), x - before, strict=True):
        np.add.at(inputs, rows, change)
    return loss, len(around)


def skipgram_step(inputs, outputs, windows, places, centres, negatives, plan, window):
    """A run of words against its contexts and its negatives, each pair with its weight."""
    words, reaches, starts, ends = windows
    first, reach, loss, own = centres[0], reaches[centres[0]], 0.0, [places[c] for c in centres]
    contexts = range(max(starts[first], first - reach), min(ends[centres[-1]], first + 6 + reach))

    def weight(at, centre):
        taken_in = window + 1 - max(first - at, at - first - 5, 1)
        is_pair = at != centre and starts[at] == starts[centre]
        return is_pair * max(window + 1 - abs(at - centre), 0) / taken_in

    for step in range(plan.steps):
        true, false = contexts[step :: plan.steps], negatives[step :: plan.steps]
        pairs = np.array([[weight(at, c) for c in centres] for at in true]).reshape(-1, len(centres))
        shares = np.vstack([-pairs, np.tile(plan.negative * pairs.sum(axis=0) / len(false), (len(false), 1))])
        rows, x = [*words[list(true)], *false], inputs[own]
        scores = np.sign(shares) * (outputs[rows] @ x.T)
        loss += (abs(shares) * np.logaddexp(0, scores)).sum()
        for row, steps in zip(rows, -RATE * shares / (1 + np.exp(-scores)), strict=True):
            np.add.at(inputs, own, np.outer(steps * plan.paces[words[centres]], outputs[row]))
            outputs[row] += steps @ x
    return loss, sum(weight(at, centre) for at in contexts for centre in centres)


def job_of(is_cbow, windows, size, negative, window, random):
    """The kernel with its arguments, its plain reference, and the centres and negatives of each step."""
    length, plan = (
        len(windows.words),
        skipgram.make_plan(Word2VecSettings(window=window, negative=negative), np.arange(size) ** 2.0),
    )
    if is_cbow:  # every eighth of 64 has the same negatives
        negatives = random.integers(size, size=(cbow.sets_for(length), negative), dtype=np.int32)
        negatives[3, 0] = windows.words[11]
        sets = np.arange(length) // 64 * 8 + np.arange(length) % 8
        steps = [(np.flatnonzero(sets == number), negatives[number]) for number in np.unique(sets)]
        return (
            lambda *rows, pieces: cbow.train_cbow(*rows, windows, negatives, window, RATE, pieces),
            cbow_step,
            steps,
        )
    negatives = random.integers(size, size=(skipgram.sets_for(length), plan.drawn), dtype=np.int32)
    steps = [(np.arange(at, min(at + 6, length)), negatives[at // 48]) for at in range(0, length, 6)]
    return (
        lambda *rows, pieces: skipgram.train_skipgram(*rows, windows, negatives, plan, RATE, pieces),
        partial(skipgram_step, plan=plan, window=window),
        steps,
    )


@pytest.mark.parametrize("is_cbow", [False, True])
@pytest.mark.parametrize(
    ("dim", "negative", "window"), [(1, 1, 1), (7, 5, 3), (16, 6, 2), (33, 13, 9), (100, 5, 5), (301, 2, 4)]
)
def test_negative_sampling_equals_numpy(dim, negative, window, is_cbow):
    random, size = np.random.default_rng(dim), 149
    order = np.split(random.permutation(size), [45, 46, 48, 110])
    windows = windows_of(np.concatenate([[*sentence, BREAK] for sentence in order]), window)
    train, reference, steps = job_of(is_cbow, windows, size, negative, window, random)
    weights = aligned_rows(2 * size + SPARE_ROWS, dim)
    weights[: 2 * size, :dim] = random.normal(size=(2 * size, dim)) * dim**-0.5
    expected = weights[: 2 * size, :dim].astype(np.float64)
    plain = np.array([reference(expected[:size], expected[size:], windows, windows.words, *s) for s in steps])
    judged, counted = plain[:: 1 if is_cbow else 8].sum(axis=0)  # of skip-gram, each set's first run
    loss, *_ = train(weights, size, dim, 2 * size, pieces=None)
    np.testing.assert_allclose(weights[: 2 * size, :dim], expected, atol=5e-5)
    assert loss == pytest.approx(judged / counted * plain[:, 1].sum(), rel=1e-4)
    assert not weights[:, dim:].any()


@pytest.mark.parametrize(("negative", "window"), [(5, 5), (1, 1), (15, 10)])
def test_skipgram_expects_the_pairs_and_the_negatives_of_the_textbook(negative, window):
    """With a rate of 0 and no vectors, each pair and each negative has a loss of log 2."""
    windows = windows_of(np.tile([*range(20), BREAK], 3000), window)
    plan = skipgram.make_plan(Word2VecSettings(window=window, negative=negative), np.ones(20))
    negatives = np.zeros((skipgram.sets_for(60_000), plan.drawn), np.int32)
    weights = aligned_rows(40 + SPARE_ROWS, 4)
    loss, pairs, _ = skipgram.train_skipgram(weights, 20, 4, 40, windows, negatives, plan, 0.0, None)
    expected = 3000 * sum(2 * (20 - d) * (window + 1 - d) / window for d in range(1, window + 1))
    assert pairs == pytest.approx(expected, rel=0.01)
    assert loss == pytest.approx(pairs * (1 + negative) * np.log(2), rel=1e-3)


def test_a_rare_word_is_trained_faster_than_a_frequent_one():
    trained = np.array([160_000, 10_000, 10_000, 1])
    paces = skipgram.make_plan(Word2VecSettings(), trained).paces
    assert paces[1] == pytest.approx(2 * paces[0])
    assert np.average(np.log(paces), weights=trained) == pytest.approx(0, abs=1e-3)
    assert paces[3] == 3


@pytest.mark.parametrize("is_cbow", [False, True])
@pytest.mark.parametrize(("dim", "window", "uses"), [(7, 1, 1), (170, 4, 1), (20, 3, 75)])
def test_subwords_equal_numpy_with_a_row_for_every_ngram(dim, window, uses, is_cbow):
    """With many `uses`, every other word has a slot of its own."""
    random, length = np.random.default_rng(dim), 149
    words = [stem + end for stem in ("walk", "talk", "stalk", "é") for end in ("", "s", "ed", "ing")]
    size, windows = len(words), windows_of(np.append(random.integers(len(words), size=length), BREAK), window)
    train, reference, steps = job_of(is_cbow, windows, size, 5, window, random)
    pieces, rows = make_pieces(words, np.resize([1, uses], size), 2 * size, 2 * window + 64 if is_cbow else 6)
    pieces = pieces._replace(cuts=pieces.cuts * 0)
    weights = aligned_rows(2 * size + rows + SPARE_ROWS + 2 * pieces.slots, dim)
    weights[: 2 * size, :dim] = random.normal(size=(2 * size, dim)) * dim**-0.5

    parts = [[word, *ngrams_of([word]).hashes.tolist()] for word in words]
    table = {part: np.zeros(dim) for some in parts for part in some}
    for row, word in enumerate(words):
        table[word] += weights[row, :dim] * pieces.own_shares[row] * len(parts[row])
    outputs, inputs = weights[size : 2 * size, :dim].astype(np.float64), np.zeros((length, dim))
    inputs = np.pad(inputs, ((0, size), (0, 0)))
    entered, copies, homed = 0, inputs.copy(), np.flatnonzero(pieces.homes)
    slots = [length + word if word in homed else place for place, word in enumerate(windows.words)]
    assert len(homed) == size // 2 * (uses > 1)
    periods = pieces.periods.tolist()

    def leave(word, slot):
        for part in parts[word]:
            table[part] += inputs[slot] - copies[slot]

    def enter(word, slot):
        inputs[slot] = copies[slot] = np.mean([table[part] for part in parts[word]], 0)

    for word in homed:
        enter(word, length + word)
    for centres, negatives in [*steps, ([], [])]:
        end = length + pieces.slots
        if len(centres):
            end = (centres[0] // 64 + 1) * 64 + window if is_cbow else centres[0] + 6
        for place in range(entered, end):
            if 0 <= (old := place - pieces.slots) < length and slots[old] == old:
                leave(windows.words[old], old)
            if place < length and place * 0x9E3779B9 % 2**32 * periods[windows.words[place]] < 2**32:
                leave(windows.words[place], slots[place])
                enter(windows.words[place], slots[place])
        entered = max(entered, end)
        if len(centres):
            reference(inputs, outputs, windows, slots, centres, negatives)
    for word in homed:
        leave(word, length + word)

    compose(weights, pieces, 2 * size + rows, False)
    train(weights, size, dim, 2 * size + rows, pieces=pieces)
    compose(weights, pieces, 2 * size + rows, False)
    compose(weights, pieces, 2 * size + rows, True)
    expected = [np.mean([table[part] for part in some], 0) for some in parts]
    np.testing.assert_allclose(weights[: 2 * size, :dim], [*expected, *outputs], atol=5e-5)
    assert rows - 2 * len(homed) < len(table) / 3


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86-64 processor")
def test_the_kernel_is_right_without_avx(tmp_path):
    target = {"NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", f"{__file__}::test_negative_sampling_equals_numpy"]
    result = subprocess.run(command, env=os.environ | target, capture_output=True, text=True)
    assert "12 passed" in result.stdout, result.stdout


def test_the_worked_softmax_step():
    outputs = np.ascontiguousarray(WORKED_OUTPUT.T)
    scores = np.array([-0.212832, -0.168573, -0.180152, 0.009010])
    np.testing.assert_allclose(output_scores(WORKED_INPUT, outputs), scores, atol=1e-6)
    probabilities = np.exp(scores) / np.exp(scores).sum()
    errors = probabilities - [0, 0, 1, 0]
    loss, change = softmax_step(WORKED_INPUT, outputs, np.int32([2]), 0.1)
    assert loss == pytest.approx(-np.log(probabilities[2]), abs=1e-5)
    np.testing.assert_allclose(change, -0.1 * WORKED_OUTPUT @ errors, atol=1e-6)
    np.testing.assert_allclose(outputs, WORKED_OUTPUT.T - 0.1 * np.outer(errors, WORKED_INPUT), atol=1e-6)


def test_windows_are_drawn_evenly_and_stop_at_sentence_ends():
    words, reaches, starts, ends = windows_of(np.array([0] * 20_000 + [BREAK] + [1] * 9 + [BREAK]), 4)
    assert (starts == np.where(words, 20_000, 0)).all()
    assert (ends == np.where(words, 20_009, 20_000)).all()
    np.testing.assert_allclose(np.bincount(reaches) / len(reaches), [0, 0.25, 0.25, 0.25, 0.25], atol=0.015)


def test_subsampling_follows_the_formula():
    counts = np.array([90_000, 9_900, 100])
    words = windows_of(np.repeat([0, 1, 2], counts), 1, keep_thresholds(counts, 0.01))[0]
    ratio = 0.01 / (counts / counts.sum())
    np.testing.assert_allclose(np.bincount(words) / counts, np.minimum(np.sqrt(ratio) + ratio, 1), atol=0.015)


@pytest.mark.parametrize("parts", [1, 3])
def test_negatives_follow_the_counts_to_the_power_three_quarters(parts):
    counts = 10_000 // np.arange(1, 30)
    drawn = np.concatenate(
        [draw(table, 200_000, seed) for seed, table in enumerate(negative_tables(counts, parts))]
    )
    np.testing.assert_allclose(
        np.bincount(drawn) / len(drawn), counts**0.75 / (counts**0.75).sum(), atol=0.003
    )


def test_each_of_many_threads_draws_from_half_of_the_words():
    drawn = NegativeSource(np.ones(4000), 64).draw(100_000, 1, 63)
    assert len(set(drawn.tolist())) == pytest.approx(2000, abs=2)


@pytest.mark.parametrize(("rows", "dim"), [(1, 1), (1500, 7), (600, 16), (513, 100)])
def test_rows_keep_their_values_without_their_padding(rows, dim):
    aligned = aligned_rows(rows + 40, dim)
    aligned[:, :dim] = values = np.random.default_rng(0).random((rows + 40, dim), np.float32)
    packed = without_padding(aligned, rows, dim)
    np.testing.assert_array_equal(packed, values[:rows])
    assert packed.base.nbytes == packed.nbytes
