"""The ranker's network: segment encoder → graph attention → segment heads and pair scores."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from embedtool.neural import characters
from embedtool.neural.devices import moved
from embedtool.neural.dropout import dropped
from embedtool.neural.words import WordInput
from embedtool.pairs.batch import Batch, collate
from embedtool.pairs.encoder import SegmentEncoder
from embedtool.pairs.examples import Example, Inventory
from embedtool.pairs.graph import GraphAttention, Positions
from embedtool.settings.tasks import PairSettings

_POSITION_FEATURES = 50


class Output(NamedTuple):
    """Logits. The rows of a batch's documents follow one another."""

    scores: Tensor  # (candidates,)
    link_labels: Tensor  # (candidates, labels)
    roles: Tensor  # (segments, 2)
    stances: Tensor  # (segments, labels)


class Network(nn.Module):
    def __init__(self, inventory: Inventory, settings: PairSettings) -> None:
        super().__init__()
        self.settings, size = settings, 2 * settings.hidden
        self.words = WordInput(inventory.words, inventory.learnt_words, inventory.dim, settings.word_dropout)
        self.characters = characters.CharacterCNN(inventory.alphabet) if settings.characters else None
        inputs = inventory.dim + characters.FEATURES * settings.characters
        self.encoder = SegmentEncoder(inputs, settings.hidden, settings.dropout)
        self.types = nn.Embedding(len(inventory.types) + 1, size, padding_idx=0)
        self.types.weight.detach().mul_(0.3)
        reach = 0 if settings.positions == "none" else settings.max_distance
        self.graph = nn.ModuleList(
            GraphAttention(size, settings.heads, reach) for _ in range(settings.graph_layers)
        )
        sigma = settings.sigma if settings.positions == "kernel" else None
        self.positions = Positions(reach, _POSITION_FEATURES, sigma) if reach else None
        # W [h_i; h_j; r] in three parts, so that each segment is multiplied once and not once a pair.
        self.ends = nn.Linear(size, 2 * size)
        self.distances = nn.Linear(_POSITION_FEATURES, size, bias=False)
        self.features = nn.Parameter(torch.randn(inventory.pair_features, size) * 0.3)
        self.pair_heads = nn.Linear(size, 1 + len(inventory.link_labels))
        self.segment_heads = nn.Linear(size, 2 + len(inventory.stance_labels))

    def forward(self, batch: Batch) -> Output:
        segments, (first, second) = self._segments(batch), batch.candidates.T
        as_first, as_second = self.ends(segments).chunk(2, dim=1)
        pairs = as_first.index_select(0, first) + as_second.index_select(0, second)
        if self.positions:
            table = self.distances(self.positions())
            pairs = pairs + table.index_select(0, second - first + self.settings.max_distance)
        if len(self.features):
            pairs = pairs + batch.features @ self.features
        of_pairs, of_segments = self.pair_heads(pairs.relu()), self.segment_heads(segments)
        return Output(of_pairs[:, 0], of_pairs[:, 1:], of_segments[:, :2], of_segments[:, 2:])

    def _segments(self, batch: Batch) -> Tensor:
        """(all segments, features), each in the context of its document."""
        mask, rate = batch.mask, self.settings.dropout * self.training
        words = self.words(batch.word_ids)
        if self.characters:
            words = torch.cat([words, self.characters(batch.spellings)], dim=1)
        segments = dropped(self.encoder(words, batch.sizes), rate) + self.types(batch.types)
        padded = segments.new_zeros(*mask.shape, segments.shape[1]).index_put((mask,), segments)
        for layer in self.graph:
            padded = layer(padded, mask)
        return dropped(padded[mask], rate)

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> list[Output]:
        """An output for each document, on the CPU."""
        candidates, segments = [len(e.candidates) for e in examples], [len(e.sizes) for e in examples]
        batch = moved(collate(examples, self.characters, are_links=False), self.features.device)
        sizes = (candidates, candidates, segments, segments)
        parts = [part.cpu().split(size) for part, size in zip(self(batch), sizes, strict=True)]
        return [Output(*own) for own in zip(*parts, strict=True)]
