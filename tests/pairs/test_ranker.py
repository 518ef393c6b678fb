import json
import math
import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from helpers import write
from stories import stories, story, write_ecpe

import embedtool
from embedtool.annotations.segmented import Segmented
from embedtool.pairs.graph import GraphAttention, Positions
from embedtool.pairs.losses import MARGIN, ranking_loss


def test_the_kernel_follows_its_formula_and_narrows_to_plain_embeddings():
    positions = Positions(3, 4, sigma=1.5)
    rows = positions.embeddings
    expected = [sum(math.exp(-((j - m) ** 2) / 1.5**2) * rows[j] for j in range(7)) for m in range(7)]
    torch.testing.assert_close(positions(), torch.stack(expected))
    narrow = Positions(3, 4, sigma=1e-3)
    torch.testing.assert_close(narrow(), narrow.embeddings)


def test_graph_attention_equals_a_loop_over_edges():
    layer, features = GraphAttention(6, heads=2, reach=2), torch.randn(5, 6)
    values, gathered = layer.values(features).view(5, 2, 3), torch.zeros(5, 2, 3)
    for i in range(4):
        for head in range(2):
            own, other = (values[:, head].tanh() @ layer.ends[end, head] for end in range(2))
            scores = [
                torch.nn.functional.leaky_relu(own[i] + other[j], 0.2)
                + layer.biases[head, max(min(j - i, 2), -2) + 2]
                for j in range(4)
            ]
            gathered[i, head] = torch.stack(scores).softmax(0) @ values[:4, head]
    gate = layer.gate(features).sigmoid()
    expected = gate * torch.nn.functional.elu(gathered.flatten(1)) + (1 - gate) * features
    torch.testing.assert_close(layer(features[None], (torch.arange(5) < 4)[None])[0, :4], expected[:4])


def test_ranking_losses_equal_plain_sums():
    scores, right = torch.tensor([1.0, 0.5, -3, 2, 0, 4]), torch.tensor([1, 0, 0, 0, 1, 0]).bool()
    assert ranking_loss("margin", scores, right, [3, 2, 1]) == pytest.approx(MARGIN - 0.5 + MARGIN + 2)
    expected = -scores[:3].log_softmax(0)[0] - scores[3:5].log_softmax(0)[1]
    torch.testing.assert_close(ranking_loss("softmax", scores, right, [3, 2, 1]), expected)


def test_other_documents_in_a_batch_change_no_score(model):
    ranker = embedtool.PairRanker.load(model)
    examples = [ranker._example(Segmented("", clauses)) for clauses, _ in stories(30, seed=3)]
    for example, together in zip(examples, ranker._network.predict(examples), strict=True):
        torch.testing.assert_close(ranker._network.predict([example])[0], together, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "margin", "graph_layers": 3, "positions": "plain"},
        {"loss": "softmax", "clause_losses": False, "heads": 3},
        {"graph_layers": 0, "positions": "none", "tune": True},
    ],
)
def test_each_variant_learns_and_reloads(train, settings):
    ranker = train(**settings)
    ranker.save("model")
    tests = stories(40, seed=1)
    found = [ranker.predict(clauses) for clauses, _ in tests]
    assert sum(pairs[0] == (a - 1, b - 1) for pairs, (_, [(a, b)]) in zip(found, tests, strict=True)) >= 34
    loaded = embedtool.PairRanker.load("model")
    assert [loaded.predict(clauses) for clauses, _ in tests] == found


@pytest.mark.parametrize("output", ["out.txt", "out.jsonl"])
def test_predictions_can_be_scored(cli, model, output):
    cli("pairs predict", model, write_ecpe("test.txt", stories(40, seed=1)), "-o", output)
    assert cli(f"pairs score test.txt {output} --json").json["pair"]["f1"] > 0.9
    assert "is an input" in cli("pairs predict", model, "test.txt", "-o", "test.txt", status=1).err


def test_one_clause_no_pair_an_empty_clause_and_hundreds_of_clauses(train):
    odd = [([["glad"]], [(1, 1)]), ([["a"], []], []), story(random.Random(0), 400)]
    ranker = train(write_ecpe("odd.txt", odd * 4), epochs=1)
    assert ranker.predict([["glad"]]) == [(0, 0)]
    for clauses, _ in odd:
        pairs = ranker.predict(clauses)
        assert 1 <= len(pairs) <= 3
        assert all(abs(a - b) <= 12 and max(a, b) < len(clauses) for a, b in pairs)


def test_a_lexicon_or_else_the_emotion_head_admits_further_pairs(cli, model):
    write("in.jsonl", json.dumps({"clauses": ["because wild cat bites a dog", "tame fox hunts a cat glad"]}))

    def pairs(*flags):
        cli("pairs predict", model, "in.jsonl", "-o", "out", "--threshold", 0, "--top", 4, *flags)
        return json.loads(Path("out").read_text())["pairs"]

    assert pairs() == [[2, 1], [2, 2]]
    assert pairs("--lexicon", write("words", "absent\n")) == [[2, 1]]
    assert sorted(pairs("--lexicon", write("words", "Wild cat\n"))) == [[1, 1], [1, 2], [2, 1]]
    assert pairs("--top", 1) == [[2, 1]]


def test_one_seed_and_thread_repeat(train):
    assert train(epochs=2).record["losses"] == train(epochs=2).record["losses"]


def test_data_without_pairs_is_refused(train):
    with pytest.raises(embedtool.EmbedtoolError, match="no pairs or links"):
        train(write_ecpe("none.txt", [([["a"]], [])] * 5))


def test_crossval_keeps_test_text_from_the_vectors_and_resumes(cli, monkeypatch):
    from embedtool.pipeline.tasks import crossval

    texts, real = [], crossval.train_word2vec

    def train(corpus, **settings):
        texts.append(str(corpus := list(corpus)))
        return real(corpus, **settings)

    monkeypatch.setattr(crossval, "train_word2vec", train)
    for fold in (1, 2):
        write_ecpe(f"folds/fold{fold}_train.txt", stories(30, fold))
        write_ecpe(f"folds/fold{fold}_test.txt", [([["secret", "glad"]], [(1, 1)])] * fold)
    command = "pairs crossval folds --epochs 1 --hidden 8 -C 8 --threads 1"
    cli(f"{command} --only 2")
    summary = cli(f"{command} --json").json
    assert [(fold["fold"], fold["test"]["documents"]) for fold in summary["folds"]] == [(1, 1), (2, 2)]
    assert len(texts) == 2
    assert "secret" not in "".join(texts)


def test_drawn_folds_test_each_document_once():
    settings = replace(embedtool.PairSettings(), epochs=1, hidden=8, threads=1)
    data = write_ecpe("all.txt", stories(20))
    folds = embedtool.crossval_pairs(data, settings, output="cv", vectors="random", folds=3)["folds"]
    assert [fold["test"]["documents"] for fold in folds] == [7, 7, 6]
    assert [fold["documents"] + fold["dev"]["documents"] for fold in folds] == [13, 13, 14]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_ranker_learns_on_cuda(train):
    assert train(device="cuda").record["dev"]["pair"]["f1"] > 0.8
