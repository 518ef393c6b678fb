"""Any device but `cpu` takes the paths that a GPU takes, so `cpu:0` tries them on every machine."""

import threading

import numpy as np
import pytest
import torch
from essays import essays, write_columns
from helpers import random_vectors, snapshot
from stories import stories, write_ecpe

from embedtool import Vectors
from embedtool.eval import analogy_torch
from embedtool.eval.analogy import answer
from embedtool.eval.benchmark import Lookup
from embedtool.neural.devices import prefetched

CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


def test_batches_are_prepared_ahead_and_in_order():
    third = threading.Event()

    def prepare(number):
        if number == 2:
            third.set()
        return np.array([number], np.int32), None

    batches = prefetched(prepare, range(20), torch.device("cpu:0"))
    first, _ = next(batches)
    assert third.wait(30)
    assert first.dtype == torch.int64
    assert [first.item(), *(batch[0].item() for batch in batches)] == list(range(20))


@pytest.mark.parametrize("device", ["cpu:0", CUDA])
@pytest.mark.parametrize("limit", [3, 1100])
def test_analogies_in_torch_equal_the_kernels(monkeypatch, device, limit):
    monkeypatch.setattr(analogy_torch, "_SCORES", 300 * 256)
    start = random_vectors(f"{'wW'[n % 2]}{n // 2}" for n in range(1300))
    start.matrix[700] = 0
    lookup = Lookup(Vectors(start.words, start.matrix), keep_case=False)
    given = 2 * np.random.default_rng(1).integers(limit // 2 + 1, size=(300, 3))
    given[0, 0] = -1  # the mean vector
    assert np.array_equal(answer(lookup, given, limit, 1, device), answer(lookup, given, limit, 1))


@pytest.mark.parametrize(
    "command",
    [
        "semgcn start.vec",
        "semgcn start.vec --loss predict",
        "tagger train essays.dat --vectors start.vec --hidden 8 -o model",
        "pairs train stories.txt --vectors start.vec --hidden 8 -o model",
    ],
)
def test_preparing_ahead_changes_no_number(cli, text, command):
    random_vectors(sorted(set(text.read_text().lower().replace(".", "").split())), 8).save("start.vec")
    write_columns("essays.dat", essays(20))
    write_ecpe("stories.txt", stories(30))
    plain, ahead = (
        cli(f"{command} --epochs 2 --threads 1 --json --device", d).json for d in ("cpu", "cpu:0")
    )
    assert plain["losses"] == ahead["losses"]


@pytest.mark.parametrize("command", ["eval", "syngcn --parses toy.conllu", "semgcn", "build toy.txt"])
def test_a_missing_gpu_is_refused_before_any_work(cli, trained, command):
    before = snapshot(".")
    assert "Use --device cpu" in cli(f"{command} --device cuda:99", status=1).err
    assert snapshot(".") == before
