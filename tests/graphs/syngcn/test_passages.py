"""Topics from passages, on documents that each draw their words from one of a few subjects."""

import numpy as np
import pytest

from embedtool import Corpus, SynGCNSettings, Vectors
from embedtool.compute.arrays import unit_rows
from embedtool.corpus.blocks import DROPPED
from embedtool.graphs.syngcn import passages

SUBJECTS, EACH = 12, 100


@pytest.fixture(scope="module")
def corpus():
    """A document repeats its terms, and has five everyday words."""
    random, chances = np.random.default_rng(0), 1 / np.arange(1, EACH + 1) ** 1.3

    def document(subject):
        terms = [f"w{subject}x{rank}" for rank in random.choice(EACH, 15, p=chances / chances.sum())]
        return [*terms, *terms, *(f"plain{number}" for number in random.integers(50, size=5))]

    return Corpus(document(number % SUBJECTS) for number in range(4800))


@pytest.fixture(scope="module")
def start(corpus):
    words, counts = zip(*corpus.counts().most_common(), strict=True)
    matrix = np.random.default_rng(0).standard_normal((len(words), 16), np.float32)
    return Vectors(words, matrix, np.array(counts))


def joined(start, corpus, trained=None, **settings):
    trained = start.counts if trained is None else trained
    return passages.with_passages(start, start, corpus, trained, SynGCNSettings(**settings))


def of_its_subject(vectors, words):
    near = ((word, other) for word in words for other, _ in vectors.nearest(word, 5))
    return np.mean([word.split("x")[0] == other.split("x")[0] for word, other in near])


def test_short_documents_teach_their_subjects(corpus, start):
    result = joined(start, corpus)
    terms = [word for word in start.words[::10] if word[0] == "w"]
    assert of_its_subject(start, terms) < 0.2
    assert of_its_subject(result, terms) > 0.8
    assert min(unit_rows(start[f"plain{n}"]) @ unit_rows(result[f"plain{n}"]) for n in range(50)) > 0.999
    np.testing.assert_allclose(*(np.linalg.norm(v.matrix, axis=1) for v in (result, start)), rtol=1e-4)


def test_in_a_large_corpus_only_rare_words_move(corpus, start, monkeypatch):
    monkeypatch.setattr("embedtool.settings.fitting._LARGE", 100_000)
    monkeypatch.setattr("embedtool.settings.fitting._SMALL", 10_000)
    monkeypatch.setattr(passages, "_RARE_SHARE", 1)
    cosines = (unit_rows(joined(start, corpus).matrix) * unit_rows(start.matrix)).sum(axis=1)
    assert cosines[start.counts > 200].min() > 0.999
    assert cosines[start.counts < 15].mean() < 0.8


def test_an_analysis_is_shared_only_by_the_same_words_counts_and_seed(corpus, start, monkeypatch):
    made, analyse = [], passages._analysis
    monkeypatch.setattr(passages, "_analysis", lambda *given: made.append(1) or analyse(*given))
    first, again, other = (joined(start, corpus, seed=seed).matrix for seed in (8, 8, 9))
    assert (len(made), (first == again).all(), (first == other).all()) == (2, True, False)


def test_words_that_were_not_trained_stay(corpus, start):
    trained = start.counts * (np.arange(len(start)) % 2)
    is_same = (joined(start, corpus, trained).matrix == start.matrix).all(axis=1)
    assert is_same.tolist() == (trained == 0).tolist()


def test_it_leaves_vectors_of_other_text_alone_and_can_be_turned_off(corpus, start):
    pretrained = Vectors(start.words, start.matrix)
    assert joined(pretrained, corpus, start.counts) is pretrained
    assert joined(start, corpus, passage_weight=0) is start


def test_a_key_that_is_no_token_keeps_its_place_among_the_words(corpus, start):
    trained, rows = joined(start, corpus), [*range(len(start)), 500]
    more = Vectors([*start.words, "a_phrase"], trained.matrix[rows], start.counts[rows])
    assert joined(more, corpus).cosine("a_phrase", start.words[500]) > 0.9


def test_the_product_equals_plain_python():
    texts = [list("abacus") * 30, [], list("cab"), list("bus") * 40]
    [block], shares = Corpus(texts).blocks(), np.array([0.3, 0.2, 0.1, 0.4])
    rows = np.array(["abcs".find(form) if form != "u" else DROPPED for form in block.forms])[block.ids]
    kept = [[word for word in text if word != "u"] for text in texts]
    parts = [text[first : first + 100] for text in kept for first in range(0, len(text), 100)]
    ratios = [[part.count(word) / len(part) for word in "abcs"] for part in parts] / shares
    pmi, basis = np.log(ratios.clip(1)), np.random.default_rng(0).random((4, 21), np.float32)
    total, seen = np.ones_like(basis), np.zeros((5, 2))
    passages.add_product(passages._passages(block, rows.astype(np.int32)), shares, basis, total, seen)
    np.testing.assert_allclose(total, 1 + pmi.T @ pmi @ basis, rtol=1e-5)
    assert seen.tolist() == [[61, 3], [71, 4], [31, 3], [70, 3], [0, len(parts)]]
