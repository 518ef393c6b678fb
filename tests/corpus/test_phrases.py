import random
from collections import Counter

import numpy as np
import pytest
from helpers import toy_text, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Run, Word2VecSettings, train_word2vec
from embedtool.corpus.blocks import BREAK, DROPPED
from embedtool.corpus.phrases import finding
from embedtool.corpus.phrases.joining import JOINED_SHARE, count_phrases, join_spans, make_phrases
from embedtool.corpus.phrases.terms import read_terms
from embedtool.corpus.phrases.trees import merge_words

PLANTED = ["heart attack", "quality of life", "acute renal failure syndrome"]


def planted_text():
    rng, fillers = random.Random(0), [f"w{number}" for number in range(300)] + ["the", "of"] * 30
    extras = [*PLANTED, "salt, pepper", "the moon", *[""] * 9]
    lines = (
        [*rng.choices(fillers, k=4), rng.choice(extras), *rng.choices(fillers, k=4)] for _ in range(3000)
    )
    return "".join(" ".join(words) + "\n" for words in lines)


def phrases_of(vectors):
    return {word.replace("_", " ") for word in vectors if "_" in word}


@pytest.mark.parametrize("sample", [1 << 25, 1 << 14])
def test_it_finds_whole_terms_and_nothing_else(sample, monkeypatch):
    monkeypatch.setattr(finding, "_SAMPLE_TOKENS", sample)
    text = planted_text()
    vectors = train_word2vec(write("a.txt", text), Word2VecSettings(phrases=True, dim=4, epochs=1))
    assert phrases_of(vectors) == set(PLANTED)
    assert vectors.counts[vectors.index["heart"]] == text.count("heart")
    assert (np.diff(vectors.counts) <= 0).all()


def test_each_occurrence_is_joined_by_chance_and_never_across_a_gap():
    phrases = make_phrases({(0, 1): 3, (0, 1, 2): 4}, 3)
    ids = np.int32([0, 1, 2, BREAK, 0, DROPPED, 1, BREAK] * 6000)
    spans = np.array([[0, len(ids)]])
    found = np.zeros(5, np.int64)
    for first in range(0, len(ids), 1001):  # which cuts through phrases
        count_phrases(phrases, ids, spans, first, first + 1001, found)
    assert found.tolist() == [0, 0, 0, 6000, 6000]
    counts, apart = Counter(join_spans(phrases, ids, spans, 1)[0].tolist()), 1 - JOINED_SHARE
    shares = [counts[row] / 6000 for row in (4, 3, 0)]
    assert shares == pytest.approx([JOINED_SHARE, apart * JOINED_SHARE, 1 + apart**2], abs=0.02)
    assert DROPPED not in counts


def test_a_phrase_takes_the_arc_of_its_head_and_the_dependents_of_all_its_words():
    heads = np.int32([2, 1, 1, 0, -1])  # a heart attack kills people
    tops, merged = merge_words(heads, np.array([True, True, False, True, True]))
    assert (tops.tolist(), merged.tolist()) == ([0, 2, 3, 4], [1, 1, 0, -1])


@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_a_tree_stays_a_tree(rng, size):
    order, heads = rng.sample(range(size), size), np.zeros(size, np.int32)
    for place, word in enumerate(order[1:], 1):
        heads[word] = rng.choice(order[:place]) - word
    _, merged = merge_words(heads, np.array([True] + [rng.random() < 0.5 for _ in range(size - 1)]))
    nodes = np.arange(len(merged))
    for _ in merged:
        nodes += merged[nodes]
    assert len(set(nodes)) == 1 == (merged == 0).sum()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffWild  Cat\r\n\r\n# a comment\r\nhot tea \r\nred herring"),
        ("a.csv", 'id,term\n1,"wild cat"\n2,HOT TEA\n'),
        ("a.tsv", "wild_cat\thot\u00a0tea\n"),
    ],
)
def test_the_users_terms_are_joined(cli, text, name, content):
    cli("word2vec toy.txt -C 4 --epochs 1 --terms", write(name, content))
    assert phrases_of(Run("embedtool-run").vectors("word2vec")) == {"wild cat", "hot tea"}


@given(st.lists(st.from_regex(r"[a-zé]{1,4}(, | |-)[a-z0-9]{1,4}", fullmatch=True), min_size=1, unique=True))
def test_a_list_of_terms_is_read_as_written(terms):
    assert read_terms(write("terms.txt", "\n".join(terms)), "utf-8") == terms


@pytest.mark.parametrize("name", ["terms.txt", "terms.csv"])
def test_stray_quotes_merge_no_lines(name):
    path = write(name, 'fever\n"heart attack\nstroke\nfloppy 5"\n"wild cat"\n')
    assert read_terms(path, "utf-8") == ["fever", "heart attack", "stroke", "floppy 5", "wild cat"]


def test_build_joins_a_lexicons_terms_and_trains_them_at_every_stage(cli):
    write("toy.txt", toy_text(3000))
    write("pairs.txt", "wild cat\thot tea\nfast car\tslow bus\n")
    cli("build toy.txt -C 16 --lexicon synonym=pairs.txt --wordnet none --sample 0 --suite simlex")
    stages = [Run("embedtool-run").vectors(stage) for stage in ("word2vec", "syngcn", "semgcn")]
    for vectors in stages:
        assert vectors.cosine("wild_cat", "fox") > vectors.cosine("wild_cat", "truck") + 0.1
        assert vectors.cosine("cat", "fox") > vectors.cosine("cat", "truck") + 0.1
    assert stages[2].cosine("Wild Cat", "hot tea") > stages[1].cosine("Wild Cat", "hot tea") + 0.01
