import signal
import subprocess
import sys
import time
from pathlib import Path

import conllu
import pytest
from helpers import CASES, TREE, snapshot, toy_sentences, toy_text, write

from embedtool import ParseSettings, files
from embedtool.graphs.parsing.pieces import MAX_PIECE_CHARACTERS, read_shards


def shards(folder):
    return {path.name: path.read_text() for path in sorted(Path(folder).glob("*.conllu"))}


def trees(folder):
    """The sentences, once the conllu package has read them and found each to be one tree."""
    sentences = conllu.parse("".join(shards(folder).values()))
    for sentence in sentences:
        reached = [word["id"] for word in sentence if word["head"] == 0]
        assert len(reached) == 1
        for head in reached:
            reached += [word["id"] for word in sentence if word["head"] == head]
        assert sorted(reached) == list(range(1, len(sentence) + 1))
        assert all(word["form"].strip() for word in sentence)
    return sentences


def letters(text):
    return "".join(text.split())


def test_pieces_are_bounded_lose_nothing_and_ignore_block_boundaries(monkeypatch):
    text = toy_text(2000).replace("\n", " ") + "word " * 3000 + "\n \t\n" + "x" * 5000 + "\nThe end."
    path, settings = write("text", text), ParseSettings(shard_size=15_000)
    whole = list(read_shards([path], settings))
    pieces = [piece for shard in whole for piece in shard.pieces]
    assert letters("".join(pieces)) == letters(text)
    assert max(map(len, pieces)) <= MAX_PIECE_CHARACTERS
    assert sum(shard.splits for shard in whole) == 7 + 2
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 999)
    assert list(read_shards([path], settings)) == whole


def test_awkward_text_becomes_trees_and_loses_nothing(cli, parser_flags):
    text = (
        toy_text(3)
        + "  The\xa0 cat\tbites \u2003 a dog. \n\n"
        + "wild cat " * 600
        + "\n"
        + "y" * 1500
        + "\n# _ <b>\n"
    )
    result = cli("parse -o out --json", write("text", text), *parser_flags)
    sentences = trees("out")
    assert letters("".join(word["form"] for sentence in sentences for word in sentence)) == letters(text)
    assert result.json["sentences"] == len(sentences)
    assert result.json["splits"] >= 2
    assert "were split" in result.err
    assert "will take about" in result.err


def test_stanza_gives_the_trees_that_it_learnt(cli, stanza_model):
    cli("parse -o out --model", stanza_model, write("text", toy_text(5, seed=9)))
    found = [[(word["form"], word["head"], word["deprel"]) for word in sentence] for sentence in trees("out")]
    assert found == [
        [(w, *arc[1:]) for w, arc in zip(words, TREE, strict=True)] for words in toy_sentences(5, seed=9)
    ]


@pytest.mark.usefixtures("_spacy_model")
def test_spacy_on_hard_wrapped_prose(cli):
    cli("parse --parser spacy --lines wrapped -o out", CASES / "corpus/hard_wrapped_prose.txt")
    sentences = trees("out")
    assert (len(sentences), sum(map(len, sentences))) == (3, 17)
    assert (sentences[0][0]["form"], sentences[0][0]["deprel"]) == ("The", "det")


def test_a_killed_job_resumes_and_ends_with_the_same_parses(cli, parser_flags):
    arguments = ["parse", str(write("text", toy_text(1200))), "--shard-size", "600", *parser_flags]
    cli("", *arguments, "-o", "unbroken", "--threads", "2")
    command = [sys.executable, "-m", "embedtool", *arguments, "-o", "killed", "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not Path("killed/part-000002.conllu").exists():
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)
    assert 0 < len(shards("killed")) < len(shards("unbroken"))
    assert "partly parsed" in cli("syngcn --init random --parses killed", status=1).err
    first = Path("killed/part-000000.conllu").stat().st_mtime_ns
    assert "Resuming" in cli("", *arguments, "-o", "killed").err
    assert shards("killed") == shards("unbroken")
    assert Path("killed/part-000000.conllu").stat().st_mtime_ns == first


def test_new_text_replaces_the_shards_but_a_failure_keeps_them(cli, stanza_model):
    command = ["parse text -o out --shard-size 200 --threads 1 --model", stanza_model]
    write("text", toy_text(30))
    cli(*command)
    before = snapshot("out")
    assert "up to date" in cli(*command).err
    Path("empty").mkdir()
    assert "resources.json" in cli("parse text -o out --model empty", status=1).err
    assert snapshot("out") == before
    write("text", toy_text(2))
    cli(*command)
    assert len(trees("out")) == 2


def test_bare_parses_parses_the_runs_corpus_once(cli, stanza_model):
    cli("word2vec -C 8 --min-count 1", write("text", toy_text(50)))
    assert cli("syngcn --parses --epochs 1 --json --model", stanza_model).json["sentences"] == 50
    assert "up to date" in cli("syngcn --parses --epochs 1").err


def test_a_model_that_cannot_be_had_names_the_remedy(cli, text, monkeypatch, tmp_path, closed_port):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("STANZA_RESOURCES_URL", f"http://127.0.0.1:{closed_port}")
    message = cli("parse toy.txt", status=1).err
    assert "stanza.download('en'" in message
    assert "--parser spacy" in message
