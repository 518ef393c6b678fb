"""Words as a network's input."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from embedtool.compute.arrays import Array, as_json, unit_rows
from embedtool.io.progress import log
from embedtool.io.spelling import plain
from embedtool.vectors import Vectors
from embedtool.vectors.terms import Terms

_NOTHING, _UNKNOWN, _FIRST_LEARNT = range(3)
_FEWEST_TO_LEARN = 2  # rarer words without a vector train the one for unknown words


def key_of(token: str, known: Container[str]) -> str:
    """The token if it is known, or else its lower case, or else the plain spelling of that."""
    return next((key for key in (token, token.lower()) if key in known), None) or plain(token.lower())


class WordInput(nn.Module):
    """A word is its row of a frozen table, plus a learnt vector if it is one of `learnt_words`.

    The table holds every given vector, so a word that training never saw still has its own. Any other
    token is looked up as `Vectors.vector` does, unless `spelling` is None, as in a model of format 1.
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
        self.spelling: dict[str, Array] | None = None  # the vectors' tokeniser and subwords
        self._found: dict[str, int] = {}
        self._composed, self._composed_table = [np.zeros(dim, np.float32)], torch.zeros(1, dim)

    def fill(self, vectors: Vectors) -> None:
        """Rows get one length, so that vectors of any scale train alike."""
        self.table[1:] = torch.from_numpy(unit_rows(vectors.matrix)) * vectors.dim**0.5
        self.spelling = vectors.spelling_arrays()
        missing = [row for word, row in self._learnt_rows.items() if not self._row(word)]
        with torch.no_grad():
            self.learnt.weight[missing] = torch.randn(len(missing), vectors.dim)

    @cached_property
    def terms(self) -> Terms:
        arrays = {"words": as_json(list(self._rows)), "vectors": self.table[1:].cpu().numpy()}
        return Vectors.from_arrays(arrays | (self.spelling or {})).terms

    def _row(self, key: str) -> int:
        """Rows past the table's end are composed."""
        if key in self._rows or self.spelling is None:
            return self._rows.get(key, _NOTHING)
        if key not in self._found:
            found = self.terms.find(key)
            self._found[key] = len(self.table) - 1 + len(self._composed) if found else _NOTHING
            self._composed += [unit_rows(found.vector) * len(found.vector) ** 0.5] if found else []
        return self._found[key]

    def encode(self, tokens: Iterable[str]) -> Array:
        """(tokens, 2): each token's row of the table and of the learnt vectors."""
        ids = []
        for token in tokens:
            key = key_of(token, self._rows)
            row = self._row(key)
            ids.append((row, self._learnt_rows.get(key, _NOTHING if row else _UNKNOWN)))
        return np.array(ids, np.int64).reshape(-1, 2)

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self.dropout:
            dropped = torch.rand(*ids.shape[:-1], 1, device=ids.device) < self.dropout
            ids = torch.where(dropped, ids.new_tensor([_NOTHING, _UNKNOWN]), ids)
        if len(self._composed_table) < len(self._composed) or self._composed_table.device != ids.device:
            self._composed_table = torch.as_tensor(np.array(self._composed), device=ids.device)
        rows, last = ids[..., 0], len(self.table) - 1
        frozen = self.table[rows * (rows <= last)] + self._composed_table[(rows - last).relu()]
        vectors: Tensor = frozen + self.learnt(ids[..., 1])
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
    counts, total = Counter(tokens), max(len(tokens), 1)
    found = [(each, count) for token, count in counts.items() if (each := vectors.terms.find(token))]
    share = sum(count for each, count in found if not each.is_composed) / total
    composed = sum(count for each, count in found if each.is_composed) / total
    more = f", and {composed:.1%} more are composed" * (composed > 0)
    (log.info if share >= 0.5 else log.warning)(
        f"The vectors cover {share:.1%} of the training tokens{more}."
    )
