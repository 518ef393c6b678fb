"""Training on data in memory."""

import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import topic_gap, toy_sentences, toy_text, write
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import embedtool
from embedtool import Corpus, EmbedtoolError, Run, TextEmbedder, Vectors, train_word2vec

TEXTS = toy_text(1500).splitlines()
QUICK = {"dim": 8, "epochs": 1, "syngcn": {"epochs": 1}, "method": "retrofit", "controls": False}


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, lambda texts: (*texts, None, float("nan"))])
def test_any_iterable_of_texts_gives_the_vectors_of_their_file(text, kind):
    expected = train_word2vec(text, dim=16, sample=0, epochs=3, threads=1)
    found = train_word2vec(kind(TEXTS), dim=16, sample=0, epochs=3, threads=1)
    assert (found.words, found.matrix.tolist()) == (expected.words, expected.matrix.tolist())
    assert topic_gap(found) > 0.3
    assert list(Path().iterdir()) == [text]


def test_a_pandas_column_is_texts_and_a_frame_is_refused():
    pandas = pytest.importorskip("pandas", reason="needs pandas")
    frame = pandas.DataFrame({"text": [*TEXTS, None], "tokens": [*map(str.split, TEXTS), None]})
    assert "cat" in train_word2vec(frame["text"], epochs=1)
    assert "The" in train_word2vec(frame["tokens"], epochs=1)
    with pytest.raises(EmbedtoolError, match="DataFrame"):
        train_word2vec(frame)


def test_token_lists_are_taken_as_they_are(plain_report):
    rng, shelves = random.Random(0), [["SKU-1", "sku-1", "A b", "<i>"], [7, 8, "x_y", "e\u0301"]]
    baskets = [rng.choices(rng.choice(shelves), k=6) for _ in range(1000)]
    vectors = train_word2vec(iter(baskets), dim=8, sample=0)
    assert dict(zip(vectors, vectors.counts, strict=True)) == Counter(
        str(each) for some in baskets for each in some
    )
    assert vectors.cosine("SKU-1", "A b") > vectors.cosine("SKU-1", "7") + 0.3
    built = embedtool.build(baskets, run=None, **QUICK)
    assert (built.run.stages(), Vectors.load(built.run).words) == (["word2vec"], vectors.words)


@pytest.mark.parametrize(
    "paths",
    [
        "corpsu",
        "my corpus",
        ["corpsu"],
        ["toy.txt", "my notes"],
        ["my notes.txt"],
        [Path("a b")],
        iter(["a/b"]),
    ],
)
def test_a_mistyped_path_is_never_text(text, paths):
    with pytest.raises(EmbedtoolError, match="no such file or folder"):
        train_word2vec(paths, min_count=1)


def test_paths_keep_their_meaning_and_a_text_may_look_like_one(text):
    assert "cat" in train_word2vec((name for name in ["toy.txt"]), epochs=1)
    counts = Corpus(["toy.txt", "a cat", "a dog"]).counts()
    assert counts == {"toy": 1, "txt": 1, "a": 2, "cat": 1, "dog": 1}


@pytest.mark.parametrize(
    ("corpus", "keywords", "message"),
    [
        (["a cat", ["a", "dog"]], {}, "Item 0"),
        (["a cat", 7], {}, "Item 1"),
        ([{"text": "a cat"}], {}, "Item 0"),
        (7, {}, "cannot be a int"),
        (TEXTS, {"dims": 4}, "Did you mean dim"),
    ],
)
def test_a_mistake_is_named(corpus, keywords, message):
    with pytest.raises(EmbedtoolError, match=message):
        train_word2vec(corpus, **keywords)


@pytest.mark.parametrize(
    "texts", [lambda: iter(TEXTS), lambda: Corpus(iter(TEXTS)), lambda: toy_sentences(1500)]
)
def test_a_build_needs_no_files(plain_report, texts):
    built = embedtool.build(texts(), run=None, **QUICK)
    assert built.run.stages() == ["word2vec", "syngcn", "semgcn"]
    assert Vectors.load(built.vectors).dim == 8
    assert built.run.record("syngcn")["tokens"] == built.run.record("word2vec")["tokens"] == 10_500
    assert not [path for path in Path().iterdir() if not path.name.startswith(".")]


def test_a_run_of_texts_grows_and_is_guarded(plain_report):
    more = toy_text(300, seed=1).replace("wolf", "lynx").splitlines()
    embedtool.build(TEXTS, **QUICK)
    with pytest.raises(EmbedtoolError, match="--replace"):
        embedtool.build(more, **QUICK)
    embedtool.build(TEXTS + more, update=True)
    assert Run().record("word2vec")["sentences"] == 1800
    assert "lynx" in Vectors.load("embedtool-run")


def test_a_corpus_knows_its_sentences_and_documents():
    corpus = Corpus(["The cat.\nA dog, too!", "", "Rain"])
    assert list(corpus) == [["The", "cat"], ["A", "dog", "too"], ["Rain"]]
    assert corpus.documents() == [("0", 0), ("1", 2), ("2", 2)]


def test_documents_outlast_the_parser(cli, parser_flags, plain_report):
    texts = [" ".join(TEXTS[start : start + 1 + start % 3]) for start in range(0, 90, 4)]
    for number, text in enumerate(texts):
        write(f"docs/{number:02}.txt", text)
    cli(
        "build docs -C 4 --epochs 1 --syngcn-epochs 1 --wordnet none --shard-size 300 --no-controls",
        *parser_flags,
    )
    sentences, starts = list(Run().corpus()), [start for _, start in Run().corpus().documents()]
    found = [sentences[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    assert ["".join(map("".join, some)) for some in found] == [text.replace(" ", "") for text in texts]


def test_a_run_folder_and_a_stages_file_are_whole_vectors(cli, text, plain_report):
    shown = cli("build toy.txt -C 8 --epochs 1 --syngcn-epochs 1 --method retrofit --subwords --no-compounds")
    assert "Run folder: embedtool-run\n" in shown.out
    expected = Run().vectors("semgcn")
    for source in ("embedtool-run", Path("embedtool-run", Run().record("semgcn")["file"])):
        found = Vectors.load(source)
        assert (found.tokenizer.compounds, found.counts.tolist()) == (False, expected.counts.tolist())
        assert found.vector("catts").tolist() == expected.vector("catts").tolist()
        assert "catts" in cli("similar catts --run other --vectors", source).out


def test_the_transformer_can_train_in_fit():
    labels = [any(noun in text for noun in ("cat", "dog", "fox", "wolf")) for text in TEXTS]
    model = make_pipeline(TextEmbedder("train"), LogisticRegression()).fit(iter(TEXTS[:1000]), labels[:1000])
    assert pickle.loads(pickle.dumps(model)).score(TEXTS[1000:], labels[1000:]) > 0.95
    assert TextEmbedder("train").fit_transform(["red", "green"]).shape == (2, 256)
