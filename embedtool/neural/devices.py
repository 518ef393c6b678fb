"""Choosing where torch runs, and keeping that device fed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from embedtool.compute.workers import Job, Result, thread_count, threaded_map
from embedtool.errors import EmbedtoolError, reason


def torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EmbedtoolError(
            f"--device {name} is not available ({reason(error)}). Use --device cpu."
        ) from error
    return torch.device("cuda", torch.cuda.current_device()) if name == "cuda" else device


@contextmanager
def explaining_memory() -> Iterator[None]:
    try:
        yield
    except torch.cuda.OutOfMemoryError as error:
        raise EmbedtoolError(
            "The GPU ran out of memory. Close other programs that use it, lower --dim, --max-vocab or "
            f"--batch-size, or use --device cpu. Earlier results are unchanged. torch says: {reason(error)}"
        ) from error


@contextmanager
def torch_scope(seed: int, threads: int | None, device: str = "cpu") -> Iterator[None]:
    """Seed torch and set its threads, and give the caller's state back afterwards."""
    before, place = torch.get_num_threads(), torch_device(device)
    gpus = [place.index] if place.type == "cuda" else []
    torch.set_num_threads(thread_count(threads))
    try:
        with torch.random.fork_rng(devices=gpus), explaining_memory():
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                torch.cuda.default_generators[gpu].manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)


def _each_tensor(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    if isinstance(value, np.ndarray):
        value = torch.from_numpy(value.astype(np.int64) if value.dtype.kind == "i" else value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_each_tensor(item, change) for item in value)
    return change(value) if isinstance(value, Tensor) else value


def staged(value: Any, device: torch.device) -> Any:
    """The arrays and tensors in nested tuples, as tensors that `device` can copy without being waited for."""
    if device.type != "cuda":
        return _each_tensor(value, lambda tensor: tensor)
    with torch.cuda.device(device):  # a new thread would otherwise claim memory on GPU 0
        return _each_tensor(value, Tensor.pin_memory)


def moved(value: Result, device: torch.device) -> Result:
    found: Result = _each_tensor(value, lambda tensor: tensor.to(device, non_blocking=tensor.is_pinned()))
    return found


def prefetched(
    prepare: Callable[[Job], Result], jobs: Iterable[Job], device: torch.device
) -> Iterator[Result]:
    """Batches on `device`, in order. A thread prepares a few ahead, unless torch needs the CPU itself."""

    def stage(job: Job) -> Any:
        return staged(prepare(job), device)

    for batch in map(stage, jobs) if device == torch.device("cpu") else threaded_map(stage, jobs, 1):
        yield moved(batch, device)
