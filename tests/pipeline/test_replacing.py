"""Nothing that a run was made from is lost to a later command."""

import shutil
from pathlib import Path

import pytest
from helpers import STORED, random_vectors, snapshot, toy_text, write

import embedtool
from embedtool import EmbedtoolError, Run

SMALL = "-C 4 --epochs 1 -q"
BUILD = f"{SMALL} --no-ngrams --syngcn-epochs 1 --method retrofit --suite pairs.txt --no-controls"


@pytest.fixture(autouse=True)
def _texts(plain_report):
    for seed, name in enumerate(["a.txt", "b.txt", "c.txt"]):
        write(name, toy_text(200, seed))
    write("pairs.txt", "cat dog 9\ncat car 1\ncar auto 8\n")


def test_no_output_replaces_what_the_run_records(cli):
    inputs = {"s.csv": "cat,dog\n", "terms.txt": "wild cat\n", "held.txt": "cat fox 3\ndog fox 2\n"}
    for name, content in inputs.items():
        write(name, content)
    random_vectors(["cat", "dog", "fox"]).save("source.vec")
    shutil.copy(STORED / "2/tagger.model", "tagger.model")
    named = "--lexicon synonym=s.csv --terms terms.txt --hold-out held.txt --pretrained source.vec"
    cli(f"build a.txt {BUILD} {named}")
    cli("build c.txt --update --suite pairs.txt -q")
    before = snapshot(".")
    for command in (
        "export -o",
        "export embedtool-run --run other -o",
        "embed b.txt -o",
        "semgcn -o",
        "syngcn --parses -o",
        "word2vec b.txt --replace -o",
        "build b.txt --update -o",
        "build b.txt --update --report",
        "eval -o",
        "eval --report",
        "tagger predict tagger.model b.txt -o",
    ):
        for name in ("a.txt", "c.txt", "source.vec", "pairs.txt", *inputs):
            assert f"{name} is an input" in cli(command, name, status=1).err, command
    with pytest.raises(EmbedtoolError, match="is an input"):
        embedtool.export(output="a.txt", run=Run())
    assert snapshot(".") == before


def test_each_of_very_many_files_is_guarded_but_not_their_folder(cli):
    for number in range(1001):
        write(f"corpus/{number}.txt", "the cat sat")
    cli(f"word2vec corpus {SMALL}")
    assert "is an input" in cli("export -o corpus/77.txt", status=1).err
    for _ in range(2):
        cli("export -o corpus/out.vec")


@pytest.mark.parametrize("command", [f"build {BUILD}", f"word2vec {SMALL}"])
def test_other_text_replaces_a_run_only_when_asked(cli, command):
    cli(command, "a.txt")
    before = snapshot(".")
    message = cli(command, "c.txt", status=1).err
    assert all(word in message for word in ("a.txt", "--run", "--update", "--replace"))
    assert snapshot(".") == before
    write("a.txt", toy_text(300))
    cli(command, "a.txt", "--window", 2)
    cli(command, shutil.move("a.txt", "moved.txt"))
    cli(command, "moved.txt", "b.txt")
    cli(command, "b.txt", status=1)
    cli(command, "c.txt", "--replace")
    assert Run().record("word2vec")["sentences"] == 200


def test_a_folder_may_lose_a_file(cli):
    for name in ("a.txt", "b.txt"):
        write(f"docs/{name}", Path(name).read_text())
    cli(f"word2vec docs {SMALL}")
    Path("docs/a.txt").unlink()
    assert cli(f"word2vec docs {SMALL} --json").json["sentences"] == 200


@pytest.mark.parametrize("command", [f"build {BUILD}", f"word2vec {SMALL}"])
def test_what_was_added_is_not_deleted(cli, command):
    cli(f"build a.txt {BUILD} -o out.vec")
    cli("build b.txt --update --suite pairs.txt")
    assert "has grown" in cli(command, "a.txt", status=1).err
    cli(command, "a.txt", "b.txt")
    assert "updates" not in Run().record("word2vec")


@pytest.mark.parametrize(
    "script",
    [
        [f"build TEXT {BUILD} -o TEXT.vec"],
        [f"word2vec TEXT {SMALL} -o v.vec", "semgcn v.vec --method retrofit -o TEXT.vec"],
        [f"word2vec TEXT {SMALL}", "export -o TEXT.vec"],
    ],
)
def test_a_script_may_loop_over_corpora_with_an_output(cli, script):
    for name in ("a.txt", "b.txt", "c.txt"):
        for command in script:
            cli(command.replace("TEXT", name))
    assert len({path.read_bytes() for path in Path().glob("*.txt.vec")}) == 3
    cli("semgcn --method retrofit --seed 2")
    assert "--replace" in cli(script[0].replace("TEXT", "a.txt"), status=1).err


def test_a_build_that_fails_leaves_the_old_parses(cli, monkeypatch):
    cli(f"build a.txt {BUILD}")
    write("c.txt", toy_text(300).replace("wolf", "lynx"))
    with monkeypatch.context() as patch:
        patch.setattr("embedtool.stages.syngcn.fit_syngcn", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            cli(f"build c.txt {BUILD} --replace")
    assert cli("syngcn --parses --epochs 2 --json").json["sentences"] == 200
    assert "lynx" not in Run().vectors("syngcn")
    steps = cli(f"build c.txt {BUILD} --replace --json").json["steps"]
    assert (steps["word2vec"], steps["syngcn"]) == ("up to date", "done")


def test_a_single_stage_that_is_current_is_not_redone(cli):
    files = [
        cli(f"{command} --json").json["file"]
        for command in [f"word2vec a.txt {SMALL}", "syngcn --parses"] * 2
    ]
    assert files[:2] == files[2:]
    assert Run().stages() == ["word2vec", "syngcn"]


def test_too_many_dimensions_are_refused_before_any_work(cli, monkeypatch):
    monkeypatch.setattr("embedtool.compute.resources.memory_bytes", lambda: 5e9)
    [_, message] = cli("build a.txt --dim 16384", status=1).err.splitlines()
    assert "SynGCN's weights" in message
