"""Threads for kernels that release the GIL, and processes for work that does not."""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from embedtool.compute.resources import usable_cores
from embedtool.errors import EmbedtoolError

Job = TypeVar("Job")
Result = TypeVar("Result")

STEPS_AT_ONCE = 4  # with more, the gradients of old weights spoil the vectors
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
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


def one_core_each(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """`threaded_map` for matrix products. BLAS's own threads would stand idle during the rest of each job."""
    with threadpool_limits(1, "blas"):
        yield from threaded_map(work, jobs, threads)


def racing_steps(
    step: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], threads: int | None
) -> Iterator[Result]:
    """Steps of training that share their weights without locks."""
    return one_core_each(lambda job: step(*job), jobs, min(thread_count(threads), STEPS_AT_ONCE))


def thread_number() -> int:
    """Which of a `thread_pool`'s threads this is, from 0."""
    return getattr(_local, "number", 0)


@contextmanager
def process_pool(workers: int, remedy: str) -> Iterator[Executor]:
    """loky's processes, unlike the standard library's, need no `__main__` guard in a user's script."""
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield pool
    except BrokenExecutor as error:
        raise EmbedtoolError(f"A worker process died, most likely for lack of memory. {remedy}") from error
    finally:
        pool.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    os.setpgid(0, 0)  # Ctrl-C then reaches only the parent, which stops the workers
    os.dup2(2, 1)  # standard output is kept for results
    threading.Thread(target=follow_parent, daemon=True).start()
