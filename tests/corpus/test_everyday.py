"""Files with which people have had trouble."""

import numpy as np
import pytest
from helpers import CASES

from embedtool import Corpus, DownstreamSettings, EmbedtoolError, Run
from embedtool.eval.downstream.tables import read_classes, read_rated
from embedtool.graphs.lexicons.reader import read_lexicon

FILES = CASES / "everyday"


def test_stray_quotes_in_rated_pairs():
    pairs = read_rated(FILES / "sts_open_quotes.csv", DownstreamSettings())
    assert (len(pairs), pairs[6][0][:3], pairs[6][1][:4]) == (24, '"We', '"The')


@pytest.mark.parametrize(
    "name", ["header_tweet_label.csv", "hash_texts.csv", "long_review.csv", "classes.jsonl"]
)
def test_labelled_texts(name):
    labels = [label for _, label in read_classes(FILES / name, DownstreamSettings())]
    assert labels == ["sport", "food", "money"] * 4


def test_several_labels_are_refused():
    with pytest.raises(EmbedtoolError, match="line 1: the row has several labels"):
        read_classes(FILES / "two_labels.txt", DownstreamSettings())


@pytest.mark.parametrize(
    ("name", "filled"),
    [("null_texts.jsonl", "10101"), ("one_column.csv", "10101"), ("spaces_line.csv", "111")],
)
def test_no_row_is_shifted(cli, name, filled):
    cli("embed -o o.npy --vectors", FILES / "words.vec", FILES / name)
    assert np.load("o.npy").any(axis=1).tolist() == [each == "1" for each in filled]


@pytest.mark.parametrize("name", ["portal.csv", "synonyms_pipes.csv"])
def test_lists_of_synonyms(name):
    pairs = read_lexicon(FILES / name).pairs
    assert (len(pairs), pairs[-2:]) == (9, [("nausea", "queasiness"), ("nausea", "sickness")])


def test_parents_that_are_identifiers_are_no_hypernyms():
    with pytest.raises(EmbedtoolError, match="identifiers"):
        read_lexicon(FILES / "portal.csv", relation="hypernym")


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("pdf_hyphens.txt", "maintenance engineers well-known", "mainte nance engi neers"),
        ("ligatures.txt", "first office staff", "ﬁrst oﬃce staﬀ"),
        ("tweets_bytes.csv", "café bring", "b x80 xe2 nbring"),
        ("film.srt", "harbour nobody", "1 00:00:00,120 i"),
        ("speeches.zip", "team sauce bank", "mac"),
        ("orders.xlsx", "referee onion", "text id 0"),
    ],
)
def test_only_words_become_keys(cli, name, present, absent):
    cli("word2vec --min-count 1 --epochs 1 -C 4", FILES / name)
    words = set(Run().vectors("word2vec").words)
    assert words >= set(present.split())
    assert not words & set(absent.split())


def test_a_word_reaches_the_minimum_in_an_update(cli):
    cli("word2vec -C 4 --epochs 1", FILES / "update_old.txt")
    cli("build --update --suite", CASES / "benchmarks/header.csv", FILES / "update_new.txt")
    assert "zorbic" in Run().vectors("word2vec")
    assert Run().corpus().counts() == Corpus([FILES / "update_old.txt", FILES / "update_new.txt"]).counts()
