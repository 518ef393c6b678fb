"""Word and context attention (González 2019): token t is scaled by a_t, the mean of row t of S.

word:     S = act(X W + b), with W features × features
context:  S = act(Xᵀ W + b)ᵀ, with W length × length
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_POINTWISE: dict[str, Callable[[Tensor], Tensor]] = {
    "linear": torch.clone,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
}


class Attention(nn.Module):
    def __init__(self, kind: str, activation: str, features: int, length: int) -> None:
        super().__init__()
        self.kind, self.activation = kind, activation
        size = features if kind == "word" else length
        self.linear = nn.Linear(size, size)
        nn.init.ones_(self.linear.bias)  # with 0, three of the activations would start by erasing the input

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        """(batch, time): each token's scale."""
        scores = self.linear(features) if self.kind == "word" else self._across(features * mask[..., None])
        if self.activation == "softmax":
            # Over features every token would get the same mean, so it is over the real positions.
            shares = scores.masked_fill(~mask[..., None], -torch.inf).softmax(dim=1)
            return shares.mean(dim=2) * mask.sum(dim=1, keepdim=True)
        return _POINTWISE[self.activation](scores).mean(dim=2)

    def _across(self, features: Tensor) -> Tensor:
        """A sequence longer than W is scored in blocks of W's length. Absent positions count as zeros."""
        weight, bias = self.linear.weight, self.linear.bias
        blocks = [
            weight[:size, :size] @ block + bias[:size, None]
            for block in features.split(len(bias), dim=1)
            for size in [block.shape[1]]
        ]
        return torch.cat(blocks, dim=1)
