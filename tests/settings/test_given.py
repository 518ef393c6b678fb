"""Settings know what was given, and say when that has no effect."""

import pickle
from dataclasses import asdict, replace

import pytest
from essays import essays, write_columns
from helpers import random_vectors, toy_text, write
from stories import stories, write_ecpe

from embedtool import Run, SynGCNSettings, Word2VecSettings, train_word2vec
from embedtool.settings.options import given, with_defaults

WORD2VEC = "word2vec toy.txt -C 4 --epochs 1"
SYNGCN = "syngcn --parses toy.conllu --epochs 1"
BUILD = "build toy.txt --parses toy.conllu -C 4 --epochs 1 --syngcn-epochs 1 --suite pairs.txt"
TAGGER = "tagger train essays.dat --vectors start.vec --hidden 4 --epochs 1 -o model"
PAIRS = "pairs train stories.txt --vectors random --hidden 4 --epochs 1 -o model"


def test_a_default_value_can_be_given():
    settings = Word2VecSettings(dim=100)
    assert settings == Word2VecSettings()
    assert (given(settings), given(Word2VecSettings())) == ({"dim": 100}, {})
    assert given(pickle.loads(pickle.dumps(settings))) == {"dim": 100}
    assert Word2VecSettings(**asdict(settings)) == settings


def test_a_copy_and_a_preset_add_only_what_is_changed():
    assert given(replace(Word2VecSettings(window=5), epochs=2)) == {"window": 5, "epochs": 2}
    assert given(replace(SynGCNSettings.from_preset("paper", dim=300), epochs=2)) == {"dim": 300, "epochs": 2}
    changed = with_defaults(Word2VecSettings(dim=100), dim=7, window=9)
    assert (changed.dim, changed.window, given(changed)) == (100, 9, {"dim": 100})


def test_init_sets_the_dimension_only_if_none_is_given(cli, text):
    random_vectors(["cat", "dog"], 20).save("v20.vec")
    assert "--dim is 100" in cli("word2vec toy.txt --dim 100 --init v20.vec", status=1).err
    assert train_word2vec(text, replace(Word2VecSettings(), epochs=1), init="v20.vec").dim == 20


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        (f"{WORD2VEC} --loss softmax --negative 5", ["--negative"]),
        (f"{WORD2VEC} --text-field text", ["--text-field"]),
        ("word2vec toy.jsonl -C 4 --text-field text --negative 5", []),
        ("word2vec toy.conllu -C 4 --lines wrapped --seed 3", ["--lines"]),
        ("parse toy.txt --text-field text --device cpu --seed 3", ["--text-field", "--device"]),
        (f"{SYNGCN} --init start.vec --parser auto --dim 100 --device cpu", ["--dim", "--parser"]),
        (f"{SYNGCN} --init random -C 4 --topical 0.25 --sync-every 9", ["--topical", "--sync-every"]),
        ("semgcn start.vec --method retrofit --anchor 6 --no-gates", ["--anchor", "--no-gates"]),
        ("semgcn start.vec --preset paper --method retrofit", []),
        ("eval start.vec --suite pairs.txt --analogy-vocab 9", ["--analogy-vocab"]),
        (
            f"{BUILD} --method retrofit --anchor 6 --no-gates --parser fast --lang en",
            ["--parser", "--anchor"],
        ),
        (f"{TAGGER} --activation sigmoid -C 8", ["--activation", "--dim"]),
        (f"{PAIRS} --positions plain --sigma 1 -C 8", ["--sigma"]),
    ],
)
def test_a_flag_with_no_effect_gets_one_warning(cli, text, parses, command, unused):
    random_vectors(["cat", "dog", "car", "auto"], 4).save("start.vec")
    write("pairs.txt", "cat dog 9\ncat car 1\ncar auto 8\n")
    write("toy.jsonl", '{"text": "a b c"}\n' * 9)
    write_columns("essays.dat", essays(5))
    write_ecpe("stories.txt", stories(9))
    lines = cli(command).err.splitlines()
    assert [line.split()[1] for line in lines if "has no effect" in line] == unused


def test_bare_parses_heeds_a_flag_that_has_its_default_value(cli):
    cli("word2vec -C 4 --min-count 1", write("text", toy_text(50)))
    cli("syngcn --parses --epochs 1 --shard-size 500")
    assert "up to date" in cli("syngcn --parses --epochs 1 --lang en").err
    cli("syngcn --parses --epochs 1 --shard-size 250000")
    assert Run().manifest["corpora"]["trees"]["parse"]["shards"] == 1

    cli("parse text --shard-size 500")
    assert "--shard-size has no effect" in cli("syngcn --parses --epochs 1 --shard-size 250000").err
    assert "no effect" not in cli("syngcn --parses --epochs 1 --shard-size 500").err
