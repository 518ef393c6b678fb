from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from helpers import CASES, random_vectors, write
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics.cluster import contingency_matrix

from embedtool import EvalSettings, Vectors, evaluate
from embedtool.compute.arrays import unit_rows
from embedtool.eval.analogy import answer
from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.categorization import ward_clusters
from embedtool.eval.compare import score
from embedtool.eval.store import Store
from embedtool.eval.suites import BUNDLED, SUITES

BENCHMARKS = CASES / "benchmarks"


def result(vectors, suite, **settings):
    return evaluate(vectors, [suite], EvalSettings(**settings)).results[0]


@pytest.fixture(scope="module")
def english():
    """Most of the bundled suites' words, some twice in different case, with learnable analogies."""
    benchmarks = Store().load_all(BUNDLED, None, "utf-8")[0]
    words = sorted({word.lower() for benchmark in benchmarks for item in benchmark.items for word in item})
    words = np.random.default_rng(0).permutation(words).tolist()[100:]
    vectors = random_vectors(words + [word.title() for word in words[::7]], 12)
    for a, b in sorted({item[:2] for item in benchmarks[2].items[::20]}):
        if a.lower() in vectors and b.lower() in vectors:  # a little of b stays, so that no two answers tie
            vectors[b.lower()][:] = vectors[a.lower()] + 0.5 + 0.05 * vectors[b.lower()]
    return vectors


@pytest.mark.parametrize(("suite", "file"), [("ws353", "wordsim353.tsv"), ("simlex", "simlex999.txt")])
@pytest.mark.parametrize("oov", ["skip", "zero"])
def test_similarity_equals_gensims(english, suite, file, oov):
    expected = english.to_gensim().evaluate_word_pairs(datapath(file), dummy4unknown=oov == "zero")[1][0]
    assert result(english, suite, oov=oov).score == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("limit", "oov"), [(300_000, "skip"), (1500, "skip"), (1500, "zero")])
def test_analogies_equal_gensims(english, limit, oov):
    expected, sections = english.to_gensim().evaluate_word_analogies(
        datapath("questions-words.txt"), limit, True, oov == "zero"
    )
    found = result(english, "google", analogy_vocab=limit, oov=oov)
    assert expected > 0.005
    assert found.score == pytest.approx(expected, abs=1e-4)
    if oov == "skip":
        right = [round(np.nan_to_num(s["3cosadd"]) * s["covered"]) for s in found.details["sections"]]
        assert right == [len(section["correct"]) for section in sections[:-1]]


def test_3cosmul_equals_gensims():
    vectors = random_vectors(map(str, range(1300)))
    given, theirs = np.random.default_rng(1).integers(1300, size=(100, 3)), vectors.to_gensim()
    expected = [int(theirs.most_similar_cosmul([str(b), str(c)], [str(a)])[0][0]) for a, b, c in given]
    assert answer(Lookup(vectors, False), given, 1300, 2)[:, 1].tolist() == expected


def test_the_rules_for_unknown_words():
    vectors, suite = BENCHMARKS / "_vectors.vec", BENCHMARKS / "oov_and_case.tsv"
    skipping = result(vectors, suite)
    assert (skipping.score, skipping.covered, skipping.total) == (pytest.approx(0.9), 5, 6)
    assert result(vectors, suite, oov="zero").score == pytest.approx(0.2319, abs=1e-4)


def test_an_unknown_word_can_get_the_mean_vector():
    vectors = random_vectors("abcde")
    with_mean = Vectors("abcdez", [*vectors.matrix, vectors.matrix.mean(axis=0)])
    suite = write("pairs", "a b 1\na z 2\nc d 3\nz e 4\nb e 5\nz c 6\n")
    found = result(vectors, suite, oov="mean")
    assert (found.score, found.covered) == (pytest.approx(result(with_mean, suite).score), 3)


def test_analogies_are_scored_on_the_answerable_and_on_all():
    found = result(BENCHMARKS / "_analogy_vectors.vec", BENCHMARKS / "analogy_oov.txt")
    assert (found.covered, found.total, found.score, found.details["score_on_all"]) == (1, 4, 1, 0.25)


def test_purity_equals_scikit_learns_ward():
    vectors, classes = random_vectors(f"w{i}" for i in range(80)), np.arange(80) % 5
    vectors.matrix[np.arange(80), classes] += 2
    clusters = AgglomerativeClustering(5).fit_predict(unit_rows(vectors.matrix))
    suite = write("classes.csv", "".join(f"c{c},{word}\n" for c, word in zip(classes, vectors, strict=True)))
    found = result(vectors, suite)
    assert found.score == pytest.approx(contingency_matrix(classes, clusters).max(axis=0).sum() / 80)
    assert found.low < found.score < found.high


def test_semeval_equals_a_plain_loop():
    vectors, random = random_vectors(map(str, range(40))), np.random.default_rng(0)
    pairs, ratings = [(str(i), str(i + 20)) for i in range(20)], random.normal(size=16) * 30
    prototypes = {"x": pairs[16:18], "y": pairs[18:]}
    benchmark = Benchmark("s", "analogy", pairs[:16], ["x"] * 8 + ["y"] * 8, list(ratings), prototypes)
    offsets = np.array([unit_rows(vectors[b]) - unit_rows(vectors[a]) for a, b in pairs])
    expected = [
        spearmanr(ratings[items], unit_rows(offsets[items]) @ offsets[examples].mean(axis=0))[0]
        for items, examples in [(slice(8), slice(16, 18)), (slice(8, 16), slice(18, 20))]
    ]
    assert score(benchmark, Lookup(vectors, False), EvalSettings()).score == pytest.approx(np.mean(expected))


def test_nothing_covered_gives_no_score():
    results = evaluate(
        random_vectors(["qzx", "xzq"]), ["ws353", "google", BENCHMARKS / "categories.csv"]
    ).to_dict()["results"]
    assert [(r["score"], r["covered"]) for r in results] == [(None, 0)] * 3


def test_every_suite_of_the_mirror_has_its_published_size(mirror, english):
    results = evaluate(english, "all", EvalSettings(data_dir=str(Path(mirror)))).results
    assert {r.suite: r.total for r in results} == {name: suite.size for name, suite in SUITES.items()}


@pytest.mark.parametrize("seed", range(5))
def test_our_ward_clustering_is_scipys(seed):
    random = np.random.default_rng(seed)
    distances = squareform(pdist(random.normal(size=(150, 6)))).astype(np.float32)
    items = np.sort(random.choice(150, 100, replace=False))
    tree = linkage(squareform(distances[items][:, items]), "ward")
    for count, width in ((1, 8), (7, 8), (40, 8), (7, 4), (40, 4)):
        found = ward_clusters(distances, count, items, width)
        assert (
            len(set(found)) == len(set(zip(found, fcluster(tree, count, "maxclust"), strict=True))) == count
        )
