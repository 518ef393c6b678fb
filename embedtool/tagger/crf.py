"""A linear-chain CRF. Its loops over time are compiled, and run on the CPU whatever the device.

Of the (tags + 1, tags + 1) transition scores, the last row is the start and the last column the end.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel

_FORBIDDEN = -1e4


def bio_constraints(tags: Sequence[str]) -> Tensor:
    """Transition scores under which I-X can only follow B-X or I-X."""
    rows = [
        [_FORBIDDEN * (tag[:2] in ("I", "I-") and before not in (tag, f"B{tag[1:]}")) for tag in [*tags, ""]]
        for before in [*tags, ""]
    ]
    return torch.tensor(rows)


@kernel
def _forward_backward(odds: Array, moves: Array, marginals: Array, expected: Array) -> float:
    """The log of the sum over one sequence's paths. Each step is rescaled, so nothing overflows."""
    length, size = odds.shape
    forward, scales = np.zeros((length, size)), np.empty(length)
    forward[0] = moves[size, :size]
    for time in range(length):
        for before in range(size if time else 0):
            for tag in range(size):
                forward[time, tag] += forward[time - 1, before] * moves[before, tag]
        forward[time] *= odds[time]
        scales[time] = max(forward[time].sum(), 1e-300)
        forward[time] /= scales[time]
    ending = max((forward[-1] * moves[:size, size]).sum(), 1e-300)
    backward = moves[:size, size] / ending
    for time in range(length - 1, -1, -1):
        marginals[time] = forward[time] * backward
        arriving = backward * odds[time] / scales[time]
        backward[:] = 0
        for before in range(size if time else 0):
            for tag in range(size):
                backward[before] += moves[before, tag] * arriving[tag]
                expected[before, tag] += forward[time - 1, before] * moves[before, tag] * arriving[tag]
    expected[size, :size] += marginals[0]
    expected[:size, size] += marginals[length - 1]
    return float(np.log(scales).sum() + np.log(ending))


def _on_cpu(scores: Tensor) -> Array:
    return scores.detach().cpu().double().contiguous().numpy()


class _LogPartition(torch.autograd.Function):
    """Summed over the batch. Its gradients are the expected counts of tags and of transitions."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, transitions: Tensor, lengths: list[int]) -> Tensor:
        scores, moves = _on_cpu(emissions), np.exp(_on_cpu(transitions))
        highest = scores.max(axis=2, keepdims=True)
        odds, marginals, expected = np.exp(scores - highest), np.zeros_like(scores), np.zeros_like(moves)
        total = sum(
            _forward_backward(odds[row, :length], moves, marginals[row], expected)
            + highest[row, :length].sum()
            for row, length in enumerate(lengths)
        )
        context.save_for_backward(emissions.new_tensor(marginals), emissions.new_tensor(expected))
        return emissions.new_tensor(total)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor, Tensor, None]:
        marginals, expected = context.saved_tensors
        return outer[0] * marginals, outer[0] * expected, None


def crf_loss(emissions: Tensor, transitions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
    """The negative log-likelihood of the (batch, time) `tags`, summed over the batch."""
    edge = emissions.shape[2]
    path = torch.nn.functional.pad(tags.masked_fill(~mask, edge), (1, 1), value=edge)
    is_move = torch.nn.functional.pad(mask, (1, 0), value=True)
    moves = transitions.flatten().index_select(0, (path[:, :-1] * (edge + 1) + path[:, 1:])[is_move])
    gold = emissions.gather(2, tags[..., None])[mask].sum() + moves.sum()
    lengths = mask.sum(dim=1).tolist()
    loss: Tensor = _LogPartition.apply(emissions, transitions, lengths) - gold  # type: ignore[no-untyped-call]
    return loss


def marginals(emissions: Tensor, transitions: Tensor) -> Tensor:
    """The chance of each tag at each place of one sequence, on the CPU."""
    odds, moves = _on_cpu(emissions.softmax(dim=1)), np.exp(_on_cpu(transitions))
    found = np.zeros_like(odds)
    _forward_backward(odds, moves, found, np.zeros_like(moves))
    return torch.from_numpy(found)


@kernel
def _viterbi(scores: Array, moves: Array) -> Array:
    length, size = scores.shape
    best, origins = moves[size, :size] + scores[0], np.zeros((length, size), np.int32)
    for time in range(1, length):
        reached = best[0] + moves[0, :size]
        for before in range(1, size):
            for tag in range(size):
                if best[before] + moves[before, tag] > reached[tag]:
                    reached[tag], origins[time, tag] = best[before] + moves[before, tag], before
        best = reached + scores[time]
    path = np.full(length, np.argmax(best + moves[:size, size]))
    for time in range(length - 1, 0, -1):
        path[time - 1] = origins[time, path[time]]
    return path


def best_paths(emissions: Tensor, transitions: Tensor, lengths: Sequence[int]) -> list[Array]:
    scores, moves = _on_cpu(emissions), _on_cpu(transitions)
    return [_viterbi(scores[row, :length], moves) for row, length in enumerate(lengths)]
