"""A BiLSTM that padding cannot affect."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """The backward half reads each sequence reversed within its own length, so padding always comes last.

    Packed sequences give the same result, but miss torch's fast LSTM on a CPU.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(inputs, hidden, batch_first=True) for _ in range(2))

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        """(batch, time, inputs) to (batch, time, 2 · hidden)."""
        batch, time, _ = features.shape
        steps = torch.arange(time, device=features.device)
        mirrored = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        order = (mirrored + time * torch.arange(batch, device=features.device)[:, None]).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(batch, time, -1)

        return torch.cat([self.ahead(features)[0], reverse(self.back(reverse(features))[0])], dim=-1)
