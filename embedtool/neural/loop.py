"""Training with early stopping."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.io.progress import check_loss, log, progress
from embedtool.neural.cores import FreeCores
from embedtool.neural.devices import prefetched, torch_device
from embedtool.neural.state import TorchState
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.tasks import TrainingSettings

Batch = TypeVar("Batch")

_CLIP = 5.0
_JITTER = 0.15  # batches hold examples of about one length, but not the same ones each epoch
_AVERAGED_EPOCHS = 3


class _Average:
    """A moving average of the weights, which scores better and more steadily than any one step's."""

    def __init__(self, weights: list[nn.Parameter], horizon: int) -> None:
        self.weights, self.horizon, self.steps = weights, horizon, torch.tensor(0)
        self.values = [weight.detach().clone() for weight in weights]

    def update(self) -> None:
        self.steps += 1
        for value, weight in zip(self.values, self.weights, strict=True):
            value.lerp_(weight.detach(), max(1 / self.horizon, 9 / (int(self.steps) + 9)))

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


def _batches(lengths: Array, shares: Array, size: int, random: np.random.Generator) -> list[Array]:
    order = np.argsort(lengths * random.lognormal(0, _JITTER, len(lengths)))
    batches = np.split(order, np.flatnonzero(np.diff((np.cumsum(shares[order]) - shares[order]) // size)) + 1)
    return [batches[number] for number in random.permutation(len(batches))]


def fit(
    network: nn.Module,
    lengths: Array,
    batch_size: int,
    collate: Callable[[Array], Batch],
    losses_of: Callable[[Batch], Iterable[Tensor]],
    dev_score: Callable[[], float],
    settings: TrainingSettings,
    checkpoint: Checkpoint,
    shares: Array | None = None,
) -> dict[str, Any]:
    """Leave `network` with the weights of its best epoch on dev, and return the history.

    `collate` makes a batch of some examples, on the CPU. `losses_of` gives its summed losses, and each is
    backpropagated before the next is taken. The first is the one reported, for a unit of `lengths`.
    `shares` says how much of a whole example each one counts for.
    """
    weights, random = list(network.parameters()), np.random.default_rng(settings.seed)
    device, shares = torch_device(settings.device), np.ones(len(lengths)) if shares is None else shares
    optimizer = torch.optim.Adam(weights, settings.learning_rate, fused=True)
    average = _Average(weights, _AVERAGED_EPOCHS * math.ceil(shares.sum() / batch_size))
    started, best = time.perf_counter(), [value.clone() for value in average.values]
    history: dict[str, Any] = {"losses": [], "dev_scores": [], "best_epoch": 0}
    cores = None if settings.threads else FreeCores()
    state = TorchState(optimizer, average.steps, *average.values, *best)
    for epoch in checkpoint.epochs(range(1, settings.epochs + 1), state, history, random):
        network.train()
        total = 0.0
        with progress(f"Epoch {epoch}", int(lengths.sum()), "tokens") as advance:
            chosen = _batches(lengths, shares, batch_size, random)
            for examples, batch in zip(chosen, prefetched(collate, chosen, device), strict=True):
                if cores:
                    cores.adjust()
                optimizer.zero_grad()
                for place, loss in enumerate(losses_of(batch)):
                    check_loss(loss.item(), "Training")
                    total += 0 if place else loss.item()
                    (loss / float(shares[examples].sum())).backward()
                nn.utils.clip_grad_norm_(weights, _CLIP)
                optimizer.step()
                average.update()
                advance(int(lengths[examples].sum()))
        network.eval()
        with average.applied():
            score = dev_score()
        if score > max(history["dev_scores"], default=-1):
            _assign(best, average.values)
            history["best_epoch"] = epoch
        history["dev_scores"].append(score)
        history["losses"].append(total / int(lengths.sum()))
        log.info(
            f"Epoch {epoch}: loss {history['losses'][-1]:.4f}, dev {100 * score:.1f} "
            f"(best: epoch {history['best_epoch']})"
        )
        if epoch - history["best_epoch"] >= settings.patience:
            break
    _assign(weights, best)
    return {**history, "train_seconds": checkpoint.earlier_seconds + time.perf_counter() - started}
