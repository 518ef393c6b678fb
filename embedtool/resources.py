"""Limits on size, checked before the work or the memory is spent."""

import os
import resource
from pathlib import Path

from embedtool.errors import EmbedtoolError

MAX_DIM = 16_384
MAX_SOFTMAX_WORDS = 20_000
MAX_LABELS = 1_000
MAX_TOKEN = 1_000  # characters
MAX_UNBROKEN = 50_000_000  # characters that a reader must hold at once


def memory_bytes() -> int:
    """The machine's memory, or the container's or the process's limit if that is lower."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if container.exists() else ""
    limits = [int(limit) if limit.isdigit() else 0, resource.getrlimit(resource.RLIMIT_AS)[0]]
    return min([physical, *(each for each in limits if each > 0)])


def check_memory(needed: int, what: str, remedy: str = "Use fewer words or dimensions.") -> None:
    if needed > memory_bytes():
        raise EmbedtoolError(
            f"{what} would take {needed / 1e9:,.1f} GB, and the limit here is "
            f"{memory_bytes() / 1e9:,.1f} GB. {remedy}"
        )
