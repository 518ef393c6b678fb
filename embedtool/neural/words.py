"""Words as a network's input."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from embedtool.compute.arrays import Array, unit_rows
from embedtool.io.progress import log
from embedtool.io.spelling import plain
from embedtool.vectors import Vectors

_NOTHING, _UNKNOWN, _FIRST_LEARNT = range(3)
_FEWEST_TO_LEARN = 2  # rarer words without a vector train the one for unknown words


def key_of(token: str, known: Container[str]) -> str:
    """The token if it is known, or else its lower case, or else the plain spelling of that."""
    return next((key for key in (token, token.lower()) if key in known), None) or plain(token.lower())


class WordInput(nn.Module):
    """A word is its row of a frozen table, plus a learnt vector if it is one of `learnt_words`.

    The table holds every given vector, so a word that training never saw still has its own.
    """

    table: Tensor

    def __init__(self, words: Sequence[str], learnt_words: Sequence[str], dim: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self._rows = {word: row for row, word in enumerate(words, 1)}
        self._learnt_rows = {word: row for row, word in enumerate(learnt_words, _FIRST_LEARNT)}
        self.register_buffer("table", torch.zeros(len(words) + 1, dim))
        self.learnt = nn.Embedding(len(learnt_words) + _FIRST_LEARNT, dim, padding_idx=_NOTHING)
        nn.init.zeros_(self.learnt.weight)

    def fill(self, vectors: Vectors) -> None:
        """Rows get one length, so that vectors of any scale train alike."""
        self.table[1:] = torch.from_numpy(unit_rows(vectors.matrix)) * vectors.dim**0.5
        missing = [row for word, row in self._learnt_rows.items() if word not in self._rows]
        with torch.no_grad():
            self.learnt.weight[missing] = torch.randn(len(missing), vectors.dim)

    def encode(self, tokens: Iterable[str]) -> Array:
        """(tokens, 2): each token's row of the table and of the learnt vectors."""
        ids = []
        for token in tokens:
            key = key_of(token, self._rows)
            row = self._rows.get(key, _NOTHING)
            ids.append((row, self._learnt_rows.get(key, _NOTHING if row else _UNKNOWN)))
        return np.array(ids, np.int64).reshape(-1, 2)

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self.dropout:
            dropped = torch.rand(*ids.shape[:-1], 1, device=ids.device) < self.dropout
            ids = torch.where(dropped, ids.new_tensor([_NOTHING, _UNKNOWN]), ids)
        vectors: Tensor = self.table[ids[..., 0]] + self.learnt(ids[..., 1])
        return vectors


def words_to_learn(tokens: Iterable[str], vectors: Vectors, tune: bool) -> list[str]:
    """The training words that have no vector, and with `tune` those that have one too."""
    counts = Counter(key_of(token, vectors) for token in tokens)
    return [
        word for word, count in counts.items() if (tune if word in vectors else count >= _FEWEST_TO_LEARN)
    ]


def random_vectors(tokens: Iterable[str], dim: int, seed: int) -> Vectors:
    words = list(dict.fromkeys(key_of(token, ()) for token in tokens))
    return Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def report_coverage(vectors: Vectors, tokens: Sequence[str]) -> None:
    share = sum(key_of(token, vectors) in vectors for token in tokens) / max(len(tokens), 1)
    (log.info if share >= 0.5 else log.warning)(f"The vectors cover {share:.1%} of the training tokens.")
