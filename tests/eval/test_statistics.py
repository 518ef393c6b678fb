import numpy as np
import pytest
from helpers import random_vectors, write
from scipy.stats import spearmanr

from embedtool import EvalSettings, Vectors, evaluate
from embedtool.eval.statistics import Outcome, paired_test, spearman, weighted_mean


def accuracy(right, seed=1):
    return Outcome(len(right), len(right), len(right), weighted_mean(np.asarray(right, float)), seed)


def test_a_weighted_spearman_is_scipys_on_the_repeated_items():
    x, y, weights = np.random.default_rng(0).integers(5, size=(3, 40))
    expected = spearmanr(x.repeat(weights), y.repeat(weights))[0]
    assert spearman(x, y)(weights[None].astype(float))[0] == pytest.approx(expected)


def test_the_interval_of_an_accuracy_is_the_textbook_one():
    margin = 1.96 * np.sqrt(0.3 * 0.7 / 1000)
    assert accuracy(np.arange(1000) < 300).interval() == pytest.approx(
        (0.3 - margin, 0.3 + margin), abs=0.004
    )


def test_pairing_finds_a_small_steady_gain_that_the_intervals_hide():
    first, second = accuracy(np.arange(1000) < 300), accuracy(np.arange(1000) < 315)
    difference, low, _, p_value = paired_test(first, second)
    assert second.interval()[0] < first.score
    assert (difference, low > 0, p_value < 0.01) == (pytest.approx(0.015), True, True)
    assert paired_test(first, first) == (0, 0, 0, 1)


def test_equally_good_sets_seldom_differ():
    random = np.random.default_rng(0)
    p_values = [paired_test(*(accuracy(random.random(100) < 0.5) for _ in "ab"))[3] for _ in range(100)]
    assert 1 <= np.sum(np.array(p_values) < 0.05) <= 10


def test_sets_are_compared_on_the_items_that_all_cover():
    full = random_vectors(f"w{i}" for i in range(30))
    part = Vectors(full.words[:20], full.matrix[:20])
    suite = write("pairs", "".join(f"w{i} w{i + 1} {i % 7}\n" for i in range(29)))
    evaluation = evaluate({"full": full, "part": part}, [suite])
    assert [(r.covered, r.common_items) for r in evaluation.results] == [(29, 19), (19, 19)]
    assert evaluation.results[0].common_score == evaluation.results[1].score != evaluation.results[0].score
    assert (evaluation.comparisons[0].difference, evaluation.comparisons[0].items) == (0, 19)
    lows = [evaluate(full, [suite], EvalSettings(seed=seed)).results[0].low for seed in (1, 2)]
    assert evaluation.results[0].low == lows[0] != lows[1]
