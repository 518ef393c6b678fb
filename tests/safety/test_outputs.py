"""No output replaces an input, another output, or a file that nobody named."""

import argparse
import re
import shutil
from pathlib import Path

import pytest
from essays import essays, write_columns
from helpers import STORED, random_vectors, snapshot, write
from stories import stories, write_ecpe

import embedtool
from embedtool import EmbedtoolError, Run
from embedtool.cli import build_parser

# Every file in a line is an input. Each is tried as each of the command's outputs.
CALLS = {
    "build": "toy.txt b.txt --parses toy.conllu --lexicon synonym=s.csv --suite my.csv --config c.toml"
    " --pretrained w.vec --pairs p.csv",
    "word2vec": "toy.txt --init v.vec",
    "parse": "toy.txt --treebank toy.conllu",
    "syngcn": "--parses toy.conllu --init v.vec",
    "semgcn": "v.vec --lexicon synonym=s.csv --hold-out my.csv",
    "blend": "w.vec v.vec",
    "texts": "toy.txt --pairs s.csv",
    "downstream": "tags --train a.dat --test b.dat --vectors v.vec",
    "embed": "toy.txt --vectors v.vec",
    "eval": "v.vec --suite my.csv",
    "export": "v.vec",
    "tagger train": "a.dat --dev b.dat --vectors v.vec",
    "tagger predict": "tagger.model toy.txt",
    "tagger compare": "a.dat --dev b.dat --vectors v.vec",
    "pairs train": "a.ecpe --dev b.ecpe --vectors v.vec --lexicon words.lst",
    "pairs predict": "pairs.model a.ecpe --lexicon words.lst",
    "pairs crossval": "a.ecpe --folds 3 --vectors v.vec",
}


def outputs_by_command(parser, name=""):
    found = {name: [flag for flag in ("--output", "--report") if flag in parser._option_string_actions]}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for part, child in action.choices.items():
                found |= outputs_by_command(child, f"{name} {part}".strip())
    return {command: flags for command, flags in found.items() if flags}


OUTPUTS = outputs_by_command(build_parser())


def contents():
    return {path: data for path, data in snapshot(".").items() if data}  # a lock is empty


@pytest.fixture
def inputs(text, parses):
    for name in ("v.vec", "w.vec"):
        random_vectors(["cat", "dog", "fox"]).save(name)
    files = {"b.txt": "a cat", "s.csv": "cat,dog", "my.csv": "cat,fox,3\ndog,fox,2", "c.toml": "seed = 2"}
    for name, content in {**files, "p.csv": "a cat,a dog", "words.lst": "glad"}.items():
        write(name, content)
    for name in "ab":
        write_columns(f"{name}.dat", essays(10))
        write_ecpe(f"{name}.ecpe", stories(12))
    for kind in ("tagger", "pairs"):
        shutil.copy(next((STORED / "1").glob(f"{kind}*.model")), f"{kind}.model")


@pytest.mark.parametrize("command", OUTPUTS)
def test_no_command_writes_over_its_input(cli, inputs, command):
    before = contents()
    for name in re.findall(r"\w+\.\w+", CALLS[command]):
        for flag in OUTPUTS[command]:
            message = cli(f"{command} {CALLS[command]} {flag} {name}", status=1).err
            assert re.search(rf"{name} is (an input|a file)", message), message
    assert contents() == before


def test_links_folders_and_stored_work_are_seen_through(cli, trained):
    Path("link.txt").symlink_to("toy.txt")
    Path("hard.txt").hardlink_to("toy.txt")
    write("corpus/deep/a.txt", "a cat")
    write("out.metadata.tsv", "name\tage\nann\t3\n")
    stage, before = trained / Run().record("syngcn")["file"], contents()
    for command, message in {
        "word2vec toy.txt -o link.txt": "is an input",
        "word2vec link.txt -o hard.txt": "is an input",
        "word2vec corpus -o corpus/deep/a.txt": "is an input",
        f"export -o {trained}/manifest.json": "what a run stores",
        f"word2vec toy.txt --run other -o {stage}": "what a run stores",
        "export -o out.tsv": "out.metadata.tsv would be replaced",
        "build toy.txt -o x --report x": "Two outputs",
    }.items():
        assert message in cli(command, status=1).err, command
    assert contents() == before
    for _ in range(2):
        cli("export -o own.tsv")


def test_python_refuses_too(inputs):
    before = contents()
    for call in (
        lambda: embedtool.export("v.vec", output="v.vec"),
        lambda: embedtool.evaluate("v.vec", "my.csv", report="my.csv"),
        lambda: embedtool.build("toy.txt", embedtool.BuildSettings.from_config(output="toy.txt")),
        lambda: embedtool.predict_tags(embedtool.Tagger.load("tagger.model"), "b.txt", output="tagger.model"),
    ):
        with pytest.raises(EmbedtoolError, match="is an input"):
            call()
    assert contents() == before


def test_predictions_replace_only_earlier_predictions(cli, inputs):
    write("brat/x.txt", "Parks help.")
    gold = write("brat/x.ann", "T1\tClaim 0 10\tParks help\n")
    assert "x.ann" in cli("tagger predict tagger.model brat/x.txt -o brat --format brat", status=1).err
    assert gold.read_text().startswith("T1\tClaim 0 10")
    for _ in range(2):
        cli("tagger predict tagger.model brat/x.txt -o new --format brat")


@pytest.mark.parametrize(
    "command",
    [
        "word2vec corpus -o corpus/vectors.txt",
        "word2vec corpus -o corpus/vectors.bin",
        "parse corpus -o corpus/parsed",
        "word2vec corpus --run corpus/part",
        "word2vec corpus --run corpus",
    ],
)
def test_what_is_written_into_a_corpus_neither_adds_to_it_nor_hides_it(cli, text, command):
    for name in ("corpus/a.txt", "corpus/part/b.txt"):
        write(name, text.read_text())
    assert cli(command, "--json").json["tokens"] == cli(command, "--json").json["tokens"]
    assert cli("word2vec corpus --epochs 1 --json").json["tokens"] == 18_000
