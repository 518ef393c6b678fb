"""A document as arrays: its words, its candidate pairs and the right answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from embedtool.annotations.segmented import Segmented
from embedtool.compute.arrays import Array
from embedtool.neural.words import WordInput

UNLABELLED = -100
_SHORTEST_SHARED = 5  # letters; shorter words are mostly function words, and longer ones match by this prefix


@dataclass(frozen=True)
class Inventory:
    """What the data and the vectors decide about a network. Clauses leave the lists after `unit` empty."""

    words: list[str]
    learnt_words: list[str]
    dim: int
    alphabet: str
    sentiment_words: list[str]
    unit: str
    types: list[str]
    targets: dict[str, list[str]]  # the types that each type may point to
    link_labels: list[str]
    stance_types: list[str]
    stance_labels: list[str]

    @property
    def pair_features(self) -> int:
        return 2 * len(self.types) + 2 if self.types else 0


class Example(NamedTuple):
    tokens: list[str]
    word_ids: Tensor
    sizes: list[int]
    types: Tensor  # (segments,); 0 is unknown
    candidates: Tensor  # (candidates, 2), sorted
    features: Tensor  # (candidates, pair features)
    is_pair: Tensor
    link_labels: Tensor
    roles: Tensor  # (segments, 2): whether it is the first of some pair, and the second
    stances: Tensor


def _numbers(values: list[str | None], known: list[str], missing: int) -> Tensor:
    return torch.tensor([known.index(v) if v in known else missing for v in values], dtype=torch.int64)


def make_example(document: Segmented, inventory: Inventory, words: WordInput, reach: int) -> Example:
    segments = [tokens or [""] for tokens in document.segments]
    tokens, count, types = [token for each in segments for token in each], len(segments), document.types
    pairs = [(i, j) for i in range(count) for j in range(max(i - reach, 0), min(i + reach + 1, count))]
    if inventory.types:
        pairs = [(i, j) for i, j in pairs if i != j and types[j] in inventory.targets.get(types[i], ())]
    candidates = np.array(pairs, np.int64).reshape(-1, 2)
    roles = torch.zeros(count, 2)
    for first, second in document.pairs:
        roles[first, 0] = roles[second, 1] = 1
    return Example(
        tokens,
        torch.from_numpy(words.encode(tokens)),
        list(map(len, segments)),
        _numbers([*types] or [None] * count, inventory.types, -1) + 1,
        torch.from_numpy(candidates),
        torch.from_numpy(_pair_features(document, candidates, inventory.types)).float(),
        torch.tensor([pair in document.pairs for pair in pairs], dtype=torch.bool),
        _numbers([document.pairs.get(pair) for pair in pairs], inventory.link_labels, UNLABELLED),
        roles,
        _numbers([document.stances.get(i) for i in range(count)], inventory.stance_labels, UNLABELLED),
    )


def _pair_features(document: Segmented, candidates: Array, types: list[str]) -> Array:
    """For typed segments: which types stand between the two and how often, and the words they share."""
    if not types:
        return np.zeros((len(candidates), 0))
    seen = np.cumsum(np.array(document.types)[:, None] == np.array(types), axis=0)
    between = seen[candidates.max(axis=1) - 1] - seen[candidates.min(axis=1)]
    stems = [
        {token[:_SHORTEST_SHARED].lower() for token in tokens if len(token) >= _SHORTEST_SHARED}
        for tokens in document.segments
    ]
    shared = np.array([len(stems[i] & stems[j]) for i, j in candidates]).reshape(-1, 1)
    return np.hstack([between > 0, np.log1p(between), shared > 0, np.log1p(shared)])
