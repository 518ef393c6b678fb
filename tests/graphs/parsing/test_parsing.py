import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from helpers import CASES, TREE, letters, shards, snapshot, toy_sentences, toy_text, trees, write

from embedtool import EmbedtoolError, ParseSettings
from embedtool.corpus.reading.text import Text
from embedtool.graphs.parsing import worker
from embedtool.graphs.parsing.pieces import MAX_PIECE_CHARACTERS, Shard, read_shards
from embedtool.io import files


def test_pieces_are_bounded_lose_nothing_and_ignore_block_boundaries(monkeypatch):
    text = toy_text(2000).replace("\n", " ") + "word " * 3000 + "\n \t\n" + "x" * 5000 + "\nThe end."
    path = write("text", text)
    whole = list(read_shards(Text(path, ParseSettings()), 15_000))
    pieces = [piece for shard in whole for piece in shard.pieces]
    assert letters("".join(pieces)) == letters(text)
    assert max(map(len, pieces)) <= MAX_PIECE_CHARACTERS
    assert sum(shard.splits for shard in whole) == 7 + 2
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 999)
    monkeypatch.setattr("embedtool.corpus.reading.text._PASSAGE_BYTES", 1)
    monkeypatch.setattr("embedtool.corpus.reading.text._LONGEST_PARAGRAPH", 1)
    assert list(read_shards(Text(path, ParseSettings()), 15_000)) == whole


def test_awkward_text_becomes_trees_and_loses_nothing(cli, parser_flags):
    text = (
        toy_text(3)
        + "  The\xa0 cat\tbites \u2003 a dog. \n\n"
        + "wild cat " * 600
        + "\n"
        + "y" * 1500
        + "\n# _ <3\n"
    )
    result = cli("parse -o out --json", write("text", text), *parser_flags)
    sentences = trees("out")
    assert letters("".join(word["form"] for sentence in sentences for word in sentence)) == letters(text)
    assert result.json["sentences"] == len(sentences)
    assert result.json["splits"] >= 2
    assert "were split" in result.err
    assert "will take about" in result.err


@pytest.mark.processes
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


@pytest.mark.usefixtures("_spacy_model")
@pytest.mark.processes
def test_two_processes_write_the_shards_that_one_parser_makes(cli, text):
    write(text, toy_text(60))
    assert "on 2 cores" in cli("parse toy.txt -o out --parser spacy --shard-size 300 --threads 2").err
    settings = ParseSettings(parser="spacy", shard_size=300)
    made = [
        worker.parse_shard(settings, each, True)[0].decode()
        for each in read_shards(Text(text, settings), 300)
    ]
    assert list(shards("out").values()) == made


def test_a_killed_job_resumes_and_ends_with_the_same_parses(cli, parser_flags):
    count = 250 if parser_flags else 6000  # enough for the kill to come before the end
    arguments = ["parse", str(write("text", toy_text(count))), "--shard-size", "300", *parser_flags]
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


@pytest.mark.processes
def test_a_model_that_cannot_be_had_names_the_remedy(cli, text, monkeypatch, tmp_path, closed_port):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("STANZA_RESOURCES_URL", f"http://127.0.0.1:{closed_port}")
    message = cli("parse toy.txt --parser stanza", status=1).err
    assert "stanza.download('en'" in message
    assert "--parser spacy" in message


def test_stanza_names_a_missing_parser_and_a_damaged_file(stanza_model):
    from embedtool.graphs.parsing import stanza_parser

    folder = Path(shutil.copytree(stanza_model, "models"))
    settings = ParseSettings(parser="stanza", model=folder, device="cpu")
    assert stanza_parser.StanzaParser(settings)._nlp.processors["depparse"].config["batch_size"] == 1000

    write(folder / "en/depparse/tiny.pt", "cut short")
    with pytest.raises(EmbedtoolError, match=r"cannot load its model .* damaged"):
        stanza_parser.StanzaParser(settings)

    resources = json.loads((folder / "resources.json").read_text())
    for holder in (resources["en"]["packages"]["default"], resources["en"]):  # the package, then the language
        del holder["depparse"]
        write(folder / "resources.json", json.dumps(resources))
        with pytest.raises(EmbedtoolError, match="no depparse processor"):
            stanza_parser.StanzaParser(settings)


@pytest.mark.parametrize(("available", "size"), [(1e9, 1), (6e9, 2), (8e9, 3), (99e9, 4)])
def test_stanza_gets_as_many_workers_as_the_available_memory_holds(monkeypatch, available, size):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=available))
    monkeypatch.setattr("embedtool.compute.resources.memory_bytes", lambda: 128e9)
    monkeypatch.setattr(worker, "try_parser", lambda *_: worker.Trial("en", False, 1.0))
    with worker.local_workers(ParseSettings(parser="stanza", threads=4), Shard(), 9) as workers:
        assert workers.size == size
