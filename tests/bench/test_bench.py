"""That the benchmarks measure and report. How fast anything is has no place in a test."""

import json
import sys
from types import SimpleNamespace

import pytest
from helpers import random_vectors, write

from embedtool import EmbedtoolError
from embedtool.bench.timing import alternate, timed_process


def test_runs_alternate_and_give_medians():
    order = []

    def contender(name, seconds):
        return lambda run: order.append(name) or {"seconds": seconds[run]}

    result = alternate({"a": contender("a", [1, 9, 2]), "b": contender("b", [5, 4, 6])}, 3)
    assert (order, result["a"], result["b"]) == ([*"ababab"], {"seconds": 2}, {"seconds": 5})


def test_a_process_is_timed_whole_and_its_peak_is_found():
    write(
        "hungry.py", "import time; held = b'x' * 200_000_000; time.sleep(0.3); del held; print('{\"a\": 1}')"
    )
    printed, figures = timed_process("hungry")
    assert printed == {"a": 1}
    assert figures["process_seconds"] > 0.3
    assert figures["peak_mb"] > 200
    assert sys.platform != "linux" or 200 < figures["unmapped_mb"] < 250


def test_a_process_does_not_inherit_our_peak():
    write("modest.py", "print('{}')")
    held = b"x" * 300_000_000
    assert timed_process("modest")[1]["peak_mb"] < len(held) / 3e6


def test_a_failed_run_gives_its_reason():
    with pytest.raises(EmbedtoolError, match=r"run failed: gone\.txt: no such file"):
        timed_process("embedtool", "export", "gone.txt", "-o", "out")


@pytest.fixture
def runs(monkeypatch):
    """The arguments and the printed result of each process. Ours are said to take 2 s, and a peer's 10."""
    found = []

    def timed(module, *arguments, **environment):
        printed, figures = timed_process(module, *arguments)
        found.append(SimpleNamespace(arguments=list(map(str, arguments)), printed=printed, **environment))
        seconds = 2 if module == "embedtool" else 10
        return printed | {"train_seconds": seconds - 1}, figures | {"process_seconds": seconds}

    for name in ("word2vec", "syngcn", "parsing", "building"):
        monkeypatch.setattr(f"embedtool.bench.{name}.timed_process", timed)
    monkeypatch.setattr("embedtool.bench.timing._PRODUCT_SIZE", 256)
    return found


@pytest.mark.parametrize("subwords", ["", "--subwords"])
def test_word2vec_gives_both_sides_the_same_job(cli, text, runs, subwords):
    result = cli(
        f"bench word2vec toy.txt --runs 1 -C 8 --window 3 --architecture cbow --threads 1 --json {subwords}"
    ).json
    assert (result["training_speedup"], result["process_speedup"]) == (9, 5)
    _, ours, peer = runs
    settings, options = ours.printed["settings"], json.loads(peer.arguments[2])
    assert ours.arguments[1] == peer.arguments[0]
    assert (settings["dim"], settings["architecture"], settings["threads"]) == (8, "cbow", 1)
    assert (options.pop("vector_size"), options.pop("sg"), options.pop("workers")) == (8, 0, 1)
    assert options.pop("alpha") == settings["learning_rate"] == (0.05 if subwords else 0.025)
    alike = ("window", "epochs", "negative", "sample", "min_count", "seed", "subwords")
    assert options == {name: settings[name] for name in alike}
    assert result["embedtool"]["gflops"] == 6 * 8 * 6 * ours.printed["predictions"] / 1e9 > 0
    assert options["subwords"] == bool(subwords)
    assert (options["window"], ours.printed["tokens"]) == (3, len(text.read_text().split()))


def test_syngcn_is_set_against_one_epoch_of_gensim(cli, parses, runs):
    shown = cli("bench syngcn toy.conllu --runs 1 -C 8").out
    assert "share_of_product_rate" in shown
    assert "time as share of gensim: 0.1111" in shown
    _, ours, peer = runs
    assert (len(ours.printed["losses"]), ours.printed["dim"], ours.printed["tokens"]) == (1, 8, 10_500)
    assert json.loads(peer.arguments[2]).items() >= {"epochs": 1, "vector_size": 8, "sg": 1}.items()


def test_a_build_is_set_against_five_epochs_of_gensim(cli, text, runs):
    result = cli("bench build toy.txt --runs 1 -C 8 --threads 1 --json").json
    first, ours, peer = runs
    assert first.environment == ours.environment != {}
    assert ours.printed["steps"]["parse"] == ours.printed["steps"]["syngcn"] == "done"
    options = json.loads(peer.arguments[2])
    assert options.items() >= {"epochs": 5, "vector_size": 8, "sg": 1, "workers": 1}.items()
    assert result["time_as_share_of_gensim"] == 2 / 9
    shares = {name: share for name, share in result["embedtool"].items() if name.endswith("_share")}
    assert sum(shares.values()) == pytest.approx(1)
    assert all(shares[f"{name}_share"] > 0 for name in ("parse", "reading", "word2vec", "syngcn"))


def test_eval(cli):
    random_vectors(["boy", "girl", "king", "queen", "man", "woman", "son", "daughter"], 3).save("v.vec")
    result = cli("bench eval v.vec --runs 1 --json").json
    assert result["embedtool"]["questions"] == result["gensim"]["questions"] == 12
    assert result["questions_judged_differently"] == 0


@pytest.mark.usefixtures("_spacy_model")
def test_parse(cli, text, monkeypatch, runs):
    monkeypatch.setattr("embedtool.bench.parsing._SLICE_CHARACTERS", text.stat().st_size / 10)
    result = cli("bench parse toy.txt --runs 1 --threads 1 --json").json
    assert (result["embedtool"]["tokens"], result["embedtool"]["tokens_per_second"]) == (10_500, 5250)
    assert result["spacy"]["tokens"] == pytest.approx(1050, rel=0.1)
    assert result["speedup"] == pytest.approx(50, rel=0.1)  # ten times the text in a fifth of the time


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


def test_queries_are_answered_as_by_gensim(cli, monkeypatch):
    monkeypatch.setattr("embedtool.bench.timing._PAUSE", 0)
    random_vectors(f"w{n}" for n in range(300)).save("v.npz")
    result = cli("bench similar v.npz --runs 1 --json").json
    assert (result["queries"], result["answers_that_differ"]) == (300, 0)


def test_both_sides_embed_every_text(cli, text, monkeypatch):
    pytest.importorskip("model2vec", reason="needs model2vec")
    monkeypatch.setattr("embedtool.bench.timing._PAUSE", 0)
    random_vectors(["cat", "dog", "fox"]).save("v.npz")
    result = cli("bench embed toy.txt --vectors v.npz --runs 1 --json").json
    assert result["texts"] == 1500
    assert result["speedup"] == result["model2vec"]["seconds"] / result["embedtool"]["seconds"]


def test_search_is_set_against_bm25s(cli, text):
    cli("texts toy.txt --dim 8 --steps 2")
    found = cli("bench search --runs 1 --json", write("queries.txt", "wild cat\nhot tea\n")).json
    assert (found["queries"], found["passages"]) == (2, 1500)
    assert found["time_as_share_of_bm25s"] == found["embedtool"]["ms_a_query"] / found["bm25s"]["ms_a_query"]
