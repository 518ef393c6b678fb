import numpy as np
import pytest
from helpers import CASES, random_vectors, topic_gap

from embedtool import EmbedtoolError, Run, Word2VecSettings, train_word2vec


def train(corpus, **settings):
    return train_word2vec(
        corpus, Word2VecSettings(**{"dim": 20, "sample": 0, "threads": 1, **settings}), run="run"
    )


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("settings", [{}, {"threads": 3}, {"loss": "softmax"}])
def test_training_finds_the_topics(text, architecture, settings):
    vectors = train(text, architecture=architecture, epochs=10, **settings)
    losses = Run("run").record("word2vec")["losses"]
    assert topic_gap(vectors) > 0.3
    assert len(losses) == 10
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("settings", [{}, {"loss": "hierarchical"}, {"subwords": True}])
def test_gensims_trainers_find_the_topics(text, settings):
    assert topic_gap(train(text, engine="gensim", epochs=10, **settings)) > 0.3


def test_the_loss_is_the_mean_of_a_prediction(text):
    train(text, loss="softmax", learning_rate=1e-9, epochs=1)
    record = Run("run").record("word2vec")
    assert record["losses"] == pytest.approx([np.log(record["vocabulary"])], rel=1e-4)


def test_one_thread_repeats_bit_for_bit(text):
    first, again, other = (train(text, seed=seed, sample=0.01).matrix for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_the_end_of_a_long_line_is_trained(engine):
    start = random_vectors(["late", "words"], 20)
    settings = Word2VecSettings(dim=20, sample=0, engine=engine)
    vectors = train_word2vec(CASES / "corpus/one_long_line.txt.gz", settings, init=start)
    assert vectors.counts.sum() == 10_040
    assert all(np.abs(vectors[word] - start[word]).max() > 1e-3 for word in start)


def test_init_is_where_training_starts(text):
    start = random_vectors(["cat", "unseen"], 12)
    vectors = train_word2vec(text, Word2VecSettings(learning_rate=1e-9), init=start)
    np.testing.assert_allclose(vectors["cat"], start["cat"], atol=1e-5)


def test_divergence_stops_training_and_stores_nothing(text):
    with pytest.raises(EmbedtoolError, match="--learning-rate"):
        train(text, learning_rate=1e12)
    assert Run("run").stages() == []


def test_a_corpus_below_the_minimum_count_names_both_counts(cli):
    message = cli("word2vec", CASES / "corpus/all_below_min_count.txt", status=1).err
    assert "--min-count 5: the top count is 2" in message
