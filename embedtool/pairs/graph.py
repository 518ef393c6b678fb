"""Graph attention over a document's segments, and embeddings of their distances."""

import torch
from torch import Tensor, nn


class GraphAttention(nn.Module):
    """Every segment attends to all, itself included. A highway gate mixes the result with the input.

    With `reach`, each head also learns a bias for each distance up to it.
    """

    def __init__(self, features: int, heads: int, reach: int) -> None:
        super().__init__()
        self.heads, self.reach, size = heads, reach, -(-features // heads)
        self.values = nn.Linear(features, heads * size, bias=False)
        self.ends = nn.Parameter(torch.randn(2, heads, size) * size**-0.5)
        self.gate = nn.Linear(features, features)
        # Each head starts by looking nearby: before or after, narrowly or widely.
        distances, numbers = torch.arange(-reach, reach + 1), torch.arange(heads)[:, None]
        self.biases = nn.Parameter(
            -(distances - (1 - 2 * (numbers % 2))).abs() * 2.0 / (1 + numbers // 2) ** 2
        )

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        """(batch, segments, features), in and out."""
        values = self.values(features).unflatten(2, (self.heads, -1)).transpose(1, 2)
        receiving, sending = torch.einsum("bhns,ehs->ebhn", values.tanh(), self.ends)
        steps = torch.arange(features.shape[1], device=features.device)
        distances = (steps - steps[:, None]).clamp(-self.reach, self.reach) + self.reach
        scores = nn.functional.leaky_relu(receiving[..., None] + sending[:, :, None], 0.2)
        scores = (scores + self.biases[:, distances]).masked_fill(~mask[:, None, None], -torch.inf)
        gathered = (scores.softmax(dim=3) @ values).transpose(1, 2).flatten(2)[..., : features.shape[2]]
        return torch.lerp(features, nn.functional.elu(gathered), self.gate(features).sigmoid())


class Positions(nn.Module):
    """r'_m = Σ_j exp(−(j − m)² / σ²) r_j, for distances m and j within ±`reach`. Without σ, r' = r."""

    kernel: Tensor

    def __init__(self, reach: int, features: int, sigma: float | None) -> None:
        super().__init__()
        steps = torch.arange(2 * reach + 1)
        gaps = (steps - steps[:, None]).float()
        kernel = torch.exp(-((gaps / sigma) ** 2)) if sigma else torch.eye(len(steps))
        self.register_buffer("kernel", kernel, persistent=False)
        self.embeddings = nn.Parameter(torch.randn(len(steps), features) * 0.5)

    def forward(self) -> Tensor:
        """Row `reach` + m is for the distance m."""
        return self.kernel @ self.embeddings
