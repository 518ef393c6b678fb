"""Limits of the machine and on size, checked before the work or the memory is spent."""

import os
import sys
from pathlib import Path

from embedtool.errors import EmbedtoolError

MAX_DIM = 16_384
MAX_SOFTMAX_WORDS = 20_000
MAX_LABELS = 1_000
MAX_TOKEN = 1_000  # characters
MAX_UNBROKEN = 50_000_000  # characters that a reader must hold at once
_RESERVE_BYTES = 1_500_000_000


def check_platform() -> None:
    if sys.platform == "win32":
        raise EmbedtoolError(
            "embedtool does not run on native Windows. Install it under WSL 2, which is Linux."
        )


def memory_bytes() -> int:
    """The machine's memory, or the container's or the process's limit if that is lower."""
    import resource  # not at the top, so that Windows gets as far as `check_platform`

    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if container.exists() else ""
    limits = [int(limit) if limit.isdigit() else 0, resource.getrlimit(resource.RLIMIT_AS)[0]]
    return min([physical, *(each for each in limits if each > 0)])


def spare_bytes() -> int:
    """What new processes may take: the memory that is available now, less a reserve."""
    import psutil

    return min(int(psutil.virtual_memory().available), memory_bytes()) - _RESERVE_BYTES


def check_memory(needed: int, what: str, remedy: str = "Use fewer words or dimensions.") -> None:
    if needed > memory_bytes():
        raise EmbedtoolError(
            f"{what} would take {needed / 1e9:,.1f} GB, and the limit here is "
            f"{memory_bytes() / 1e9:,.1f} GB. {remedy}"
        )
