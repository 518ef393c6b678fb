import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import STORED, TOPICS, random_vectors, snapshot, topic_gap, toy_conllu, toy_text, write

from embedtool import Run, Vectors
from embedtool.compute.arrays import unit_rows

UPDATE = "build --update --suite ws353 --sample 0 --json"


def new_text(name="new.txt", animal="lynx", count=400):
    lines = toy_text(count, seed=5).replace("wolf", animal).splitlines()
    return write(name, "".join(f"{a} {b} {c}\n" for a, b, c in zip(*[iter(lines)] * 3, strict=False)))


@pytest.fixture
def built(cli, text):
    write("pairs.csv", "cat,dog\n")
    random_vectors(word for topic in TOPICS for word in topic["noun"]).save("source.vec")
    flags = "-C 16 --sample 0 --syngcn-sample 0 --syngcn-epochs 2 --semgcn-epochs 1 --suite ws353"
    cli(f"build toy.txt {flags} --wordnet none --lexicon synonym=pairs.csv --pretrained source.vec")
    return {stage: Run().vectors(stage) for stage in Run().stages()}


def test_a_run_grows_in_its_own_space(cli, built):
    assert set(cli(UPDATE, new_text()).json["steps"].values()) == {"done"}
    assert Run().stages() == list(built)
    for stage, old in built.items():
        new = Run().vectors(stage)
        assert new.words == [*old.words, "lynx"]
        assert (unit_rows(new.matrix[:-1]) * unit_rows(old.matrix)).sum(axis=1).mean() > 0.9
        assert new.counts[new.index["wolf"]] == old.counts[old.index["wolf"]]
        assert new.cosine("lynx", "fox") > max(new.cosine("lynx", word) for word in ("bus", "tea"))
    assert topic_gap(Run().vectors("syngcn")) > 0.3
    assert Run().record("semgcn")["edges"]["synonym"] == 2
    assert "lynx" in Vectors.load("embedtool-run/vectors.vec")
    assert "<bdi>lynx</bdi>" in Path("embedtool-run/report.html").read_text().partition("New words")[2]
    assert "syngcn-control" not in Path("embedtool-run/scores.json").read_text()
    cli(UPDATE, "new.txt", "--controls")
    assert "syngcn-control" in Path("embedtool-run/scores.json").read_text()
    assert cli("syngcn --parses --epochs 1 --json").json["sentences"] == Run().record("word2vec")["sentences"]


def test_text_that_the_run_has_is_not_added_again(cli, built, text):
    cli(UPDATE, new_text())
    write("copy.txt.gz", gzip.compress(Path("new.txt").read_bytes().replace(b"\n", b"\r\n")))
    before = Run().record("word2vec")
    for name in ("new.txt", "toy.txt", "copy.txt.gz"):
        assert "already has the text" in cli(UPDATE, name).err
    assert Run().record("word2vec") == before
    write("toy.txt", text.read_text() + new_text("more.txt", "puma", 90).read_text())
    assert "Only new text" in cli(UPDATE, "toy.txt", "new.txt").err
    assert 0 < Run().record("word2vec")["tokens"] - before["tokens"] <= 90 * 7
    assert {"lynx", "puma"} <= set(Run().vectors("semgcn"))


def test_a_stop_leaves_the_old_run_and_the_same_command_goes_on(cli, built, monkeypatch):
    before = snapshot("embedtool-run")

    def stop(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("embedtool.stages.semgcn.fit_semgcn", stop)
        cli(UPDATE, new_text(), status=130)
    assert before.items() <= snapshot("embedtool-run").items()
    steps = cli(UPDATE, "new.txt").json["steps"]
    assert (steps["syngcn"], steps["semgcn"]) == ("up to date", "done")
    assert "lynx" in Run().vectors("semgcn")
    assert len(list(Path("embedtool-run").rglob("*.npz"))) == 5


def test_what_would_leave_the_space_is_refused(cli, trained):
    before = json.loads((trained / "manifest.json").read_text())
    for flags, message in {
        "-C 20": "keeps the run's --dim",
        "--keep-case": "keeps the run's --keep-case",
        "--pretrained toy.txt": "would leave",
        "--run nowhere": "no word2vec stage",
    }.items():
        assert message in cli(f"{UPDATE} {flags}", new_text(), status=1).err
    assert json.loads((trained / "manifest.json").read_text()) == before


def test_new_phrases_are_added_and_old_ones_kept(cli, text):
    write("terms.txt", "wild cat\nwild lynx\n")
    cli("word2vec toy.txt --terms terms.txt --subwords -C 8 --epochs 1")
    cli(UPDATE, new_text(count=900), "--terms", "terms.txt")
    assert Run().stages() == ["word2vec"]
    assert {"wild_cat", "wild_lynx"} <= set(Run().vectors("word2vec"))
    assert Run().vectors("word2vec").vector("lynxes").any()


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_stored_run_grows(cli, version):
    shutil.copytree(STORED / version / "run", "embedtool-run")
    old = Run().vectors("semgcn")
    cli(UPDATE, write("new.conllu", toy_conllu(200, seed=5).replace("wolf", "lynx")))
    assert {*old, "lynx"} <= set(Run().vectors("semgcn"))
    assert np.isfinite(Run().vectors("semgcn").matrix).all()
