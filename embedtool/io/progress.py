"""Messages and progress bars. Both go to standard error, and progress only at log level INFO."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from embedtool.errors import EmbedtoolError

log = logging.getLogger("embedtool")

_SECONDS_BETWEEN_LINES = 30


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """A function to call with each amount done. Off a terminal, a line now and then replaces the bar."""
    if not log.isEnabledFor(logging.INFO):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    console = Console(stderr=True)
    started = last_line = time.perf_counter()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        now = time.perf_counter()
        rate = max(done, 1) / max(now - started, 1e-9)
        status = f"{rate:,.0f} {unit}/s, {duration(max(total - done, 0) / rate)} left"
        bar.update(task, completed=done, status=status)
        if not console.is_terminal and now - last_line > _SECONDS_BETWEEN_LINES:
            last_line = now
            log.info(f"{title}: {done / max(total, 1):.0%}, {status}")

    columns = (title, BarColumn(), TaskProgressColumn(), "{task.fields[status]}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=total, status="")
        yield advance


def check_loss(loss: float, stage: str) -> None:
    if not math.isfinite(loss):
        raise EmbedtoolError(
            f"{stage} diverged: its loss is no longer finite, and nothing was saved. Lower --learning-rate."
        )
