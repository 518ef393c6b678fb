import itertools

import numpy as np
import pytest
import torch
from helpers import (
    TOPICS,
    mean_cosine,
    numbered_parses,
    random_vectors,
    topic_gap,
    toy_conllu,
    tree_conllu,
    write,
)

from embedtool import Run, SynGCNSettings, Vectors, Word2VecSettings, train_syngcn, train_word2vec
from embedtool.compute.arrays import unit_rows
from embedtool.corpus.vocabulary import Vocabulary
from embedtool.graphs.syngcn.batches import Batcher
from embedtool.graphs.syngcn.forms import share_forms
from embedtool.graphs.syngcn.fused import engine
from embedtool.graphs.syngcn.fused.engine import FusedEngine, unpack_layer
from embedtool.graphs.syngcn.model import SynGCN, TorchEngine
from embedtool.graphs.syngcn.result import final_vectors
from embedtool.graphs.syngcn.weights import Weights


def random_trees(random, lengths, word):
    return "".join(
        tree_conllu(
            map(word, range(n)),
            [0, *(random.integers(1, i + 1) for i in range(1, n))],
            random.choice([*"abc"], n),
        )
        for n in lengths
    )


def batch_of(conllu, settings):
    parses = numbered_parses(write("trees.conllu", conllu), min_count=1)
    batcher = Batcher(parses, settings)
    return batcher.batch(parses.spans, 5), batcher


def both_engines(dim, **changes):
    random = np.random.default_rng(dim)
    settings = SynGCNSettings(**{"sample": 0.002, "negative": 11, "negative_group": 50, **changes})
    batch, batcher = batch_of(
        random_trees(random, [*range(1, 60), 400], lambda _: f"w{random.zipf(1.2) % 900}"), settings
    )
    types, words = len(batcher.type_names), len(batcher.parses.vocabulary.words)

    def normal(*shape):
        return (random.normal(size=shape) / np.sqrt(dim)).astype(np.float32)

    shapes = {"weight": (dim, dim), "bias": (dim,), "gate_weight": (dim,), "gate_bias": ()}
    layers = {f"layers.0.{name}": normal(types, *shape) for name, shape in shapes.items()}
    start = Weights(normal(words, dim), normal(words, dim), layers)
    return batch, FusedEngine(start, types, settings), TorchEngine(start, types, settings)


@pytest.fixture
def exact(monkeypatch):
    """With every negative in the gradient, and a step of the layer in every batch."""
    monkeypatch.setattr(engine, "_FLOOR", 0.0)
    monkeypatch.setattr(engine, "_LAYER_EVERY", 1)


def dense(rows, values, shape):
    matrix = np.zeros(shape)
    matrix[np.asarray(rows)] = np.asarray(values)[:, : shape[1]]
    return matrix


@pytest.mark.parametrize(
    ("dim", "changes"),
    [
        (100, {}),
        (7, {"gates": False}),
        (16, {"activation": "relu"}),
        (33, {"activation": "tanh"}),
        (9, {"shared_weights": True}),
        (1, {"negative": 1, "negative_group": 1}),
        (48, {"negative": 256, "negative_group": 192}),
    ],
)
def test_the_fused_gradients_equal_torchs(exact, dim, changes):
    batch, fused, plain = both_engines(dim, **changes)
    found, loss = fused.gradients(batch), plain.loss(plain.prepare(batch))
    loss.backward()
    assert found.loss == pytest.approx(loss.item(), rel=1e-4)
    assert found.messages < len(batch.types)
    for rows, values, table in [
        (found.input_rows, found.inputs, plain.inputs),
        (found.output_rows, found.outputs, plain.outputs),
    ]:
        expected = dense(table.rows, table.taken.grad, table.values.shape)
        np.testing.assert_allclose(dense(rows, values, expected.shape), expected, rtol=1e-3, atol=1e-3)
    for name, parameter in plain.model.named_parameters():
        if parameter.grad is not None:
            np.testing.assert_allclose(
                unpack_layer(found.layer, dim)[name], parameter.grad, rtol=1e-3, atol=2e-3
            )


def test_the_sampled_gradients_average_to_the_exact_ones(monkeypatch):
    def gradients(seed):
        batch, fused, _ = both_engines(24, negative=200, negative_group=192)
        draws = fused._workspace.softmax.draws
        draws[:] = np.random.default_rng(seed).random(len(draws))
        fused.outputs *= 8
        found = fused.gradients(batch)
        return np.concatenate([found.inputs, found.outputs])

    sampled = np.array([gradients(seed) for seed in range(16)])
    monkeypatch.setattr(engine, "_FLOOR", 0.0)
    whole = gradients(0)
    one, mean = (
        np.linalg.norm(each - whole) / np.linalg.norm(whole) for each in (sampled[0], sampled.mean(0))
    )
    assert 0 < mean < 0.35 * one < 0.1


def test_both_engines_take_the_same_steps(exact):
    batch, fused, plain = both_engines(20)
    for decay in (1, 0.6, 0.3):
        assert fused.step(batch, decay, False)[0] == pytest.approx(
            plain.step(plain.prepare(batch), decay, False)[0], rel=1e-3
        )
    np.testing.assert_allclose(fused.weights().inputs, plain.weights().inputs, atol=2e-3)
    np.testing.assert_allclose(fused.weights().outputs, plain.weights().outputs, atol=2e-3)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_a_word_never_sees_itself_but_sees_as_far_as_the_layers_reach(layers):
    settings = SynGCNSettings(sample=0, layers=layers)
    batch, batcher = batch_of(random_trees(np.random.default_rng(0), [14], str), settings)
    torch.manual_seed(0)
    model = SynGCN(3, len(batcher.type_names), layers, True, "tanh")
    for layer in model.stack:
        layer.randomize()
    edges, types = (
        torch.tensor(np.stack([batch.sources, batch.targets])).long(),
        torch.tensor(batch.types).long(),
    )
    jacobian = torch.autograd.functional.jacobian(lambda x: model(x, edges, types, 14), torch.randn(14, 3))
    near = np.eye(14)
    near[batch.targets, batch.sources] = 1
    reach = (np.linalg.matrix_power(near, layers) > 0) & ~np.eye(14, dtype=bool)
    assert np.array_equal(jacobian.abs().sum((1, 3)) > 1e-6, reach)


def test_rare_labels_share_their_weights():
    _, batcher = batch_of(
        toy_conllu(100) + tree_conllu("abc", [0, 1, 1], ["root", "odd", "odder"]), SynGCNSettings()
    )
    labels = {label for label, _ in batcher.type_names}
    assert labels == {"det", "amod", "nsubj", "obj", "punct", "(rare)", "(window)"}


@pytest.mark.parametrize("reach", [0, 1, 3])
def test_a_word_gets_one_window_edge_from_within_reach(reach):
    trees = random_trees(np.random.default_rng(0), [200], str)
    batch, batcher = batch_of(trees, SynGCNSettings(sample=0, reach=reach))
    window = np.array([label == "(window)" for label, _ in batcher.type_names])[batch.types]
    offsets = set((batch.sources - batch.targets)[window].tolist())
    assert offsets == set(range(-reach, reach + 1)) - {0}
    assert np.count_nonzero(~window) == 2 * 199
    assert len(set(batch.targets[window])) == window.sum() >= (195 if reach else 0)


def test_forms_share_their_vectors_only_if_spelling_and_direction_agree():
    words = ["walk", "walked", "stroll", "plan", "plant"]
    units = np.array([[1, 0, 0], [0.6, 0.8, 0], [0.8, 0.6, 0], [0, 0, 1], [0, 1, 0]], np.float32)
    expected = units.copy()
    expected[0] += 0.1 * units[1]
    expected[1] += 0.3 * units[0]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.allclose(
        share_forms(words, units, units, np.array([30, 10, 10, 10, 10]), 0.2), expected, atol=1e-6
    )
    assert np.allclose(share_forms(words, units, np.eye(5), np.ones(5), 0.2), units)


def test_a_word_moves_as_far_as_the_parses_have_evidence_for_it():
    words, axes = ["often", "seldom", "mostly unparsed"], np.eye(2, dtype=np.float32)
    start = Vectors(words, axes[[0, 0, 0]], [1000, 5, 10_000])
    vocabulary = Vocabulary(words, np.array([1000, 5, 1000]), 3, 2005, 3, 0)
    moves = final_vectors(Weights(axes[[1, 1, 1]], np.zeros((3, 2))), vocabulary, start, SynGCNSettings())
    often, seldom, unparsed = unit_rows(moves.matrix)[:, 1]
    assert often > 0.8 > 0.5 > seldom > 0.25 > unparsed > 0


def train(parses, init, **settings):
    settings = {"sample": 0, "epochs": 3, "dim": 16, "negative": 16, "threads": 1, **settings}
    return train_syngcn(parses, SynGCNSettings(**settings), init=init, run="run")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"threads": 2},
        {"gates": False},
        {"activation": "tanh"},
        {"engine": "torch", "epochs": 2},
        {"layers": 2, "epochs": 2},
    ],
)
def test_training_from_a_random_start_finds_the_topics(parses, settings):
    vectors, record = train(parses, "random", **settings), Run("run").record("syngcn")
    assert topic_gap(vectors) > 0.3
    assert record["losses"][-1] < record["losses"][0]
    assert (record["sentences"], record["tokens"], record["edges"]) == (1500, 10_500, 9000)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_training_on_cuda(parses):
    assert topic_gap(train(parses, "random", device="cuda")) > 0.3


def test_the_paper_preset(cli, parses):
    record = cli("syngcn --parses toy.conllu --preset paper --epochs 2 -C 24 --sample 0 --json").json
    assert record["losses"][1] < record["losses"][0]
    assert (record["start"], record["settings"]["activation"], record["settings"]["optimizer"]) == (
        None,
        "relu",
        "adam",
    )


def test_topical_trades_role_for_topic(text, parses, monkeypatch):
    monkeypatch.setattr("embedtool.vectors.halves._LARGEST", 0)  # so that nothing is rounded
    start = train_word2vec(text, Word2VecSettings(dim=16, epochs=5, sample=0, threads=1), run="run")
    mixed_roles = [pair for topic in TOPICS for pair in itertools.product(topic["noun"], topic["verb"])]
    cosines = [mean_cosine(train(parses, None, topical=share), mixed_roles) for share in (0, 0.5, 1)]
    assert cosines[0] < cosines[1] < cosines[2] == pytest.approx(mean_cosine(start, mixed_roles), abs=1e-5)


def test_a_file_start_keeps_the_words_that_the_parses_lack(parses):
    start = random_vectors(["Zebra", *(noun for topic in TOPICS for noun in topic["noun"])])
    start.save("start.vec")
    vectors = train(parses, "start.vec")
    assert vectors.words[: len(start)] == start.words
    assert np.array_equal(vectors["Zebra"], start["Zebra"])
    assert "chases" in vectors
    assert topic_gap(vectors) > topic_gap(start) + 0.1


def test_frozen_inputs_stay_while_the_outputs_are_fitted():
    batch, fused, _ = both_engines(8)
    inputs, outputs = fused.inputs.copy(), fused.outputs.copy()
    fused.step(batch, 1, freeze_inputs=True)
    assert np.array_equal(fused.inputs, inputs)
    assert not np.array_equal(fused.outputs, outputs)


def test_a_sentence_of_any_length_is_trained_whole():
    chain = tree_conllu((f"w{i % 50}" for i in range(30_000)), range(30_000), ["dep"] * 30_000)
    train(write("long.conllu", chain), "random", epochs=1)
    assert Run("run").record("syngcn")["trained_words"] == 30_000


def test_one_thread_repeats_bit_for_bit(parses):
    assert np.array_equal(train(parses, "random").matrix, train(parses, "random").matrix)


def test_many_threads_hold_no_more_of_the_corpus_at_once_than_four(cli, monkeypatch):
    sizes, train = [], FusedEngine.step

    def step(fused, batch, *arguments):
        sizes.append(batch.predicted)
        return train(fused, batch, *arguments)

    monkeypatch.setattr("embedtool.graphs.syngcn.epochs._FEWEST_BATCHES", 2)
    monkeypatch.setattr(FusedEngine, "step", step)
    write("toy.conllu", toy_conllu(1200))
    held = []
    for threads in (4, 32):
        sizes.clear()
        flags = f"-C 8 --epochs 1 --sample 0 --threads {threads} --run on-{threads}"
        cli(f"syngcn --parses toy.conllu --init random {flags}")
        held.append(threads * np.median(sizes))
    assert held[1] == pytest.approx(held[0], rel=0.15)
