"""A BiLSTM over a sequence's sentences. Whether one is a claim depends on its place among the others."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from embedtool.annotations.document import SENTENCE_ENDS
from embedtool.neural.lstm import BiLSTM


class SentenceLayer(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(2 * hidden, hidden)

    def forward(self, features: Tensor, mask: Tensor, numbers: Tensor) -> Tensor:
        """For each token, the state of its sentence. The shape is that of `features`."""
        counts = numbers.amax(dim=1) + 1
        batch, most = len(counts), int(counts.max())
        rows = (numbers + most * torch.arange(batch, device=mask.device)[:, None]).flatten()
        real = (features * mask[..., None]).flatten(0, 1)
        sums = real.new_zeros(batch * most, real.shape[1]).index_add(0, rows, real)
        sizes = torch.bincount(rows[mask.flatten()], minlength=len(sums)).clamp(min=1)
        states: Tensor = self.lstm((sums * sizes.rsqrt()[:, None]).view(batch, most, -1), counts)
        return states.flatten(0, 1).index_select(0, rows).view_as(features)


def sentence_numbers(tokens: Sequence[str]) -> Tensor:
    return torch.tensor([False, *(token in SENTENCE_ENDS for token in tokens[:-1])]).cumsum(dim=0)
