"""Dropout. On a CPU, uniform numbers are drawn several times faster than torch's Bernoulli ones."""

import torch
from torch import Tensor


def dropped(values: Tensor, rate: float) -> Tensor:
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate) if rate else values
