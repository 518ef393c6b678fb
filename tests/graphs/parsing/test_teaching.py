"""Choosing a parser, and teaching the fast one."""

import json
import shutil
from pathlib import Path

import pytest
import regex
from helpers import (
    CASES,
    TREE,
    shards,
    snapshot,
    toy_conllu,
    toy_sentences,
    toy_text,
    tree_conllu,
    trees,
    write,
)

import embedtool
from embedtool.graphs.parsing import job, learning
from embedtool.graphs.parsing.pieces import Shard, spread_sample


def arcs(folder):
    return {tuple((word["head"], word["deprel"]) for word in sentence) for sentence in trees(folder)}


TOY_ARCS = {tuple(arc[1:] for arc in TREE)}


@pytest.fixture
def _texts():
    write("text", toy_text(300, seed=5).replace(".\nThe wild", ". The wild"))
    write("bank/train.conllu", toy_conllu(200).replace("# text = The t", "# newpar\n# text = The t"))


pytestmark = pytest.mark.usefixtures("_texts")


def test_a_treebank_teaches_and_its_model_is_used_again(cli):
    result = cli("parse text -o out --lang xx --json --treebank bank")
    assert (arcs("out"), len(trees("out"))) == (TOY_ARCS, 300)
    assert "unseen sentences: UAS 100.0, LAS 100.0" in result.err
    assert result.json["learnt"]["agreement"]["uas"] == 1
    assert cli("parse text -o again --json --model", result.json["learnt"]["path"]).json["language"] == "xx"
    assert shards("again") == shards("out")
    model = Path("out/fast-parser.npz").read_bytes()
    cli("parse -o out --model out", write("other", toy_text(3)))
    assert (len(trees("out")), Path("out/fast-parser.npz").read_bytes()) == (3, model)
    assert cli("word2vec out --min-count 1 --json").json["tokens"] == 21


def test_a_stopped_job_does_not_learn_again_but_a_changed_treebank_does(cli):
    command = "parse text -o out --shard-size 2000 --treebank bank/train.conllu"
    cli(command)
    whole = shards("out")
    Path("out/part-000002.conllu").unlink()
    assert "Training" not in cli(command).err
    Path("out/part-000002.conllu").unlink()
    Path("out/fast-parser.npz").unlink()
    assert "Training" in cli(command).err
    assert shards("out") == whole
    write("bank/train.conllu", toy_conllu(200).replace("\tobj", "\tdobj"))
    assert "Replacing" in cli(command).err
    assert "dobj" in shards("out")["part-000000.conllu"]
    shutil.rmtree("bank")
    assert "up to date" in cli(command).err


def test_auto_lets_stanza_only_teach_a_long_job(cli, stanza_model, monkeypatch):
    monkeypatch.setattr(job, "_STANZA_SECONDS", 0)
    monkeypatch.setitem(learning.SAMPLE_CHARACTERS, "stanza", 5000)
    command = ["parse text -o out --json --model", stanza_model]
    result = cli(*command)
    assert "only teaches" in result.err
    assert "Agreement with stanza" in result.err
    assert (result.json["settings"]["parser"], result.json["settings"]["teacher"]) == ("fast", "stanza")
    assert 700 < result.json["learnt"]["tokens"] < 1300 < result.json["tokens"] == 2100
    assert "up to date" in cli(*command).err
    cli("parse text -o teacher --parser stanza --model", stanza_model)
    ours, teachers = (
        [(w["head"], w["deprel"]) for tree in trees(name) for w in tree] for name in ("out", "teacher")
    )
    assert sum(a == b for a, b in zip(ours, teachers, strict=True)) > 0.95 * 2100


@pytest.mark.usefixtures("_spacy_model")
@pytest.mark.parametrize(("is_unspaced", "forms"), [(False, ["10km"]), (True, ["10", "km"])])
def test_spacy_teaches_and_finds_the_words_of_an_unspaced_script(cli, monkeypatch, is_unspaced, forms):
    if is_unspaced:
        monkeypatch.setattr(learning, "UNSPACED", regex.compile("[a-z]"))
    result = cli("parse -o out --teacher spacy --json", write("text", "10km\n" + toy_text(400)))
    assert result.json["learnt"]["agreement"]["las"] > 0.7
    assert [word["form"] for word in trees("out")[0]] == forms


def test_a_treebank_of_an_unspaced_script_needs_a_tokenised_corpus(cli):
    write(
        "zh.conllu",
        tree_conllu(["我们", "喜欢", "猫", "。"], [2, 0, 2, 2], ["nsubj", "root", "obj", "punct"]) * 9,
    )
    command = ["parse -o out --treebank zh.conllu --lang zh", write("zh", "我们 喜欢 猫 。\n")]
    assert "--tokenized" in cli(*command, status=1).err
    assert "too few" in cli(*command, "--tokenized").err
    assert arcs("out") == {((2, "nsubj"), (0, "root"), (2, "obj"), (2, "punct"))}


def test_the_sample_is_spread_over_the_corpus():
    sample = list(
        spread_sample([Shard([f"{n:04}" for n in range(k, k + 100)]) for k in range(0, 1000, 100)], 1 / 8)
    )
    assert sample == [f"{n:04}" for n in range(0, 1000, 8)]


def test_a_repeat_of_a_training_sentence_is_not_unseen():
    sentences = [
        [learning.Word(form, *[None] * 4, 0, "root") for form in words] for words in toy_sentences(400)
    ]
    unseen = []
    training = list(learning.set_aside(sentences, unseen, 1))
    assert len(training) == 380
    assert 0 < len(unseen) < 20
    assert unseen == [sentence for sentence in sentences[19::20] if sentence not in training]


def test_parses_of_the_first_release_stay_valid(cli):
    shutil.copytree(CASES / "released_parses", "out")
    before = shards("out")
    for flags in ("", "--parser spacy"):
        assert "up to date" in cli(f"parse -o out {flags}", write("text", toy_text(3))).err
    assert shards("out") == before
    assert "Replacing" in cli("parse text -o out --parser fast").err


def test_auto_replaces_a_stopped_job_of_a_slow_parser(cli):
    shutil.copytree(CASES / "released_parses", "out")
    record = json.loads(Path("out/.parse.json").read_text())
    record["settings"]["teacher"], record["done"] = None, []
    write("out/.parse.json", json.dumps(record))
    assert cli("parse -o out --json", write("text", toy_text(3))).json["settings"]["parser"] == "fast"


def test_bare_parses_needs_no_model_and_follows_tokenized(cli):
    cli("word2vec -C 8 --tokenized --min-count 1", write("text", "a well-known cat\n" * 9))
    assert cli("syngcn --parses --epochs 1 --json").json["tokens"] == 27


def test_paths_may_be_path_objects():
    assert embedtool.ParseSettings(treebank=Path("a,b")).treebank == ("a,b",)
    assert embedtool.ParseSettings(treebank=[Path("a"), "b"]).treebank == ("a", "b")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--parser fast --lang fr", "--teacher stanza"),
        ("--parser fast --model default", "add --teacher"),
        ("--parser spacy --teacher spacy", "leave out --parser spacy"),
        ("--teacher spacy --treebank bank", "leave out --teacher"),
        ("--parser stanza --model text", "only be the fast parser's"),
        ("--model text", "not a model of the fast parser"),
        ("--model gone.npz", "gone.npz: no such file"),
        ("--treebank gone", "gone: no such file"),
        ("--treebank cycle.conllu", "cycle.conllu, line"),
        ("--treebank empty.conllu", "no sentences"),
        ("--treebank wide.conllu", "Save the treebank as UTF-8"),
        ("--treebank out", "Name another folder"),
    ],
)
def test_a_mistake_is_named_and_keeps_the_parses(cli, flags, message):
    write("cycle.conllu", tree_conllu("abc", [0, 3, 2], "xyz"))
    write("empty.conllu", "")
    Path("wide.conllu").write_text(toy_conllu(2), "utf-16")
    cli("parse text -o out")
    before = snapshot("out")
    assert message in cli(f"parse text -o out {flags}", status=1).err
    assert snapshot("out") == before


def test_a_users_own_model_file_is_not_replaced(cli):
    write("out/fast-parser.npz", "mine")
    assert "would replace" in cli("parse text -o out --treebank bank", status=1).err
    assert Path("out/fast-parser.npz").read_text() == "mine"
