import numpy as np
import pytest
import torch
from helpers import CASES, mean_cosine, random_vectors, write

from embedtool import EmbedtoolError, Run, SemGCNSettings, Vectors, train_semgcn
from embedtool.compute.arrays import unit_rows
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.graphs.semgcn.graph import WordGraph
from embedtool.graphs.semgcn.support import Support

SYNONYMS = [("car", "automobile"), ("big", "large"), ("buy", "purchase"), ("begin", "start")]
ANTONYMS = [("hot", "cold"), ("good", "bad"), ("win", "lose")]


@pytest.fixture
def start():
    """Random, except that antonyms and inflected forms start close, as they do after word2vec."""
    words = [word for pair in SYNONYMS + ANTONYMS for word in pair]
    vectors = random_vectors([*words, "cars", "automobiles", "Car", "qzx"], 32)
    for word, near in [*ANTONYMS, ("cars", "car"), ("Car", "car"), ("automobiles", "automobile")]:
        vectors[word][:] = 0.5 * vectors[word] + vectors[near]
    return vectors


@pytest.mark.parametrize(
    "changes", [{}, {"gates": False}, {"shared_weights": True}, {"sense_weights": False}]
)
def test_synonyms_meet_and_antonyms_part(start, changes):
    vectors = train_semgcn(start, SemGCNSettings(**changes), run="run")
    assert mean_cosine(vectors, SYNONYMS) > mean_cosine(start, SYNONYMS) + 0.2
    # With shared weights the layer cannot tell an antonym's message from a synonym's.
    share = 0.8 if changes.get("shared_weights") else 0.5
    assert mean_cosine(vectors, ANTONYMS) < share * mean_cosine(start, ANTONYMS)
    losses = Run("run").record("semgcn")["losses"]
    assert losses[-1] < losses[0]


def test_words_stay_near_their_start_and_keep_their_length(start):
    vectors = train_semgcn(start)
    assert vectors.words == start.words
    assert (unit_rows(vectors.matrix) * unit_rows(start.matrix)).sum(axis=1).min() > 0.5
    np.testing.assert_allclose(
        np.linalg.norm(vectors.matrix, axis=1), np.linalg.norm(start.matrix, axis=1), rtol=1e-5
    )


def test_forms_follow_their_lemma_and_unknown_words_stay(start):
    vectors, unspread = (train_semgcn(start, SemGCNSettings(spread=spread)) for spread in (True, False))
    for pair in [("cars", "automobiles"), ("Car", "automobile")]:
        assert vectors.cosine(*pair) > unspread.cosine(*pair) + 0.1
    np.testing.assert_allclose(vectors["qzx"], start["qzx"], atol=1e-5)


def test_counterparts_stay_near_each_other_and_opposites_part():
    counterparts = [("brother", "sister"), ("male", "female"), ("king", "queen")]
    start = random_vectors([word for pair in counterparts + ANTONYMS for word in pair], 32)
    for word, near in counterparts + ANTONYMS:
        start[word][:] = 0.5 * start[word] + start[near]
    vectors = train_semgcn(start)
    assert min(vectors.cosine(*pair) for pair in counterparts) > 0.8
    assert max(vectors.cosine(*pair) for pair in ANTONYMS) < 0.5


def test_a_word_moves_as_far_as_the_corpus_agrees_with_wordnet():
    start = random_vectors(
        [*(f"other{n}" for n in range(1200)), "car", "automobile", "job", "occupation"], 64
    )
    start["automobile"][:] = start["car"] + 1.5 * start["automobile"]
    start["occupation"][:] -= 0.2 * start["job"]
    gated, ungated = (train_semgcn(start, gates=gates) for gates in (True, False))
    graph = WordGraph(start)
    graph.add_wordnet(WordNet.bundled(), ["synonym"])
    assert Support(unit_rows(start.matrix), graph).trust[-4:].tolist() == [1, 1, 0, 0]
    assert abs(gated.cosine("job", "occupation") - start.cosine("job", "occupation")) < 0.02
    assert ungated.cosine("job", "occupation") > start.cosine("job", "occupation") + 0.3
    stated = train_semgcn(start, lexicon=f"synonym={write('own.csv', 'job,occupation')}")
    assert stated.cosine("job", "occupation") > start.cosine("job", "occupation") + 0.3


@pytest.mark.parametrize("settings", [SemGCNSettings.from_preset("paper"), SemGCNSettings(self_loop=False)])
def test_other_forms_of_the_model_learn(start, settings):
    train_semgcn(start, settings, run="run")
    losses = Run("run").record("semgcn")["losses"]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"loss": "predict"},
        {"gates": False, "self_loop": False},
        {"shared_weights": True, "wordnet": "none"},
    ],
)
def test_the_cpus_engine_takes_the_steps_of_torch(start, changes):
    lexicon = f"synonym={write('own.csv', 'big,buy')}", f"antonym={write('not.csv', 'hot,cold')}"
    ours, plain = (
        train_semgcn(start, epochs=2, lexicon=lexicon, device=device, run=run, **changes)
        for run, device in (("ours", "cpu"), ("plain", "cpu:0"))
    )
    losses = [Run(run).record("semgcn")["losses"] for run in ("ours", "plain")]
    np.testing.assert_allclose(*losses, rtol=1e-4)
    np.testing.assert_allclose(unit_rows(ours.matrix), unit_rows(plain.matrix), atol=1e-4)
    assert np.abs(ours.state["layer.bias"]).max() > 1e-3
    for name in ("weight", "bias", "gate_weight", "gate_bias"):
        np.testing.assert_allclose(ours.state[f"layer.{name}"], plain.state[f"layer.{name}"], atol=3e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_training_on_cuda(start):
    assert mean_cosine(train_semgcn(start, SemGCNSettings(device="cuda")), ANTONYMS) < 0.4


def test_retrofitting_equals_a_plain_loop():
    start, neighbours = random_vectors("abcd", 3), {"a": "bc", "b": "a", "c": "a"}
    settings = SemGCNSettings(
        method="retrofit", wordnet="none", lexicon=f"synonym={write('lexicon', 'a b c')}"
    )
    x = q = {word: unit_rows(start[word]) for word in start}
    for _ in range(10):
        q = q | {
            word: (x[word] + np.mean([q[n] for n in near], axis=0)) / 2 for word, near in neighbours.items()
        }
    np.testing.assert_allclose(train_semgcn(start, settings).matrix, list(q.values()), atol=1e-6)


def test_held_out_pairs_leave_the_graph(cli, start):
    start.save("start.vec")
    write("pairs.tsv", "automobile\tcar\t9\nhot\tcold\t1\nbig\tbuy\t2\nbad\tstart\t3\n")
    cli("semgcn start.vec")
    assert cli("eval --suite pairs.tsv --json").json["results"][0]["graph_share"] == 0.5
    assert cli("semgcn start.vec --hold-out pairs.tsv --json").json["held_out_edges"] == 4
    assert cli("eval --suite pairs.tsv --json").json["results"][0]["graph_share"] == 0


def test_only_the_chosen_relations_are_used(start):
    vectors = train_semgcn(start, SemGCNSettings(relations="antonym"), run="run")
    assert Run("run").record("semgcn")["edges"] == {"synonym": 0, "antonym": 6, "hypernym": 0, "hyponym": 0}
    assert mean_cosine(vectors, ANTONYMS) < 0.4


def test_keys_that_differ_in_case_stay_apart():
    start = Vectors.load(CASES / "vectors/cased.txt")
    lexicon = write("lexicon", f"polish {start.words[2]}")
    vectors = train_semgcn(start, SemGCNSettings(lexicon=f"synonym={lexicon}"))
    assert vectors.words == start.words
    assert vectors.cosine("Polish", "polish") < 0.9


def test_a_vocabulary_with_no_relations_is_refused():
    with pytest.raises(EmbedtoolError, match="--lexicon"):
        train_semgcn(random_vectors(["qzx", "xzq"]))


def test_the_same_seed_repeats(start):
    settings = SemGCNSettings(threads=1, epochs=1)
    assert np.array_equal(train_semgcn(start, settings).matrix, train_semgcn(start, settings).matrix)
