"""The compiled word2vec steps against plain NumPy."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from embedtool.compute.sampling import NegativeSource, draw, keep_thresholds, negative_tables
from embedtool.compute.simd import aligned_rows, without_padding
from embedtool.corpus.tally import BREAK
from embedtool.vectors.subwords import ngrams_of
from embedtool.word2vec.cbow import train_cbow
from embedtool.word2vec.ngrams import compose, make_pieces
from embedtool.word2vec.skipgram import train_skipgram
from embedtool.word2vec.softmax import output_scores, softmax_step
from embedtool.word2vec.windows import SPARE_ROWS, make_windows, sets_for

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


def batches_of(windows, cbow):
    """The centres that are trained at once, and their set of negatives: every eighth of 64 has the same."""
    sets = [centre // 64 * 8 + centre % 8 for centre in range(len(windows[0]))]
    if not cbow:
        return [([centre], number) for centre, number in enumerate(sets)]
    return [(np.flatnonzero(np.equal(sets, number)), number) for number in sorted(set(sets))]


def reference_step(inputs, outputs, windows, places, centres, negatives, cbow):
    """Context rows, or their means, against their words and five negatives to an update."""
    words, starts, ends = windows
    around = {c: [places[i] for i in range(starts[c], ends[c]) if i != c] for c in centres}
    groups = [(words[c], some) for c, rows in around.items() if rows for some in ([rows] if cbow else rows)]
    if not groups:
        return 0.0
    truths, loss = np.array([word for word, _ in groups]), 0.0
    x = np.array([np.atleast_2d(inputs[rows]).mean(axis=0) for _, rows in groups])
    before = x.copy()
    for first in range(0, len(negatives), 5):
        rows = np.column_stack([truths, np.tile(negatives[first : first + 5], (len(x), 1))])
        signs = np.column_stack([np.full(len(x), -(first == 0)), rows[:, 1:] != truths[:, None]])
        scores = signs * np.einsum("id,ikd->ik", x, outputs[rows])
        loss += np.logaddexp(0, scores[signs != 0]).sum()
        steps = -RATE * signs / (1 + np.exp(-scores))
        seen = outputs[rows]
        for i, word in enumerate(truths):
            if cbow:  # a word that is the centre twice is read again
                seen[i, 0] = outputs[word]
            outputs[word] += steps[i, 0] * x[i]
        np.add.at(outputs, rows[:, 1:], steps[:, 1:, None] * x[:, None])
        x += np.einsum("ik,ikd->id", steps, seen)
    for (_, rows), change in zip(groups, x - before, strict=True):
        np.add.at(inputs, rows, change)
    return loss


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize(
    ("dim", "negative", "window"), [(1, 1, 1), (7, 5, 3), (16, 6, 2), (33, 13, 9), (100, 5, 5), (301, 2, 4)]
)
def test_negative_sampling_equals_numpy(dim, negative, window, cbow):
    random, size = np.random.default_rng(dim), 150
    order = np.split(random.permutation(size), [45, 46, 48, 110])
    windows = windows_of(np.concatenate([[*sentence, BREAK] for sentence in order]), window)
    negatives = random.integers(size, size=(sets_for(size), negative), dtype=np.int32)
    negatives[3, 0] = windows[0][11]
    weights = aligned_rows(2 * size + SPARE_ROWS, dim)
    weights[: 2 * size, :dim] = random.normal(size=(2 * size, dim)) * dim**-0.25
    expected = weights[: 2 * size, :dim].astype(np.float64)
    expected_loss = sum(
        reference_step(
            expected[:size], expected[size:], windows, windows[0], centres, negatives[number], cbow
        )
        for centres, number in batches_of(windows, cbow)
    )
    train = train_cbow if cbow else train_skipgram
    loss, _ = train(weights, size, dim, 2 * size, windows, negatives, window, RATE, None)
    np.testing.assert_allclose(weights[: 2 * size, :dim], expected, atol=5e-5)
    assert loss == pytest.approx(expected_loss, rel=1e-4)
    assert not weights[:, dim:].any()


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize(("dim", "window"), [(7, 1), (170, 4)])
def test_subwords_equal_numpy_with_a_row_for_every_ngram(dim, window, cbow):
    random, length = np.random.default_rng(dim), 150
    words = [stem + end for stem in ("walk", "talk", "stalk", "é") for end in ("", "s", "ed", "ing")]
    size, windows = len(words), windows_of(np.append(random.integers(len(words), size=length), BREAK), window)
    negatives = random.integers(size, size=(sets_for(length), 5), dtype=np.int32)
    pieces, rows = make_pieces(words, np.ones(size), 2 * size, 2 * window + (64 if cbow else 1))
    pieces = pieces._replace(cuts=pieces.cuts * 0)
    weights = aligned_rows(2 * size + rows + SPARE_ROWS + 2 * pieces.slots, dim)
    weights[: 2 * size, :dim] = random.normal(size=(2 * size, dim)) * dim**-0.25

    parts = [[word, *ngrams_of([word]).hashes.tolist()] for word in words]
    table = {part: np.zeros(dim) for some in parts for part in some}
    for row, word in enumerate(words):
        table[word] += weights[row, :dim] * pieces.own_shares[row] * len(parts[row])
    outputs, inputs = weights[size : 2 * size, :dim].astype(np.float64), np.zeros((length, dim))
    entered, copies = 0, inputs.copy()
    for centres, number in [*batches_of(windows, cbow), ([], 0)]:
        end = length + pieces.slots
        if len(centres):
            end = (number // 8 + 1) * 64 + window if cbow else windows[2][centres[0]]
        for place in range(entered, end):
            if 0 <= (old := place - pieces.slots) < length:
                for part in parts[windows[0][old]]:
                    table[part] += inputs[old] - copies[old]
            if place < length:
                inputs[place] = copies[place] = np.mean([table[part] for part in parts[windows[0][place]]], 0)
        entered = max(entered, end)
        reference_step(inputs, outputs, windows, range(length), centres, negatives[number], cbow)

    train = train_cbow if cbow else train_skipgram
    train(weights, size, dim, 2 * size + rows, windows, negatives, window, RATE, pieces)
    compose(weights, pieces, (2 * size + rows) * weights.shape[1])
    expected = [np.mean([table[part] for part in some], 0) for some in parts]
    np.testing.assert_allclose(weights[: 2 * size, :dim], [*expected, *outputs], atol=5e-5)
    assert rows < len(table) / 3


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
    words, starts, ends = windows_of(np.array([0] * 20_000 + [BREAK] + [1] * 9 + [BREAK]), 4)
    assert (words[starts] == words).all()
    assert (words[ends - 1] == words).all()
    reaches = (np.arange(len(words)) - starts)[4:20_000]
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
