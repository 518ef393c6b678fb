"""Training with early stopping."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from embedtool.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.neural.settings import TrainingSettings
from embedtool.progress import check_loss, log, progress

_CLIP = 5.0
_JITTER = 0.15  # batches hold examples of about one length, but not the same ones each epoch
_AVERAGED_EPOCHS = 3


class _Average:
    """A moving average of the weights, which scores better and more steadily than any one step's."""

    def __init__(self, weights: list[nn.Parameter], horizon: int) -> None:
        self.weights, self.horizon, self.steps = weights, horizon, 0
        self.values = [weight.detach().clone() for weight in weights]

    def update(self) -> None:
        self.steps += 1
        for value, weight in zip(self.values, self.weights, strict=True):
            value.lerp_(weight.detach(), max(1 / self.horizon, 9 / (self.steps + 9)))

    @contextmanager
    def applied(self) -> Iterator[None]:
        current = [weight.detach().clone() for weight in self.weights]
        _assign(self.weights, self.values)
        yield
        _assign(self.weights, current)


def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.detach().copy_(value)


def hold_out(count: int, name: str) -> tuple[list[int], list[int]]:
    """The places of the training documents, and of a tenth for dev that is the same for every seed."""
    if count < 2:
        raise EmbedtoolError(f"{name} has one sequence, so none can be held out. Give --dev.")
    held = set(Random(0).sample(range(count), max(count // 10, 1)))
    log.info(f"There is no --dev, so {len(held):,} of the {count:,} documents are held out for it.")
    return [place for place in range(count) if place not in held], sorted(held)


def _batches(lengths: Array, size: int, random: np.random.Generator) -> list[Array]:
    order = np.argsort(lengths * random.lognormal(0, _JITTER, len(lengths)))
    return [order[first : first + size] for first in random.permutation(range(0, len(order), size))]


def fit(
    network: nn.Module,
    lengths: Array,
    batch_size: int,
    losses_of: Callable[[Array], Iterable[Tensor]],
    dev_score: Callable[[], float],
    settings: TrainingSettings,
) -> dict[str, Any]:
    """Leave `network` with the weights of its best epoch on dev, and return the history.

    `losses_of` gives the summed losses of some examples, and each is backpropagated before the next is taken.
    The first is the one reported, for a unit of `lengths`.
    """
    weights, random = list(network.parameters()), np.random.default_rng(settings.seed)
    optimizer = torch.optim.Adam(weights, settings.learning_rate, fused=True)
    average = _Average(weights, _AVERAGED_EPOCHS * math.ceil(len(lengths) / batch_size))
    started, best, best_epoch = time.perf_counter(), average.values, 0
    losses: list[float] = []
    scores: list[float] = []
    for epoch in range(1, settings.epochs + 1):
        network.train()
        total = 0.0
        with progress(f"Epoch {epoch}", int(lengths.sum()), "tokens") as advance:
            for batch in _batches(lengths, batch_size, random):
                optimizer.zero_grad()
                for place, loss in enumerate(losses_of(batch)):
                    check_loss(loss.item(), "Training")
                    total += 0 if place else loss.item()
                    (loss / len(batch)).backward()
                nn.utils.clip_grad_norm_(weights, _CLIP)
                optimizer.step()
                average.update()
                advance(int(lengths[batch].sum()))
        network.eval()
        with average.applied():
            scores.append(dev_score())
        losses.append(total / int(lengths.sum()))
        if not best_epoch or scores[-1] > scores[best_epoch - 1]:
            best, best_epoch = [value.clone() for value in average.values], epoch
        log.info(
            f"Epoch {epoch}: loss {losses[-1]:.4f}, dev {100 * scores[-1]:.1f} (best: epoch {best_epoch})"
        )
        if epoch - best_epoch >= settings.patience:
            break
    _assign(weights, best)
    seconds = time.perf_counter() - started
    return {"losses": losses, "dev_scores": scores, "best_epoch": best_epoch, "train_seconds": seconds}
