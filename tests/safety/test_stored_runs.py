"""A grown run of each format, with parses, phrases, subwords and a blend. Add a folder, and change none."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, write

from embedtool import Corpus, Run, Vectors, search

STORED = ROOT / "tests/stored_runs"
UPDATE = "build --update --run run --suite ws353 --epochs 1 --syngcn-epochs 1"


@pytest.fixture(params=sorted(folder.name for folder in STORED.iterdir()))
def expected(request, tmp_path):
    shutil.copytree(STORED / request.param, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text())


def check(vectors, expected):
    assert (vectors.words, vectors.counts.tolist()) == (expected["words"], expected["counts"])
    for term, values in expected["terms"].items():
        assert vectors.vector(term) == pytest.approx(values, abs=1e-6)


def test_all_that_was_stored_opens_whole(expected):
    assert Run("run").stages() == list(expected["stages"])
    for stage, values in expected["stages"].items():
        check(Run("run").vectors(stage), values)
        check(Vectors.load(Path("run", Run("run").record(stage)["file"])), values)
    for source in ("run", "vectors.npz"):
        check(Vectors.load(source), expected["stages"]["semgcn"])
    found = pickle.loads(Path("embedder.pickle").read_bytes()).transform(list(expected["texts"]))
    np.testing.assert_allclose(found, list(expected["texts"].values()), atol=1e-4)
    assert Run("run").has_texts == ("search" in expected)
    for query, values in expected.get("search", {}).items():
        assert Run("run").vectors("texts").embed(query)[0] == pytest.approx(values["vector"], abs=1e-5)
        assert search(query, run="run")[0]["hits"][0]["id"] == values["id"]


def test_it_grows_again_with_the_counts_of_all_its_text(cli, expected, plain_report):
    assert "has grown" in cli("build first.txt --run run", status=1).err
    assert "is an input" in cli("export --run run -o second.txt", status=1).err
    assert "already has the text" in cli(UPDATE, "second.txt").err
    more = "The wild puma bites a lynx.\nThe tame puma hunts a wild cat.\n"
    cli(UPDATE, write("third.txt", Path("second.txt").read_text() + more))
    texts = [Path(name).read_text().lower() for name in ("first.txt", "third.txt")]
    whole = Corpus(texts).counts()
    for stage, old in expected["stages"].items():
        new = Run("run").vectors(stage)
        assert new.words[: len(old["words"])] == old["words"]
        assert [word for word in new.words[len(old["words"]) :] if "_" not in word] == ["puma"]
        assert {word: new.counts[new.index[word]] for word in whole} == whole
        assert new.vector("pumas").any()
    assert new.counts[new.index["wild_cat"]] == " ".join(texts).count("wild cat")
    if "search" in expected:
        assert search("puma", run="run")[0]["hits"][0]["id"].startswith("third.txt:")
    assert Vectors.load("run/vectors.vec").words == new.words
    assert cli("syngcn --run run --parses --epochs 1 --json").json["sentences"] == 455


def test_a_new_parse_costs_it_none_of_its_text(cli, expected):
    cli("parse --run run", write("other.txt", "Rain falls."))
    assert Run("run").corpus().sentences == 453
