from pathlib import Path

import numpy as np
import pytest
from helpers import random_vectors, write

from embedtool import EmbedtoolError, Run, SynGCNSettings, Vectors, export, train_syngcn
from embedtool.compute.arrays import unit_rows

PAIRS = "cat,dog,9\ncat,tea,1\ncar,bus,8\ncar,auto,9\nfox,milk,0\ntea,soup,7\n"


def test_each_control_stands_before_its_stage_and_is_tested_only_against_it(cli, trained):
    write("pairs.csv", PAIRS)
    found = cli("eval --controls --suite pairs.csv --json").json
    names = ["word2vec", "syngcn-control", "syngcn", "semgcn-control", "semgcn"]
    assert [each["vectors"] for each in found["results"]] == names
    tested = {(each["first"], each["second"]) for each in found["comparisons"]}
    assert {pair for pair in tested if "control" in str(pair)} == {tuple(names[1:3]), tuple(names[3:])}
    assert len(cli("eval --suite pairs.csv --json").json["results"]) == len(Run().stages()) == 3


def test_the_control_is_syngcn_that_learns_nothing(cli, parses, monkeypatch):
    monkeypatch.setattr("embedtool.vectors.halves._LARGEST", 0)  # so that nothing is rounded
    cli("word2vec toy.conllu -C 16")
    cli("syngcn --parses toy.conllu --learning-rate 1e-9 --epochs 1 --topical 0.1 --output-weight 2")
    cli("export syngcn-control -o control.npz")
    control, start = Vectors.load("control.npz").matrix, Run().vectors("word2vec").matrix
    assert np.allclose(control, Run().vectors("syngcn").matrix, atol=1e-4)
    assert not np.allclose(control, start, atol=0.01)


def test_syngcns_control_needs_no_parses(cli, text):
    cli("word2vec toy.txt -C 16 --subwords")
    write("pairs.csv", PAIRS)
    assert "syngcn-control vs word2vec" in cli("eval --controls --suite pairs.csv").out
    assert "cat" in cli("similar catt --vectors syngcn-control").out


def test_semgcns_control_is_its_start_file_centred_while_that_is_unchanged(cli):
    start = random_vectors(["car", "auto", *(f"x{n}" for n in range(1200))])
    Vectors(start.words, start.matrix + 1).save("v.npz")
    cli("semgcn v.npz --lang en --epochs 1")
    control = Vectors.load(export("semgcn-control", output="c.npz", run=Run()))
    assert np.abs(unit_rows(control.matrix).mean(axis=0)).max() < 0.03
    start.save("v.npz")
    with pytest.raises(EmbedtoolError, match="has changed"):
        export("semgcn-control", output="c.npz", run=Run())


def test_a_random_start_has_no_control(cli, parses):
    train_syngcn(parses, SynGCNSettings(dim=8, epochs=1), init="random", run=Run())
    write("pairs.csv", PAIRS)
    assert "began from random vectors" in cli("eval --controls --suite pairs.csv").err


@pytest.mark.parametrize(("flag", "count"), [("", 5), ("--no-controls", 3)])
def test_build_scores_the_controls_and_gives_a_verdict_before_the_scores(cli, parses, flag, count):
    write("pairs.csv", PAIRS)
    found = cli(f"build toy.conllu -C 8 --suite pairs.csv --json {flag}").json
    assert len(found["results"]) == count
    assert (
        "too low to judge by pairs.csv (6 of 6"
        in Path(found["report"]).read_text().partition("<h2>Scores")[0]
    )
