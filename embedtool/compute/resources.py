"""Limits of the machine and on size, checked before the work or the memory is spent."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embedtool.errors import EmbedtoolError

MAX_DIM = 16_384
MAX_SOFTMAX_WORDS = 20_000
MAX_LABELS = 1_000
MAX_CORE_TERMS = 32  # that stand for a larger concept, whose edges would grow with the square of its size
MAX_TOKEN = 1_000  # characters
MAX_UNBROKEN = 50_000_000  # characters that a reader must hold at once
MAX_EXPANSION, SMALL_ARCHIVE = 200, 100_000_000  # times an archive's size, and the bytes that any may hold
MAX_MEMBERS = 1_000_000  # of an archive
MAX_UNCLOSED = 10_000  # elements of a page. HTML's rules take time in the square of their number
_ROOT = Path("/")
_RESERVE_BYTES = 1_500_000_000


def check_platform() -> None:
    if sys.platform == "win32":
        raise EmbedtoolError(
            "embedtool does not run on native Windows. Install it under WSL 2, which is Linux."
        )


def _cgroup_values(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files of the process's control group and of each above it, in v1 and v2."""
    membership = _ROOT / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        top, own = _ROOT / "sys/fs/cgroup" / (controllers and controller), Path(group.lstrip("/"))
        for folder in (own, *own.parents):  # a container sees its own group at the top
            files = [top / folder / name for name in names]
            words = [word for file in files if os.access(file, os.R_OK) for word in file.read_text().split()]
            if words and all(map(str.isdecimal, words)):  # no limit is `max` or -1
                yield list(map(int, words))


def usable_cores() -> int:
    """Those that the process may run on, within the quota of a container, a Slurm job or a service."""
    import loky  # it sees only the top group's quota

    quotas = _cgroup_values("cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([int(loky.cpu_count()), *(-(-values[0] // values[-1]) for values in quotas)])


def memory_bytes() -> int:
    """The machine's memory, or the limit of the process or of a group that it is in, if that is lower."""
    import resource  # not at the top, so that Windows gets as far as `check_platform`

    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = [values[0] for values in _cgroup_values("memory", "memory.max", "memory.limit_in_bytes")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return min([physical, *(each for each in limits if each > 0)])


def spare_bytes() -> int:
    """What new processes may take: the memory that is available now, less a reserve."""
    import psutil

    return min(int(psutil.virtual_memory().available), memory_bytes()) - _RESERVE_BYTES


def give_back_memory() -> None:
    """glibc keeps what each thread has freed for that thread, so the next stage would need it all anew."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Python's search for cycles would take a twentieth of a build, and find next to none."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 100_000), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def check_memory(needed: int, what: str, remedy: str = "Use fewer words or dimensions.") -> None:
    if needed > memory_bytes():
        raise EmbedtoolError(
            f"{what} would take {needed / 1e9:,.1f} GB, and the limit here is "
            f"{memory_bytes() / 1e9:,.1f} GB. {remedy}"
        )
