"""The kernels against plain torch."""

import numpy as np
import pytest
import torch

from embedtool.compute.arrays import unit_rows
from embedtool.texts.batches import batches, whole
from embedtool.texts.step import DAMPING, TEMPERATURE, Learner

ROWS, RATE = 203, 0.7


def problem(dim):
    rng = np.random.default_rng(0)
    bounds = np.cumsum([0, *rng.integers(1, 40, 90)])
    ids, texts = (rng.zipf(1.3, bounds[-1]) % ROWS).astype(np.int32), whole(bounds, np.arange(90))
    stream = batches(texts[:70], rng.integers(70, size=(70, 5)), texts[70:].reshape(-1, 2, 4), rng)
    table = unit_rows(rng.normal(size=(ROWS, dim))).astype(np.float32)
    return ids, table, rng.uniform(0.2, 3, ROWS), rng.uniform(0, 0.4, ROWS), stream


class Reference:
    def __init__(self, ids, table, weights, rates):
        self.ids, self.table = ids, torch.tensor(table, dtype=torch.float64, requires_grad=True)
        self.weights, self.rates, self.sums = torch.tensor(weights), torch.tensor(rates), DAMPING

    def units(self, texts):
        kept = ([self.ids[at] for at in range(a, b) if not c <= at < d] for a, b, c, d in texts)
        sums = [self.weights[rows] @ self.table[rows] for rows in map(list, kept)]
        return torch.nn.functional.normalize(torch.stack(sums))

    def learn(self, loss):
        [gradient] = torch.autograd.grad(loss, self.table)
        self.sums = self.sums + gradient.square().sum(1)
        self.table.data -= (RATE * self.rates / self.sums.sqrt())[:, None] * gradient


@pytest.mark.parametrize("dim", [5, 256])
def test_steps_equal_those_of_torch(dim):
    ids, table, weights, rates, stream = problem(dim)
    reference = Reference(ids, table, weights, rates)
    learner = Learner(ids, table, weights, rates)
    for queries, answers in (next(stream) for _ in range(3)):
        scores = reference.units(queries) @ reference.units(answers).T / TEMPERATURE
        loss = torch.nn.functional.cross_entropy(scores, torch.arange(len(queries)), reduction="sum")
        reference.learn(TEMPERATURE * loss)
        assert learner.contrast(queries, answers, RATE) == pytest.approx(loss.item() / len(queries), 1e-3)
    targets = unit_rows(table[: len(answers)])
    cosines = (reference.units(answers) * torch.tensor(targets)).sum(1)
    reference.learn(-cosines.sum())
    assert learner.imitate(answers, targets, RATE) == pytest.approx(1 - cosines.mean().item(), 1e-3)
    np.testing.assert_allclose(table, reference.table.detach(), atol=2e-4)
