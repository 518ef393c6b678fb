"""The analogy search in torch, for a GPU. As on a CPU, questions share the cosines of their few words."""

import numpy as np
import torch
from torch.nn import functional

from embedtool.compute.arrays import Array
from embedtool.neural.devices import explaining_memory, moved, prefetched, torch_device

_SCORES = 1 << 24  # questions × candidates at a time


@explaining_memory()
def search_on_device(
    queries: Array, slots: Array, given: Array, matrix: Array, variants: Array, epsilon: float, name: str
) -> Array:
    """The row that 3CosAdd and 3CosMul each pick, or -1. `slots` are a question's rows of `queries`."""
    device, step = torch_device(name), max(_SCORES // len(given), 1)
    asked, (a, b, c), excluded = moved(
        (torch.tensor(queries), torch.tensor(slots).T, torch.tensor(given).T), device
    )
    best = torch.full((2, len(given)), -torch.inf, device=device)
    answers = torch.full((2, len(given)), -1, device=device)

    def block(start: int) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.tensor(matrix[start : start + step]), torch.tensor(variants[start : start + step]).long()

    for rows, words in prefetched(block, range(0, len(matrix), step), device):
        cosines = asked @ functional.normalize(rows, eps=1e-30).T
        shifted = (1 + cosines) / 2
        is_given = (words == excluded[:, :, None]).any(dim=0)
        both = (cosines[b] + cosines[c] - cosines[a], shifted[b] * shifted[c] / (shifted[a] + epsilon))
        for method, scores in enumerate(both):
            top, column = scores.masked_fill_(is_given, -torch.inf).max(dim=1)
            answers[method] = torch.where(top > best[method], words[column], answers[method])
            best[method] = torch.maximum(top, best[method])
    return np.asarray(answers.T.cpu())
