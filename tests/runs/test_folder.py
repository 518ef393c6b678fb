import json

import pytest
from helpers import snapshot, write

from embedtool import EmbedtoolError, Run
from embedtool.runs import draft


def test_the_manifest_records_how_a_stage_was_made(trained):
    manifest = json.loads((trained / "manifest.json").read_text())
    record = manifest["stages"]["syngcn"]
    assert manifest["format_version"] == 3
    assert (record["settings"]["epochs"], record["seed"], len(record["losses"])) == (2, 1, 2)
    assert record["start"]["file"] == manifest["stages"]["word2vec"]["file"]
    assert len(record["inputs"][0]["sha256"]) == 64
    assert "numpy" in record["versions"]


def test_redoing_a_stage_says_so_and_makes_later_ones_stale(cli, trained):
    messages = cli("word2vec toy.txt -C 8").err
    assert "Replacing the word2vec stage" in messages
    assert "semgcn stage is now stale" in messages
    assert Run(trained).stages() == ["word2vec"]
    assert len(list(trained.glob("word2vec-*"))) == 1
    assert "syngcn stage is stale" in cli("similar cat").err


def test_a_write_that_fails_leaves_the_old_stage(cli, text, monkeypatch):
    cli("word2vec toy.txt -C 4")

    def fail(path, value, write=draft.write_json):
        if path.name == "manifest.json":
            raise OSError(28, "No space left on device")
        write(path, value)

    monkeypatch.setattr(draft, "write_json", fail)
    assert "No space" in cli("word2vec toy.txt -C 8", status=1).err
    assert Run().vectors("word2vec").dim == 4


def test_a_second_writer_is_refused(cli, text):
    with draft.drafted("run"):
        assert "Another command is writing" in cli("word2vec toy.txt --run run", status=1).err


@pytest.mark.parametrize(("manifest", "message"), [('{"format_version": 99}', "Upgrade"), ("[1", "damaged")])
def test_a_manifest_that_we_cannot_read_is_left_alone(cli, text, manifest, message):
    write("run/manifest.json", manifest)
    before = snapshot("run")
    assert message in cli("word2vec toy.txt --run run", status=1).err
    assert snapshot("run") == before


def test_a_damaged_stage_names_the_remedy_which_works(cli, trained):
    next(trained.glob("syngcn-*")).write_bytes(b"cut")
    with pytest.raises(EmbedtoolError, match="embedtool syngcn"):
        Run(trained).vectors("syngcn")
    cli("syngcn --parses toy.conllu --sample 0 --epochs 2")
    assert "cat" in Run(trained).vectors("syngcn")
