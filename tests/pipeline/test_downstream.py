"""Each task is one that only vectors can solve: its test has words that training never saw."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from helpers import random_vectors, write

from embedtool import Vectors

KINDS = ["beast", "drink", "town"]
NAMES = [a + b + c for a in "bdfgklmn" for b in "aeiou" for c in "prstvz"]
KIND_OF = {name: KINDS[Random(name).randrange(3)] for name in NAMES}
PARTS = {"train": NAMES[::2], "test": NAMES[1::2]}
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


@pytest.fixture(autouse=True)
def _vectors():
    words = [*NAMES, *KINDS, "which", "and"]
    kinds = [[KIND_OF.get(word, word) == kind for kind in KINDS] + [0] * 5 for word in words]
    Vectors(words, kinds + 0.1 * random_vectors(words, 8).matrix).save("good.npz")


def trio(names, random):
    """A word of each kind."""
    return random.sample(
        [random.choice([name for name in names if KIND_OF[name] == kind]) for kind in KINDS], 3
    )


def tags(names, random):
    return "".join(
        f"{name}\tB-{KIND_OF[name]}\n" + "\n" * (at % 3 == 2)
        for at, name in enumerate(random.choices(names, k=600))
    )


def qa(names, random):
    paragraphs = [
        {
            "context": " and ".join(words),
            "qas": [{"question": f"which {KIND_OF[word]}?", "answers": [{"text": word}]} for word in words],
        }
        for words in (trio(names, random) for _ in range(80))
    ]
    return json.dumps({"data": [{"title": "all", "paragraphs": paragraphs}]})


def coref(names, random):
    lines = (
        "".join(f"d 0 0 {name} ({KINDS.index(KIND_OF[name])})\n" for name in random.choices(names, k=35))
        for _ in range(15)
    )
    return "".join(f"#begin document\n{each}\n#end document\n" for each in lines)


def classify(names, random):
    return "".join(f"{KIND_OF[name]}\twhich {name}\n" for name in random.sample(names, len(names)))


def sts(names, random):
    pairs = (random.sample(names, 2) for _ in range(200))
    return "".join(f"which {a},which {b},{4.5 * (KIND_OF[a] == KIND_OF[b])}\n" for a, b in pairs)


def command(task):
    for part, names in PARTS.items():
        write(f"{part}.txt", task(names, Random(0)))
    train = "--train train.txt" * (task is not sts)
    return f"downstream {task.__name__} {train} --test test.txt --vectors random --vectors good.npz -C 8"


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize("task", [tags, qa, coref])
def test_a_network_learns_from_good_vectors_and_not_from_random_ones(cli, task, device):
    summary = cli(f"{command(task)} --seeds 1 --epochs 6 --device {device} --json").json
    chance, good = summary["results"]
    assert (chance["vectors"], good["vectors"]) == ("random", "good.npz")
    assert good["score"] > max(
        0.85, chance["score"] + 0.2, *(each["score"] + 0.2 for each in summary["baselines"])
    )


@pytest.mark.parametrize("task", [sts, classify])
def test_texts_are_told_apart_by_good_vectors(cli, task):
    summary = cli(f"{command(task)} --json").json
    chance, good = summary["results"]
    assert good["score"] > max(0.6, chance["score"] + 0.3)
    assert chance["score"] == pytest.approx(np.mean(chance["values"]))
    assert len(set(chance["values"])) > 1
    assert summary["comparisons"][0]["p_value"] < 0.01


def test_only_what_is_missing_or_changed_is_run_again(cli):
    first = cli(f"{command(classify)} --seeds 1")
    assert "good.npz scores highest" in first.out
    assert cli(f"{command(classify)} --seeds 2").err.count("already done") == 2
    random_vectors(NAMES).save("good.npz")
    assert cli(f"{command(classify)} --seeds 2").err.count("already done") == 2


def test_the_table_joins_the_report_once(cli):
    Path("good.npz").rename("<b>.npz")
    write("pairs.csv", "bap,bar,1\nbap,bas,2\nbap,bat,3\n")
    cli("eval <b>.npz --suite pairs.csv --report r.html")
    for name in ("r.html", "r.html", "new.html"):
        cli(command(sts).replace("good", "<b>"), "--report", name)
        page = Path(name).read_text()
        assert (page.count("Task: sts"), "<b>.npz" in page, "&lt;b&gt;.npz" in page) == (1, False, True)
    assert "their neighbours" in Path("r.html").read_text()
    assert "would be replaced" in cli(command(sts), "--report", write("own.html", "<p>Mine"), status=1).err


def test_a_task_that_trains_needs_data_for_it(cli):
    assert "needs --train" in cli("downstream qa --test good.npz --vectors random", status=1).err
