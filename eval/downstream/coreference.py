"""Coreference on gold mentions: each ranks the earlier ones, and none (after Lee et al. 2017)."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from embedtool.compute.arrays import Array
from embedtool.eval.downstream.chains import MEASURES, Chains, chain_counts
from embedtool.eval.downstream.models import with_dev, word_input
from embedtool.eval.downstream.outcomes import Task
from embedtool.neural.devices import moved, torch_device, torch_scope
from embedtool.neural.dropout import dropped
from embedtool.neural.loop import fit
from embedtool.neural.lstm import BiLSTM
from embedtool.neural.words import WordInput
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.options import with_defaults
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors

_HIDDEN, _DROPOUT, _EPOCHS = 48, 0.2, 8
_NEAREST, _ALIKE = 28, 4  # candidates: those just before, and earlier ones that end in the same word
_LINE, _WIDEST = 50, 8  # tokens that the BiLSTM reads at once, and that attention sees of a mention
_FEATURES = 18


class _Example(NamedTuple):
    ids: Tensor  # (lines, _LINE, 2)
    lengths: Tensor
    shapes: Tensor
    spans: Tensor  # (mentions, _WIDEST + 1): its first tokens, and its last
    candidates: Tensor  # -1 is none
    features: Tensor
    is_right: Tensor  # first for no antecedent, and then for each candidate


def _texts(document: Chains) -> list[tuple[str, ...]]:
    tokens = [token.lower() for token in chain(*document.sentences)]
    return [tuple(tokens[first : last + 1]) for first, last in document.mentions]


def _numbered(values: Sequence[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _pairs(document: Chains) -> tuple[Array, Array]:
    """Each mention's candidates, and the features of each pair."""
    tokens, texts = list(chain(*document.sentences)), _texts(document)
    (firsts, lasts), own = np.array(document.mentions).T, np.arange(len(texts))[:, None]
    wholes, ends, starts = (_numbered([text[part] for text in texts]) for part in np.s_[:, -1:, :1])
    others = np.pad((own - 1 - np.arange(_NEAREST)).clip(-1), ((0, 0), (0, _ALIKE)), constant_values=-1)
    for mention in range(_NEAREST + 1, len(texts)):
        alike = np.flatnonzero(ends[: mention - _NEAREST] == ends[mention])[-_ALIKE:]
        others[mention, _NEAREST : _NEAREST + len(alike)] = alike
    sentences = np.repeat(np.arange(len(document.sentences)), list(map(len, document.sentences)))[firsts]
    quotes = np.cumsum([token in '"“”«»' for token in tokens])[firsts]
    names = [
        {word for word in tokens[a : b + 1] if word.istitle() and len(word) > 3} for a, b in document.mentions
    ]
    words = list(map(set, texts))
    columns = [
        *(each[own] == each[others] for each in (wholes, ends, starts, sentences, quotes, quotes % 2)),
        quotes[others] % 2,
        lasts[own] <= lasts[others],
        [[bool(names[a] & names[b]) for b in row] for a, row in enumerate(others.tolist())],
        [
            [words[a] <= words[b] or words[b] <= words[a] for b in row]
            for a, row in enumerate(others.tolist())
        ],
        *(own - others <= reach for reach in (1, 2, 4, _NEAREST)),
        *(np.log1p(np.abs(each[own] - each[others])) / 2 for each in (own[:, 0], sentences, firsts)),
        np.abs(firsts[own] - lasts[others]) <= 2,
    ]
    return others, np.stack(columns, axis=2).astype(np.float32)


def _example(document: Chains, pairs: tuple[Array, Array], words: WordInput) -> _Example:
    tokens, (others, features) = list(chain(*document.sentences)), pairs
    lines = torch.from_numpy(words.encode(tokens)).split(_LINE)
    is_quoted = np.cumsum([token in '"“”«»' for token in tokens]) % 2
    shapes = torch.tensor(
        [[token[0].isupper(), quoted] for token, quoted in zip(tokens, is_quoted, strict=True)]
    )
    (firsts, lasts), chains = np.array(document.mentions).T[..., None], np.array(document.chains)
    is_right = (chains[:, None] == chains[others]) & (others >= 0)
    return _Example(
        pad_sequence(list(lines), batch_first=True),
        torch.tensor(list(map(len, lines))),
        pad_sequence(list(shapes.float().split(_LINE)), batch_first=True),
        torch.from_numpy(np.hstack([np.minimum(firsts + np.arange(_WIDEST), lasts), lasts])),
        torch.from_numpy(others),
        torch.from_numpy(features),
        torch.from_numpy(np.column_stack([~is_right.any(axis=1), is_right])),
    )


class _Ranker(nn.Module):
    def __init__(self, words: WordInput) -> None:
        super().__init__()
        dim = words.table.shape[1]
        self.words, self.lstm, self.head = words, BiLSTM(dim + 2, _HIDDEN), nn.Linear(2 * _HIDDEN, 1)
        self.mention, self.roles = (
            nn.Linear(4 * _HIDDEN + dim + 1, 2 * _HIDDEN),
            nn.Linear(2 * _HIDDEN, 3 * _HIDDEN),
        )
        self.pair, self.score = nn.Linear(_HIDDEN + _FEATURES + 1, _HIDDEN), nn.Linear(_HIDDEN, 1)

    def forward(self, example: _Example) -> Tensor:
        """Each mention's scores: 0 for no antecedent, and then those of its candidates."""
        rate, spans, others = _DROPOUT * self.training, example.spans, example.candidates.relu()
        words = dropped(self.words(example.ids), rate)
        states = self.lstm(torch.cat([words, 2 * example.shapes], 2), example.lengths).flatten(0, 1)
        attention = self.head(states)[spans].softmax(1)
        heads = (attention * words.flatten(0, 1)[spans]).sum(1)
        parts = [states[spans[:, 0]], states[spans[:, -1]], heads, (spans[:, -1:] - spans[:, :1]).log1p()]
        mentions = dropped(self.mention(torch.cat(parts, 1)).relu(), rate)
        later, earlier, meaning = self.roles(mentions).chunk(3, 1)
        units = nn.functional.normalize(heads)
        cosines = (units @ units.T).gather(1, others)[..., None]
        products = meaning[:, None] * nn.functional.embedding(others, meaning)
        hidden = self.pair(torch.cat([products, 2 * example.features, 2 * cosines], 2))
        scores = self.score((hidden + later[:, None] + nn.functional.embedding(others, earlier)).relu())
        return nn.functional.pad(scores[..., 0].masked_fill(example.candidates < 0, -1e4), (1, 0))

    def losses(self, example: _Example) -> Iterator[Tensor]:
        yield -self(example).log_softmax(1).masked_fill(~example.is_right, -1e4).logsumexp(1).sum()

    @torch.no_grad()
    def chains(self, example: _Example) -> list[int]:
        best, found = self(moved(example, self.score.weight.device)).argmax(1).tolist(), list[int]()
        for mention, (choice, others) in enumerate(zip(best, example.candidates.tolist(), strict=True)):
            found.append(found[others[choice - 1]] if choice else mention)
        return found


def coreference_task(train: Sequence[Chains], dev: Sequence[Chains] | None, test: Sequence[Chains]) -> Task:
    train, dev = with_dev(train, dev, lambda each: each.name)
    documents, pairs = [*train, *dev, *test], dict[int, tuple[Array, Array]]()
    _, developed, tested = (range(*ends) for ends in pairwise(accumulate(map(len, ((), train, dev, test)))))

    def run(vectors: Vectors | str, settings: DownstreamSettings) -> dict[str, Any]:
        own = with_defaults(settings, epochs=_EPOCHS)
        seen, unseen = (
            [word for each in part for word in chain(*each.sentences)] for part in (train, documents)
        )
        pairs.update({at: _pairs(each) for at, each in enumerate(documents) if at not in pairs})
        with torch_scope(own.seed, own.threads, own.device):
            network = _Ranker(word_input(vectors, seen, unseen, own)).to(torch_device(own.device))
            examples = [_example(each, pairs[at], network.words) for at, each in enumerate(documents)]

            def units(part: range) -> list[list[float]]:
                return [chain_counts(documents[at].chains, network.chains(examples[at])) for at in part]

            history = fit(
                network,
                np.array([len(each.mentions) for each in train]),
                1,
                lambda batch: examples[batch[0]],
                network.losses,
                lambda: float(
                    MEASURES["mean F1"](np.array(units(developed)), np.ones((1, len(developed))))[0]
                ),
                own,
                Checkpoint(),
            )
            return {**history, "units": units(tested)}

    def by_string(*_: object) -> list[list[float]]:
        return [chain_counts(each.chains, _numbered(_texts(each)).tolist()) for each in test]

    ingredients = [[each[1:] for each in part] for part in (train, dev, test)]
    return Task(MEASURES, "documents", run, ingredients, {"string matching": by_string})
