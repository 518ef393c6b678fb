"""Files that are easily taken for something else."""

import csv
import html
import io
import json
import unicodedata

import numpy as np
import pytest
from helpers import CASES, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Corpus, Run, Vectors
from embedtool.corpus.prose.tags import without_markup

PROSE = st.text("ab é,;\"'.", min_size=1, max_size=12).map(lambda text: f"x{text}x")


@pytest.fixture
def counted(cli):
    def run(name, *flags):
        assert (
            " as " in cli("word2vec --min-count 1 --epochs 1 --sample 0 --replace", CASES / name, *flags).err
        )
        found = Run().vectors("word2vec")
        return dict(zip(found.words, found.counts, strict=True))

    return run


def test_a_table_gives_only_its_text(cli, counted):
    assert "'review'" in cli("word2vec", CASES / "corpus/reviews.csv", status=1).err
    words = counted("corpus/reviews.csv", "--text-field", "review")
    assert {"kettle", "lever", "cool"} <= words.keys()
    assert not {"row_id", "7001", "northgate"} & words.keys()


@given(st.lists(PROSE, min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans())
def test_any_text_comes_back_from_a_table_and_from_json(tmp_path_factory, texts, delimiter, is_json):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "text"), *enumerate([*texts, "x\nx"])])
    lines = "".join(json.dumps({"text": text}) + "\n" for text in [*texts, "x\nx"])
    path = write(
        tmp_path_factory.mktemp("a") / f"a.{'json' if is_json else 'csv'}",
        lines if is_json else table.getvalue(),
    )
    assert [token for tokens in Corpus(path, tokenized=True, lang="en") for token in tokens] == " ".join(
        [*texts, "x x"]
    ).split()


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("crawl.json.gz", "café", "timestamp url u00e9 nthe"),
        ("wiki_00", "b&q", "lt gt amp br templatestyles"),
    ],
)
def test_no_markup_becomes_a_word(counted, name, present, absent):
    words = counted(f"corpus/{name}")
    assert present in words
    assert not words.keys() & absent.split()


@given(PROSE, st.sampled_from(['<a href="x?y=1">', "</p>", "<br/>", "\x1b[1;31m", "<!-- a > b -->"]))
def test_markup_goes_and_the_text_around_it_stays(text, mark):
    assert without_markup(f"{html.escape(text)} {mark}{text}").split() == text.split() * 2


@pytest.mark.parametrize("text", ["p<0.05 and n>30", "a<b and c>d", "List<String>", "R&D; &notes;"])
def test_what_only_looks_like_markup_stays(text):
    assert without_markup(text) == text


def test_text_without_spaces_is_refused(cli):
    message = cli("word2vec", CASES / "corpus/chinese.txt", status=1).err
    assert "segmenting" in message
    assert "--min-count" not in message


def test_one_word_has_one_key(cli, counted):
    words = counted("corpus/turkish.txt")
    assert (words["insan"], words["iki"], "\u0307" in "".join(words)) == (4, 3, False)
    assert counted("corpus/mixed_accents.txt")["café"] == 4
    assert "musée" in cli("similar -n 99", unicodedata.normalize("NFD", "café")).out


def test_two_words_keep_two_keys(cli):
    command = f"eval {CASES}/vectors/german.vec --suite {CASES}/benchmarks/german_pairs.tsv --json"
    [result] = cli(command).json["results"]
    assert (result["covered"], result["score"]) == (6, pytest.approx(1))


def test_every_start_word_is_kept(cli):
    start = Vectors.load(CASES / "vectors/general.vec")
    cli(f"word2vec {CASES}/corpus/clinic.txt --init {CASES}/vectors/general.vec --sample 0")
    found = Run().vectors("word2vec")
    assert len(found) == 9
    assert [word for word in start if np.array_equal(start[word], found[word])] == start.words[3:]


@pytest.mark.parametrize("command", ["word2vec", "syngcn --init random --parses"])
def test_a_treebank_without_its_words(cli, command):
    shown = cli(f"{command} {CASES}/conllu/mostly_no_words.conllu --min-count 1 --sample 0").err
    assert "mostly_no_words.conllu: passed over 20 sentences" in shown
    assert "_" not in Run().vectors(command.split()[0])


def test_very_many_files_make_one_entry_of_the_manifest(cli):
    for number in range(1001):
        write(f"corpus/{number}.txt", "the cat sat")
    record = cli("word2vec corpus --sample 0 --json").json
    assert (record["tokens"], record["sentences"]) == (3003, 1001)
    assert [entry["files"] for entry in record["inputs"]] == [1001]
    assert cli("syngcn --parses --epochs 1 --json").json["sentences"] == 1001
