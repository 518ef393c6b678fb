"""That the benchmarks measure and report. How fast anything is has no place in a test."""

import sys

import pytest
from helpers import random_vectors, write

from embedtool.bench.timing import alternate


def test_runs_alternate_and_give_medians():
    order = []

    def contender(name, seconds):
        return lambda run: order.append(name) or {"seconds": seconds[run]}

    result = alternate({"a": contender("a", [1, 9, 2]), "b": contender("b", [5, 4, 6])}, 3)
    assert (order, result["a"], result["b"]) == ([*"ababab"], {"seconds": 2}, {"seconds": 5})


def test_word2vec(cli, text):
    result = cli("bench word2vec toy.txt --runs 1 -C 8 --json").json
    assert (
        result["training_speedup"] == result["gensim"]["train_seconds"] / result["embedtool"]["train_seconds"]
    )


def test_syngcn(cli, parses):
    shown = cli("bench syngcn toy.conllu --runs 1 -C 8").out
    assert "share_of_product_rate" in shown
    assert "time as share of gensim" in shown


def test_eval(cli):
    random_vectors(["boy", "girl", "king", "queen", "man", "woman", "son", "daughter"], 3).save("v.vec")
    result = cli("bench eval v.vec --runs 1 --json").json
    assert result["embedtool"]["questions"] == result["gensim"]["questions"] == 12
    assert result["questions_judged_differently"] == 0


@pytest.mark.usefixtures("_spacy_model")
def test_parse(cli, text, monkeypatch):
    monkeypatch.setattr("embedtool.bench.parsing._SLICE_CHARACTERS", text.stat().st_size / 10)
    result = cli("bench parse toy.txt --runs 1 --json").json
    tokens = [
        result[side]["tokens_per_second"] * result[side]["process_seconds"] for side in ("embedtool", "spacy")
    ]
    assert tokens == [pytest.approx(10_500), pytest.approx(1050, rel=0.1)]
    assert (
        result["speedup"] == result["embedtool"]["tokens_per_second"] / result["spacy"]["tokens_per_second"]
    )


def test_scale_repeats_the_corpus_and_keeps_the_vocabulary(cli, text):
    write(text, text.read_text() + "rare words\n" * 4)
    result = cli("bench scale word2vec toy.txt --times 3 --runs 1 -C 8 --json").json
    once, repeated = result["once"], result["repeated"]
    assert (repeated["tokens"], repeated["vocabulary"]) == (3 * once["tokens"], once["vocabulary"])
    assert sys.platform != "linux" or 0 < once["unmapped_mb"] < once["peak_mb"]


def test_ranks(cli, parses):
    write("pairs.txt", "cat dog 9\ncat tea 1\ncar bus 8\nbus soup 2\ntea milk 7\n")
    result = cli("bench ranks toy.conllu --runs 1 -C 8 --epochs 1 --suite pairs.txt --json").json
    assert result["one"]["tokens"] == result["ranks"]["tokens"] == 10_500
    assert all(-1 <= result[side]["pairs.txt"] <= 1 for side in ("one", "ranks"))
