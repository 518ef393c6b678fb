import json
import pickle
import tracemalloc

import numpy as np
import pytest
from helpers import TOPICS, random_vectors, toy_sentences, write
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from embedtool import EmbedtoolError, Run, TextEmbedder, Vectors
from embedtool.compute.arrays import unit_rows
from embedtool.corpus.tokenizer import Tokenizer, is_word
from embedtool.vectors.texts import embedder

KEYS = [
    "the",
    "can",
    "not",
    "cat",
    "do",
    "n't",
    "'s",
    "il-6",
    "il",
    "6",
    "u.s.",
    "3.5",
    "café",
    "immunoglobulins",
]
VECTORS = Vectors([*KEYS, "the_cat"], random_vectors([*KEYS, "the_cat"]).matrix, np.arange(15, 0, -1) ** 4)
VECTORS.tokenizer = Tokenizer()
PIECES = [
    *(key for key in KEYS if "'" not in key),
    "don't",
    "cat's",
    "The",
    "CAFÉ",
    "cannot",
    "zebra",
    *' \t\n\0.,("-’\xa0—%',
    *["zebra's", "6's", "'", "-", "-", "1,000"],
    *[" "] * 9,
]


def plainly(text):
    """With the tokeniser alone. `cat` is in one phrase."""
    tokens = []
    for token in Tokenizer().tokens(text.replace("\0", " ")):
        is_whole = token in VECTORS or not is_word(token)
        tokens += [token] if is_whole else Tokenizer(compounds=False).words(token)
    keys = f" {'  '.join(tokens)} ".replace(" the  cat ", " the_cat ").split()
    rows = np.array([VECTORS.index[key] for key in keys if key in VECTORS], int)
    return unit_rows(VECTORS.embedder.weighted(rows).sum(axis=0))


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=5))
def test_the_compiled_code_equals_the_plain_tokeniser(texts):
    found = VECTORS.embed(texts)
    assert (found.shape, found.dtype) == ((len(texts), 16), np.float32)
    np.testing.assert_allclose(found, np.reshape(list(map(plainly, texts)), (-1, 16)), atol=1e-5)


def test_a_row_does_not_depend_on_its_batch(monkeypatch):
    for name, value in {"_TEXTS": 2, "_CHARACTERS": 1, "usable_cores": lambda: 2}.items():
        monkeypatch.setattr(embedder, name, value)
    monkeypatch.setattr("embedtool.vectors.texts.weighing._FITTED", 5)
    texts = ["", "The cat.", "zebra!", "<b>IL-6</b> &amp; café", "\ufeffdo\ud800", "IL-6 café"] * 9
    vectors = pickle.loads(pickle.dumps(VECTORS))
    found = vectors.embed(iter(texts))
    np.testing.assert_allclose(found, np.concatenate([vectors.embed(text) for text in texts]), atol=1e-6)
    assert np.linalg.norm(found[:6], axis=1).round(4).tolist() == [0, 1, 0, 1, 1, 1]
    np.testing.assert_allclose(found[3], found[5], atol=1e-6)
    with pytest.raises(EmbedtoolError, match=r"Text 54 .* is None"):
        vectors.embed([*texts, None])


def test_frequent_words_and_the_common_direction_count_for_little():
    words = [f"w{n}" for n in range(1200)]
    vectors = Vectors(words, random_vectors(words, 32).matrix + 5, 10**7 // np.arange(1, 1201) ** 2)
    both, frequent, rare = vectors.embed(["w0 w900", "w0", "w900"])
    assert both @ rare > 0.95 > 0.5 > both @ frequent
    units = vectors.embed(words)
    assert abs((units @ units.T).mean()) < 0.1 < 0.9 < vectors.cosine("w5", "w6")


def test_an_unseen_word_counts_by_its_subwords(cli, text, monkeypatch):
    monkeypatch.setattr(embedder, "_MOST_UNSEEN", 1)
    cli("word2vec toy.txt --subwords --sample 0 -C 32")
    vectors = Run().vectors("word2vec")
    misspelt, drink, animal, _ = vectors.embed(["cofee", "coffee", "wolf", "truk"])
    assert misspelt @ drink > misspelt @ animal + 0.2
    np.testing.assert_allclose(vectors.embed(["wolv", "cofee"])[1], misspelt, atol=1e-6)


def test_a_huge_token_is_left_out_before_its_subwords_are_sought(cli, text):
    cli("word2vec toy.txt --subwords --sample 0 -C 32")
    vectors = Run().vectors("word2vec")
    alone = vectors.embed(["cofee"])[0]
    blobs = ["QUJD" * 125_000, "é1" * 100_000, "ab-" * 100_000 + "c"]
    tracemalloc.start()
    found = vectors.embed([f"cofee {blob}" for blob in blobs])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000_000
    np.testing.assert_allclose(found, [alone] * 3, atol=1e-6)


def test_a_key_that_the_tokeniser_cuts_is_found_however_it_is_typed():
    vectors = random_vectors(["10-20", "10", "20", "'s", "s"])
    np.testing.assert_allclose(vectors.embed(["(10\u201320)", "’s"]), vectors.embed(["10-20", "'s"]))


def test_other_capitals_find_the_key_in_lower_case_or_else_the_first():
    vectors = random_vectors(["US", "us", "Paris", "PARIS", "based"])
    found = vectors.embed(["Us", "paris", "US-Based"])
    np.testing.assert_allclose(found, vectors.embed(["us", "Paris", "US based"]))
    assert not np.allclose(*vectors.embed(["US", "us"]))


def test_the_command_keeps_a_row_for_each_line_or_record(cli):
    VECTORS.save("v.npz")
    texts = ["The cat", "", "IL-6, café"]
    write("a.txt", "\ufeff" + "\r\n".join(texts))
    write("b.jsonl", "".join(json.dumps({"text": text.replace(" ", "\n")}) + "\n" for text in texts))
    write("c.csv", 'id,text\n1,The cat\n2,\n3,"IL-6,\ncafé"\n\n')
    assert cli("embed a.txt b.jsonl c.csv -o t.npy --vectors v.npz --json").json["texts"] == 9
    np.testing.assert_allclose(np.load("t.npy"), VECTORS.embed(texts * 3), atol=1e-6)


def test_a_scikit_learn_pipeline_learns_and_is_pickled(cli, text):
    cli("word2vec toy.txt --sample 0 -C 16")
    sentences = list(toy_sentences(60, seed=3))
    texts, labels = list(map(" ".join, sentences)), [words[2] in TOPICS[0]["noun"] for words in sentences]
    model = make_pipeline(TextEmbedder(run="embedtool-run"), LogisticRegression(C=10))
    assert cross_val_score(model, texts, labels, cv=3).mean() > 0.95
    model.fit(texts, labels).predict(texts)
    assert pickle.loads(pickle.dumps(model)).predict(texts).tolist() == labels
