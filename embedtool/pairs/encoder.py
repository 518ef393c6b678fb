"""Segments as vectors: a BiLSTM over each one's words, pooled by attention."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from embedtool.neural.dropout import dropped
from embedtool.neural.lstm import BiLSTM

_GROUP = 48  # segments of about one length are read together, so that little of the work is padding


class SegmentEncoder(nn.Module):
    def __init__(self, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.lstm = dropout, BiLSTM(inputs, hidden)
        self.attention = nn.Sequential(
            nn.Linear(2 * hidden, hidden), nn.Tanh(), nn.Linear(hidden, 1, bias=False)
        )

    def forward(self, words: Tensor, sizes: Sequence[int]) -> Tensor:
        """(all tokens, inputs) to (segments, 2 · hidden). No segment may be empty."""
        words, lengths = (
            dropped(words, self.dropout * self.training),
            torch.tensor(sizes, device=words.device),
        )
        starts, order, pooled = lengths.cumsum(0) - lengths, lengths.argsort(stable=True), []
        for group in order.split(_GROUP):
            steps = torch.arange(int(lengths[group[-1]]), device=words.device)
            mask = steps < lengths[group, None]
            rows = words.index_select(0, (starts[group, None] + steps * mask).flatten())
            states = self.lstm(rows.unflatten(0, mask.shape), lengths[group])
            weights = self.attention(states).masked_fill(~mask[..., None], -torch.inf).softmax(dim=1)
            pooled.append((weights * states).sum(dim=1))
        return torch.cat(pooled).index_select(0, order.argsort())
