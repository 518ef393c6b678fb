"""SemGCN goes on from its last result, and trains only what is new."""

import numpy as np
import pytest
from helpers import mean_cosine, random_vectors, write

from embedtool import SemGCNSettings, Vectors
from embedtool.compute.arrays import unit_rows
from embedtool.graphs.semgcn import trainer
from embedtool.graphs.semgcn.composed import with_composed
from embedtool.graphs.semgcn.torch_engine import TorchEngine
from embedtool.runs.stage import Growth, Job
from embedtool.stages.semgcn import train

PAIRS = [(f"one{number}", f"other{number}") for number in range(220)]
OLD, NEW = PAIRS[:200], PAIRS[200:]


@pytest.fixture(params=["cpu", "torch"])
def trained(request, monkeypatch):
    if request.param == "torch":
        monkeypatch.setattr(trainer, "CpuEngine", TorchEngine)
    lexicon = f"synonym={write('pairs.csv', ''.join(f'{a},{b}{chr(10)}' for a, b in PAIRS))}"
    rows = random_vectors([word for pair in PAIRS for word in pair], 32)

    def run(pairs, last=None, **changes):
        size = 2 * len(pairs)
        start = Vectors(rows.words[:size], rows.matrix[:size], np.full(size, 50))
        settings = SemGCNSettings(wordnet="none", lexicon=[lexicon], threads=1, **changes)
        return train(None, start, settings, Job(growth=last and Growth(last, None, None, None)))[0]

    return run


def test_new_words_meet_their_synonyms_and_old_ones_stay(trained):
    last, afresh = trained(OLD), trained(PAIRS, seed=2)
    grown = trained(PAIRS, last, seed=2)
    assert mean_cosine(grown, NEW) > 0.7 * mean_cosine(afresh, NEW) > 0.3
    assert (unit_rows(last.matrix) * unit_rows(grown.matrix[: len(last)])).sum(axis=1).min() > 0.98


def test_with_nothing_new_it_gives_its_last_result(trained):
    last = trained(OLD)
    np.testing.assert_allclose(trained(OLD, last, seed=2).matrix, last.matrix, atol=0.01)


def test_other_settings_start_afresh(trained):
    grown = trained(PAIRS, trained(OLD), anchor=0.5)
    np.testing.assert_allclose(grown.matrix, trained(PAIRS, anchor=0.5).matrix, atol=1e-5)


def test_a_word_that_came_last_is_still_frequent_beside_a_composed_term():
    start = Vectors(["heart", "rate", "hr"], np.eye(3), [5, 6, 70])
    found = with_composed(start, [("hr", "heart rate")])
    assert [found.words[row] for row in found.by_frequency] == ["hr", "rate", "heart", "heart rate"]
