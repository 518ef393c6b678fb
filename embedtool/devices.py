"""Choosing where torch runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from embedtool.errors import EmbedtoolError
from embedtool.workers import thread_count


def torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise EmbedtoolError(f"--device {name} is not available ({reason}). Use --device cpu.") from error
    return device


@contextmanager
def torch_scope(seed: int, threads: int | None) -> Iterator[None]:
    """Seed torch and set its threads, and give the caller's state back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count(threads))
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)
