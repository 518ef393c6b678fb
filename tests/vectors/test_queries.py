import io

import numpy as np
import pytest
from helpers import random_vectors, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import EmbedtoolError, Run, Vectors
from embedtool.compute import search
from embedtool.compute.arrays import unit_rows
from embedtool.vectors import archive

WORDS = [f"w{n}" for n in range(200)]


def keys(pairs):
    return [word for word, _ in pairs]


@given(st.integers(1, 90), st.integers(1, 40), st.integers(0, 5), st.integers(1, 99))
def test_the_search_equals_a_full_sort(size, dim, queries, count):
    random = np.random.default_rng(size)
    matrix, asked = (random.normal(size=(rows, dim)).astype(np.float32) for rows in (size, queries))
    matrix[::7] = 0
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"_SCORES": 64, "_MOST_QUERIES": 3, "_A_THREAD": 9, "_STRETCH": 99}.items():
            patch.setattr(search, name, value)
        patch.setattr(search, "_cores", lambda: 2)
        rows, cosines = search.nearest_rows(matrix, asked, count)
    expected = unit_rows(asked) @ unit_rows(matrix).T
    np.testing.assert_allclose(cosines, -np.sort(-expected)[:, :count], atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(expected, rows, 1), cosines, atol=1e-5)
    assert all(len(set(each)) == len(each) for each in rows.tolist())


def test_of_equal_rows_the_earlier_win():
    for queries in (1, 2):
        rows, _ = search.nearest_rows(np.ones((50, 1), np.float32), np.ones((queries, 1)), 4)
        assert rows.tolist() == [[0, 1, 2, 3]] * queries


def test_answers_are_gensims():
    vectors = random_vectors(WORDS)
    keyed = vectors.to_gensim()
    for ours, theirs in [
        (vectors.nearest(["w1", "W2"], negative="w3"), keyed.most_similar(["w1", "w2"], ["w3"])),
        (vectors.nearest(vectors["w5"]), keyed.most_similar([vectors["w5"]])),
        (vectors.nearest(vectors["w5"].tolist()), keyed.most_similar([vectors["w5"]])),
        (vectors.nearest("w7", among=50), keyed.most_similar("w7", restrict_vocab=50)),
        *zip(vectors.nearest_each(WORDS), map(keyed.most_similar, WORDS), strict=True),
    ]:
        assert keys(ours) == keys(theirs)
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


def test_restrictions_go_by_counts_and_by_terms():
    vectors = Vectors(WORDS, random_vectors(WORDS).matrix, np.arange(200))
    assert set(keys(vectors.nearest("w1", among=2))) == {"w198", "w199"}
    assert set(keys(vectors.nearest("w1", among=["W4", "w1", "gone", "w9"]))) == {"w4", "w9"}
    for query, options in [("w1", {"among": 0}), ("w1", {"among": ["gone"]}), (np.ones(3), {})]:
        with pytest.raises(EmbedtoolError):
            vectors.nearest(query, **options)


def test_a_changed_matrix_is_searched_as_it_now_is():
    vectors = random_vectors(WORDS)
    vectors.nearest("w1")
    vectors.matrix[77] = vectors["w1"] / 100
    assert vectors.nearest("w1", 1) == [("w77", pytest.approx(1))]


def test_similar_takes_the_same_queries(cli, monkeypatch):
    vectors = random_vectors(WORDS)
    vectors.save("v.npz")

    def asked(flags):
        found = cli(f"similar --vectors v.npz --json {flags}").json["neighbours"]
        return {term: keys(each["v.npz"]) for term, each in found.items()}

    expected = {word: keys(vectors.nearest(word)) for word in ("w1", "w2")}
    write("terms.txt", "\ufeffw1\r\n\r\nw2\r\n")
    assert asked("--from terms.txt") == expected
    for flags in ("", "-", "--from -"):
        monkeypatch.setattr("sys.stdin", io.StringIO("w1\n\nw2\n"))
        assert asked(flags) == expected
    assert asked("w1 --positive w2 --negative w3 --among 90")["w1"] == keys(
        vectors.nearest(["w1", "w2"], negative="w3", among=90)
    )
    assert set(asked("w5 --among terms.txt")["w5"]) == {"w1", "w2"}
    np.save("rows.npy", vectors.matrix[3:5])
    assert [near[0] for near in asked("--from rows.npy").values()] == ["w3", "w4"]
    assert "gone" in cli("similar w1 --vectors v.npz --negative gone", status=1).err


def test_large_files_are_mapped_with_all_that_they_hold(cli, text, monkeypatch):
    monkeypatch.setattr("embedtool.vectors.halves._LARGEST", 0)
    cli("word2vec toy.txt --subwords -C 16 --epochs 1 -o v.npz")
    read = Run().vectors("word2vec")
    monkeypatch.setattr(archive, "MAPPED_FROM", 0)
    for open_it in (lambda: Run().vectors("word2vec"), lambda: Vectors.load("v.npz")):
        found = open_it()
        assert isinstance(found.matrix.base, np.memmap)
        assert found.matrix.flags.aligned
        assert (found.words, found.counts.tolist()) == (read.words, read.counts.tolist())
        assert np.array_equal(found.embed(["The catt"]), read.embed(["The catt"]))
        found.matrix[:] = 0
        assert np.array_equal(open_it().matrix, read.matrix)
    np.savez("v.npz", **{**np.load("v.npz"), "vectors": np.full_like(read.matrix, np.nan)})
    with pytest.raises(EmbedtoolError, match="not finite"):
        Vectors.load("v.npz")
