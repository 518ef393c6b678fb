"""A CNN over the characters of a word (Ma and Hovy 2016)."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

FEATURES = 50
_EMBEDDING = 24
_END = 8  # a longer word keeps this many characters of each end
_PADDING, _UNKNOWN, _FIRST = range(3)


class Spellings(NamedTuple):
    characters: Tensor  # a row for each distinct word
    order: Tensor  # each word's row


def choose_alphabet(tokens: Iterable[str]) -> str:
    """Characters that occur once are left to train the unknown one."""
    return "".join(sign for sign, count in Counter("".join(tokens)).items() if count > 1)


class CharacterCNN(nn.Module):
    def __init__(self, alphabet: str) -> None:
        super().__init__()
        self._ids = {sign: number for number, sign in enumerate(alphabet, _FIRST)}
        self._spellings: dict[str, list[int]] = {}
        self.embedding = nn.Embedding(len(alphabet) + _FIRST, _EMBEDDING, padding_idx=_PADDING)
        self.convolution = nn.Conv1d(_EMBEDDING, FEATURES, 3, padding=1)

    def _spelling(self, word: str) -> list[int]:
        if word not in self._spellings:
            kept = word if len(word) <= 2 * _END else word[:_END] + word[-_END:]
            ids = [self._ids.get(sign, _UNKNOWN) for sign in kept] or [_UNKNOWN]
            self._spellings[word] = ids + [_PADDING] * (2 * _END - len(ids))
        return self._spellings[word]

    def spell(self, words: Iterable[str]) -> Spellings:
        places: dict[str, int] = {}
        order = [places.setdefault(word, len(places)) for word in words]
        return Spellings(torch.tensor([self._spelling(word) for word in places]), torch.tensor(order))

    def forward(self, spellings: Spellings) -> Tensor:
        """(words, FEATURES). Each distinct word is computed once."""
        ids, order = spellings
        found: Tensor = self.convolution(self.embedding(ids).transpose(1, 2))
        pooled = found.masked_fill((ids == _PADDING)[:, None], -torch.inf).max(dim=2).values
        return pooled.tanh().index_select(0, order)
