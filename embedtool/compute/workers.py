"""Threads for kernels that release the GIL."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from embedtool.compute.resources import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_local = threading.local()


def thread_count(requested: int | None) -> int:
    return requested or usable_cores()


def bounded_map(
    pool: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but it takes at most `ahead` jobs beyond the results it has given."""
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def thread_pool(threads: int) -> Executor:
    numbers = itertools.count()
    return ThreadPoolExecutor(threads, initializer=lambda: setattr(_local, "number", next(numbers)))


def threaded_map(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """Results in the order of the jobs. With one thread the jobs also run in that order."""
    with thread_pool(threads) as pool:
        yield from bounded_map(pool, work, jobs, 4 * threads)


def thread_number() -> int:
    """Which of a `thread_pool`'s threads this is, from 0."""
    return getattr(_local, "number", 0)
