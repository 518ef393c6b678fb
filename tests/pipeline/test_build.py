from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from helpers import CASES, toy_text, write

from embedtool import BuildSettings, EmbedtoolError, Run, Vectors

QUICK = "build toy.txt --json -C 8 --sample 0 --syngcn-epochs 1 --semgcn-epochs 1"
ALL = ["word2vec", "syngcn", "semgcn", "texts", "export", "eval"]


def done(result):
    return [step for step, state in result.json["steps"].items() if state == "done"]


def test_from_raw_text_to_the_report(cli, parser_flags):
    write("toy.txt", toy_text(100))
    result = cli(QUICK, *parser_flags)
    assert done(result) == ["parse", *ALL]
    assert Run().record("word2vec")["tokens"] == Run().record("syngcn")["tokens"] == 700
    assert Vectors.load(result.json["vectors"]).dim == 8
    assert "Gates of syngcn" in Path(result.json["report"]).read_text()
    again = cli(QUICK, *parser_flags)
    assert done(again) == []
    assert again.json["results"] == result.json["results"]


def test_only_what_changed_is_redone(cli, text, parses):
    command = f"{QUICK} --suite ws353 --parses toy.conllu"
    assert done(cli(command)) == ALL
    assert done(cli(command := f"{command} --threads 1")) == []
    assert done(cli(command := f"{command} --oov zero")) == ["eval"]
    assert done(cli(command := f"{command} --topical 0.5")) == ALL[1:]
    write("lexicon", "cat dog")
    assert done(cli(command := f"{command} --lexicon synonym=lexicon")) == ALL[2:]
    write("lexicon", "cat fox")
    assert done(cli(command)) == ALL[2:]
    Path("embedtool-run/vectors.vec").unlink()
    assert done(cli(command)) == ["export"]
    write(text, toy_text(300))
    assert done(cli(command)) == ALL


def test_another_language_skips_wordnet_and_the_benchmarks(cli, text, parses):
    result = cli(f"{QUICK} --parses toy.conllu --lang de")
    assert done(result) == ["word2vec", "syngcn", "texts", "export", "report"]
    assert "Skipping semgcn" in result.err
    assert "--ontology" in result.err
    assert "no benchmarks at hand for de" in result.err


def test_flags_override_the_file_and_sections_override_its_top():
    path = write(
        "build.toml",
        '\ufeffseed = 7\r\nepochs = 2\r\nmin-count = 3\r\n[syngcn]\r\nseed = 8\r\npreset = "paper"\r\n',
    )
    settings = BuildSettings.from_config(path, min_count=4)
    assert (settings.word2vec.seed, settings.syngcn.seed, settings.semgcn.seed) == (7, 8, 7)
    assert (settings.word2vec.epochs, settings.syngcn.epochs) == (2, BuildSettings().syngcn.epochs)
    assert (settings.word2vec.min_count, settings.syngcn.min_count, settings.syngcn.activation) == (
        4,
        4,
        "relu",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[word2vec]\nepoch = 1", "Did you mean epochs"),
        ("[sygcn]", "Did you mean syngcn"),
        ('dim = "x"', "whole number"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, message):
    with pytest.raises(EmbedtoolError, match=f"build.toml: .*{message}"):
        BuildSettings.from_config(write("build.toml", text))


def test_the_demo_learns_something_and_says_that_it_is_small(cli):
    result = cli("demo --json")
    assert done(result) == ["parse", *ALL]
    assert "weak vectors" in result.err
    scores = {(r["suite"], r["vectors"]): r["score"] for r in result.json["results"]}
    assert scores["ws353", "word2vec"] > 0.25
    assert scores["simlex", "semgcn"] > scores["simlex", "word2vec"] + 0.05


@pytest.mark.parametrize("format", ["word2vec", "word2vec-bin", "glove", "tagger"])
def test_a_form_with_a_space_is_exported_so_that_gensim_reads_it(cli, format):
    result = cli(
        f"build --json --lang fr -C 8 --sample 0 --format {format}", CASES / "conllu/spaced_forms.conllu"
    )
    options = {"binary": format.endswith("bin"), "no_header": not format.startswith("word2vec")}
    loaded = KeyedVectors.load_word2vec_format(result.json["vectors"], **options)
    assert len(loaded) == 6
    assert loaded["12_500"].tolist() == Run().vectors("syngcn")["12 500"].tolist()
    assert "`_` stands for the space" in result.err
