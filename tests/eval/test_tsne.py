import numpy as np
import pytest
from sklearn.manifold import TSNE, trustworthiness

from embedtool.compute.arrays import unit_rows
from embedtool.eval.report.tsne import tsne


def test_it_keeps_neighbours_as_well_as_scikit_learn():
    random = np.random.default_rng(0)
    rows = np.repeat(random.normal(size=(12, 30)), 10, axis=0) + random.normal(size=(120, 30))
    rows = unit_rows(rows.astype(np.float32))
    theirs = TSNE(perplexity=20, random_state=0).fit_transform(rows)
    assert trustworthiness(rows, tsne(rows, 20)) > trustworthiness(rows, theirs) - 0.02


@pytest.mark.parametrize("rows", [np.zeros((3, 4)), np.ones((9, 1)), np.eye(3)])
def test_points_that_cannot_be_told_apart_get_places(rows):
    assert np.isfinite(tsne(rows.astype(np.float32), len(rows) / 3)).all()
