import numpy as np
import pytest
from helpers import random_vectors

from embedtool import EmbedtoolError, UnknownWordError, Vectors

WORDS = [f"w{i}" for i in range(200)]


def test_neighbours_and_analogies_are_gensims():
    vectors = random_vectors(WORDS)
    theirs = vectors.to_gensim()
    assert vectors.cosine("w1", "w2") == pytest.approx(theirs.similarity("w1", "w2"), abs=1e-6)
    assert dict(vectors.nearest("w3", 5)) == pytest.approx(dict(theirs.most_similar("w3", topn=5)), abs=1e-6)
    expected = theirs.most_similar(["w2", "w3"], ["w1"], topn=3)
    assert dict(vectors.analogy("w1", "w2", "w3", 3)) == pytest.approx(dict(expected), abs=1e-6)


def test_gensim_round_trip_keeps_counts():
    back = Vectors.from_gensim(Vectors(["a", "b"], [[1, 2], [3, 4]], [9, 5]).to_gensim())
    assert (back.words, back.matrix.tolist(), back.counts.tolist()) == (["a", "b"], [[1, 2], [3, 4]], [9, 5])


def test_a_zero_vector_has_cosine_zero():
    vectors = Vectors(["zero", "one"], [[0, 0], [1, 0]])
    assert vectors.nearest("one") == [("zero", 0.0)]
    assert vectors.nearest("zero") == vectors.nearest([0, 0]) == vectors.nearest("one", negative="one") == []


def test_a_row_of_zeros_has_no_neighbours(cli):
    random_vectors(WORDS, 4).save("v.npz")
    np.save("rows.npy", [[0, 0, 0, 0], [1, 0, 0, 0]])
    result = cli("similar --vectors v.npz --from rows.npy --json")
    assert [len(found["v.npz"]) for found in result.json["neighbours"].values()] == [0, 10]
    assert "row 0 is all zeros" in result.err


def test_an_unknown_word_is_named():
    with pytest.raises(UnknownWordError, match="'nope'"):
        random_vectors(WORDS)["nope"]


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [(["a"], [[1], [2]], "1 words"), (["a", "a"], [[1], [2]], "distinct"), (["a"], [[np.nan]], "not finite")],
)
def test_inconsistent_vectors_are_refused(words, matrix, message):
    with pytest.raises(EmbedtoolError, match=message):
        Vectors(words, matrix)


def test_counts_that_gensim_invents_are_not_taken():
    from gensim.models import KeyedVectors, Word2Vec

    Vectors("abc", np.eye(3)).save("v.vec")
    assert Vectors.from_gensim(KeyedVectors.load_word2vec_format("v.vec")).counts is None
    assert Vectors.from_gensim(Word2Vec([list("aaabbc")], min_count=1).wv).counts.tolist() == [3, 2, 1]
