"""Every kind of stored work is outdated by the same changes."""

from pathlib import Path

import numpy as np
import pytest
from helpers import toy_text, write

from embedtool import ParseSettings, SemGCNSettings
from embedtool.corpus.reading.text import Text
from embedtool.graphs.parsing import plan
from embedtool.pipeline.tasks.harness import remembered
from embedtool.runs import checkpoint
from embedtool.runs.recipe import recipe


@pytest.fixture
def upgrade(monkeypatch):
    def install():
        monkeypatch.setitem(recipe.__kwdefaults__, "version", "99")
        monkeypatch.setattr(plan, "__version__", "99")

    return install


def test_only_what_changes_a_result_counts():
    def made(text="a", name="input", **changes):
        return recipe(SemGCNSettings(**changes), write(name, text))

    assert made() == made(name="moved") == made(threads=3, device="cuda", data_dir="mirror")
    assert made(method="retrofit") == made(method="retrofit", anchor=1)
    assert len({made(), made("b"), made(anchor=1), made(seed=2), made(method="retrofit")}) == 5


def test_an_upgrade_outdates_a_build(cli, upgrade):
    write("toy.txt", toy_text(100))
    write("pairs.txt", "cat dog 9\ncat car 1\ncar auto 8\n")
    command = "build toy.txt --json -C 4 --syngcn-epochs 1 --method retrofit --suite pairs.txt"
    cli(command)
    assert set(cli(command).json["steps"].values()) == {"up to date"}
    upgrade()
    assert set(cli(command).json["steps"].values()) == {"done"}


def test_an_upgrade_outdates_a_checkpoint_and_a_finished_run(monkeypatch, upgrade):
    monkeypatch.setattr(checkpoint, "_is_due", lambda *_: True)

    def epochs_and_result(result):
        state = checkpoint.ArrayState(weights=np.zeros(1))
        epochs = list(checkpoint.Checkpoint(Path("saved"), "input").epochs(range(3), state, {}))
        return epochs, remembered(Path(), "Run", lambda: {"result": result}, "input")["result"]

    assert [epochs_and_result(1), epochs_and_result(2)] == [([0, 1, 2], 1), ([2], 1)]
    upgrade()
    assert epochs_and_result(3) == ([0, 1, 2], 3)


@pytest.mark.parametrize(("parser", "kept"), [("fast", 0), ("stanza", 1), ("spacy", 1)])
def test_an_upgrade_keeps_the_trees_of_other_parsers(monkeypatch, text, upgrade, parser, kept):
    job = Text(text, ParseSettings()), Path("out"), ParseSettings(parser=parser), True
    job[1].mkdir()
    record = plan.plan(*job) | {"done": [{"bytes": 5}]}
    monkeypatch.setattr(plan, "read_record", lambda folder: record)
    write("out/part-000000.conllu", "trees")
    assert len(plan.plan(*job)["done"]) == 1
    upgrade()
    assert len(plan.plan(*job)["done"]) == kept
