"""Parsing on a Ray cluster. Its workers get text and return text, so they need no shared folder."""

import logging
import socket
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, redirect_stdout
from functools import partial
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from embedtool.errors import EmbedtoolError, quoted, reason
from embedtool.graphs.parsing.pieces import Shard
from embedtool.graphs.parsing.worker import Trial, Workers, parse_shard, try_parser
from embedtool.settings.stages import ParseSettings
from embedtool.version import __version__

_RETRIES = 10  # of a shard whose worker is lost
_CONNECT_SECONDS = 10


class _Worker:
    def call(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return work(*arguments)


class _Tasks(Executor):
    """On CPUs, Ray's tasks. A process keeps the first GPU that it uses, so each GPU has an actor instead."""

    def __init__(self, ray: Any, gpus: dict[str, int]) -> None:
        """`gpus` has their number on each node."""
        self._ray, self._running = ray, dict[Any, Any]()

        def call(work: Callable[..., Any], *arguments: Any) -> Any:
            return work(*arguments)

        self._task = ray.remote(num_cpus=1, max_retries=_RETRIES)(call)
        actor = ray.remote(num_cpus=1, num_gpus=1, max_restarts=_RETRIES, max_task_retries=_RETRIES)(_Worker)
        self._actors = {
            actor.options(**_placed(node)).remote(): node
            for node, count in gpus.items()
            for _ in range(count)
        }

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> "Future[Any]":
        """The option `node` says where."""
        node, busy = options.get("node"), list(self._running.values())
        near = (actor for actor, home in self._actors.items() if node in (None, home))
        actor = min(near, key=busy.count, default=None)
        call = actor.call if actor else self._task.options(**_placed(node))
        reference = call.remote(work, *arguments)
        self._running[reference] = actor
        future: Future[Any] = reference.future()
        future.add_done_callback(lambda _: self._running.pop(reference, None))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for reference in list(self._running):
            self._ray.cancel(reference)
        for actor in self._actors:
            self._ray.kill(actor)


def _placed(node: str | None) -> dict[str, Any]:
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    return {"scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=True)} if node else {}


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    if address in ("auto", "local"):
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("it is not HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise _unreachable(address, error) from error


def _unreachable(address: str, error: Exception) -> EmbedtoolError:
    return EmbedtoolError(
        f"Cannot join a Ray cluster at {quoted(address)} ({reason(error)}). "
        "Give --ray the address that `ray start --head` printed."
    )


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A caller's own connection is used as it is, and left open."""
    if not find_spec("ray"):
        raise EmbedtoolError("--ray needs the `ray` extra. Install it with: pip install ray")
    import ray

    is_ours = not ray.is_initialized()
    with redirect_stdout(sys.stderr):  # Ray prints its warnings, and standard output is kept for results
        if is_ours:
            _check_reachable(address)
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError, ImportError) as error:
                raise _unreachable(address, error) from error
        try:
            yield ray
        except ray.exceptions.RayError as error:
            raise _failure(getattr(error, "cause", error)) from error
        finally:
            if is_ours:
                ray.shutdown()


def _failure(cause: BaseException) -> EmbedtoolError:
    if isinstance(cause, EmbedtoolError):
        return EmbedtoolError(f"On a Ray worker: {cause}")
    ending = " ".join(str(cause).split())[-300:]
    return EmbedtoolError(
        f"Parsing on Ray failed ({type(cause).__name__}: {ending}). Every node needs embedtool "
        f"{__version__}, the parser and enough memory. The same command keeps the finished shards."
    )


@contextmanager
def cluster_workers(settings: ParseSettings, sample: Shard, shards: int) -> Iterator[Workers]:
    """One worker on each node tries the model first, so that a node downloads it once."""
    with _connected(str(settings.ray)) as ray:
        nodes = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
        may_use_gpus = settings.parser == "stanza" and settings.device != "cpu"
        on_gpus = may_use_gpus and any(each.get("GPU") for each in nodes.values())
        slots = {
            name: int(min(each.get("CPU", 0), each.get("GPU", 0)) if on_gpus else each.get("CPU", 0))
            for name, each in nodes.items()
        }
        if not any(slots.values()):
            raise EmbedtoolError("The Ray cluster has no CPUs. Add a node with `ray start`.")
        count = min(sum(slots.values()), settings.threads or shards, shards)
        used = Counter([name for name, size in slots.items() for _ in range(size)][:count])
        with _Tasks(ray, used if on_gpus else {}) as pool:
            names = used if on_gpus else filter(slots.get, slots)
            trying = [pool.submit(try_parser, settings, sample, node=name) for name in names]
            trials: list[Trial] = [future.result() for future in trying]
            ahead = count - 1 if settings.threads else 2 * count
            yield Workers(settings, pool, partial(parse_shard, settings), count, ahead, trials[0])
