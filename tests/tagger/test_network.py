import random

import numpy as np
import pytest
import torch
from essays import essay, essays
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from embedtool.neural.lstm import BiLSTM
from embedtool.settings.tasks import ACTIVATIONS
from embedtool.tagger.attention import Attention
from embedtool.tagger.repeats import repeats
from embedtool.tagger.sentences import SentenceLayer, sentence_numbers

REFERENCE = {
    "linear": lambda s: s,
    "sigmoid": lambda s: 1 / (1 + np.exp(-s)),
    "tanh": np.tanh,
    "relu": lambda s: np.maximum(s, 0),
    "softmax": lambda s: len(s) * np.exp(s) / np.exp(s).sum(axis=0),
}


def losses(network, batch, gold):
    values = []
    for loss in network.losses(network.collate(batch, gold)):
        loss.backward()
        values.append(loss.item())
    return np.array(values)


def test_bilstm_equals_torchs_on_packed_sequences():
    ours, theirs = BiLSTM(3, 5), torch.nn.LSTM(3, 5, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        ours.ahead.state_dict() | {f"{k}_reverse": v for k, v in ours.back.state_dict().items()}
    )
    features, lengths = torch.randn(3, 6, 3), torch.tensor([6, 4, 1])
    expected = pad_packed_sequence(theirs(pack_padded_sequence(features, lengths, True))[0], True)[0]
    mask = torch.arange(6) < lengths[:, None]
    torch.testing.assert_close(ours(features, lengths)[mask], expected[mask])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("kind", ["word", "context"])
def test_attention_follows_its_formula(kind, activation):
    attention, x = Attention(kind, activation, 3, 6), 3 * torch.randn(1, 6, 3)
    found = attention(x, torch.arange(6)[None] < 4)[0, :4].detach().numpy()
    w, b = attention.linear.weight.detach().numpy().T, attention.linear.bias.detach().numpy()
    padded = np.vstack([x[0, :4].numpy(), np.zeros((2, 3))])
    scores = padded @ w + b if kind == "word" else (padded.T @ w + b).T
    np.testing.assert_allclose(found, REFERENCE[activation](scores[:4]).mean(axis=1), atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"layers": 2, "crf": False},
        {"attention": "word", "activation": "softmax"},
        {"attention": "word", "activation": "tanh", "attention_position": "after"},
        {"attention": "context", "activation": "linear"},
        {"attention": "context", "activation": "softmax", "attention_position": "after"},
    ],
)
def test_padding_changes_no_prediction_or_loss(train, settings):
    tagger = train(epochs=1, **settings)
    documents = [*essays(3, seed=5), essay(random.Random(0), 30)]  # the last is longer than any in training
    network, batch = tagger._network, [tagger._example([token for token, _ in d]) for d in documents]
    gold = [torch.tensor([tagger.tags.index(tag) for _, tag in d]) for d in documents]
    for example, (tags, attention) in zip(batch, network.predict(batch), strict=True):
        ((alone_tags, alone_attention),) = network.predict([example])
        assert tags == alone_tags
        assert len(tags) == len(example.tokens)
        assert attention == pytest.approx(alone_attention, abs=1e-4)
    apart = sum(losses(network, [example], [tags]) for example, tags in zip(batch, gold, strict=True))
    clean, worsened = losses(network, batch, gold)
    assert [clean, worsened] == pytest.approx(apart, rel=1e-4)
    assert worsened > clean


def test_repeats_follow_their_definition():
    tokens = random.Random(0).choices(["the", *(f"{n:05}{end}" for n in range(60) for end in "ab")], k=300)
    for place, found in enumerate(repeats(tokens) / 2):
        others = [i for i, word in enumerate(tokens) if i != place and "the" != word[:5] == tokens[place][:5]]
        ranges = [(0, 15), (261, 300), (0, place), (place - 80, place), (place, place + 81)]
        flags = [any(first <= i < end for i in others) for first, end in ranges]
        assert found.tolist() == pytest.approx([np.log1p(len(others)), *map(float, flags)])


def test_the_tokens_of_a_sentence_share_its_state():
    tokens = ["a", "b", ".", "c", "!", "d", "e"]
    states = SentenceLayer(3)(
        torch.randn(1, 7, 6), torch.ones(1, 7, dtype=torch.bool), sentence_numbers(tokens)[None]
    )[0]
    assert states.unique_consecutive(dim=0, return_counts=True)[1].tolist() == [3, 2, 2]
