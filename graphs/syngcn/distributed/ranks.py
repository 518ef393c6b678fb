"""A team over torch.distributed: gloo between CPUs, and NCCL between GPUs."""

import atexit
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed
from torch.distributed import PrefixStore  # type: ignore[attr-defined]
from torch.distributed.rendezvous import rendezvous

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError, reason
from embedtool.graphs.syngcn.distributed.launch import lost_rank
from embedtool.graphs.syngcn.team import Team, Value
from embedtool.io.progress import log
from embedtool.neural.devices import torch_device

# A process that dies is noticed at once. These limits are for a machine that falls silent.
_TRAINING_WAIT = timedelta(minutes=10)
_OTHER_WAIT = timedelta(days=7)  # rank 0 may be parsing


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise lost_rank(f"lost contact ({reason(error)})") from error


class Ranks(Team):
    def __init__(self, device: torch.device) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._objects: Any = distributed.new_group(backend="gloo", timeout=_OTHER_WAIT)
        self._numbers: Any = distributed.new_group(backend="gloo", timeout=_TRAINING_WAIT)
        backend = "nccl" if device.type == "cuda" else "gloo"
        self._tensors: Any = distributed.new_group(backend=backend, timeout=_TRAINING_WAIT)

    def announce(self, value: Value) -> Value:
        box = [value]
        with _talking():
            distributed.broadcast_object_list(box, 0, self._objects)
        return value if self.leads else box[0]

    def total(self, array: Array) -> Array:
        with _talking():
            distributed.all_reduce(torch.from_numpy(array), group=self._numbers)
        return array

    def gather(self, numbers: list[float]) -> Array:
        """A row of `numbers` from each rank."""
        return self.total(np.outer(np.arange(self.size) == self.rank, numbers))

    def broadcast(self, tensor: Tensor, speaker: int) -> None:
        with _talking():
            distributed.broadcast(tensor, speaker, self._tensors)

    def leave(self) -> None:
        for group in (self._objects, self._numbers, self._tensors):
            distributed.destroy_process_group(group)
        del self._objects, self._numbers, self._tensors


def _own_device(name: str) -> torch.device:
    """A bare `cuda` is the GPU with this rank's number on its machine."""
    device = torch_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    elif device.type != "cpu":
        raise EmbedtoolError(f"Several ranks cannot train on --device {name}. Use cpu or cuda.")
    return device


def _connect() -> None:
    """After a restart, torchrun's store still has the dead ranks' addresses. So each try gets new keys."""
    store, rank, size = next(rendezvous("env://", timeout=_TRAINING_WAIT))
    attempt = (store.add(f"embedtool/{size}/joined", 1) - 1) // size
    store = PrefixStore(f"embedtool/{size}/{attempt}", store)
    distributed.init_process_group("gloo", store=store, rank=rank, world_size=size, timeout=_TRAINING_WAIT)
    atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())


@contextmanager
def join_ranks(device_name: str) -> Iterator[Ranks]:
    device, level = _own_device(device_name), log.level
    try:
        if not distributed.is_initialized():
            _connect()
        team = Ranks(device)
    except (RuntimeError, ValueError) as error:
        raise EmbedtoolError(
            f"Rank {os.environ['RANK']} cannot join the others: {reason(error)}. Check the master's address "
            "and port, and that GLOO_SOCKET_IFNAME names the network interface that reaches them."
        ) from error
    if not team.leads:
        log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        yield team
    finally:
        log.setLevel(level)
        team.leave()
