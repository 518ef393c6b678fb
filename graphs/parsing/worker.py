"""The processes that parse. They only return text, so one that outlives a killed job can harm nothing."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple

from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.parser import Parser, to_conllu
from embedtool.graphs.parsing.pieces import Shard
from embedtool.resources import memory_bytes
from embedtool.settings import ParseSettings
from embedtool.workers import thread_count

_WORKER_BYTES = {"stanza": 2_000_000_000, "spacy": 500_000_000}
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Parsed(NamedTuple):
    conllu: str
    characters: int
    counts: dict[str, int]


class Trial(NamedTuple):
    language: str
    on_gpu: bool
    characters_per_second: float


class Workers(NamedTuple):
    pool: Executor
    size: int
    ahead: int  # shards to hand out beyond the one that is awaited
    trial: Trial


@contextmanager
def local_workers(settings: ParseSettings, sample: Shard, shards: int) -> Iterator[Workers]:
    """One worker tries the model first, so that it is downloaded once. A GPU gets only that worker."""
    room = max(memory_bytes() // _WORKER_BYTES[settings.parser], 1)
    size = min(thread_count(settings.threads), shards, room)
    with ExitStack() as pools:
        pool = pools.enter_context(_worker_pool(1 if settings.parser == "stanza" else size))
        trial = pool.submit(try_parser, settings, sample).result()
        size = 1 if trial.on_gpu else size
        if settings.parser == "stanza" and size > 1:
            pools.close()
            pool = pools.enter_context(_worker_pool(size))
        yield Workers(pool, size, 2 * size, trial)


@contextmanager
def _worker_pool(workers: int) -> Iterator[Executor]:
    """loky's processes, unlike the standard library's, need no `__main__` guard in a user's script."""
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield pool
    except BrokenExecutor as error:
        raise EmbedtoolError(
            "A parsing process died, most likely for lack of memory. Give the same command with fewer "
            "--threads: it keeps the finished shards."
        ) from error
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


@cache
def _parser(settings: ParseSettings) -> Parser:
    if settings.parser == "spacy":
        from embedtool.graphs.parsing.spacy_parser import SpacyParser

        return SpacyParser(settings)
    from embedtool.graphs.parsing.stanza_parser import StanzaParser

    return StanzaParser(settings)


def try_parser(settings: ParseSettings, shard: Shard) -> Trial:
    """Get the model, and time it on ever more of `shard` until that takes a noticeable while."""
    parser, count = _parser(settings), 1
    parser.parse(["Ready."])
    while True:
        pieces, started = shard.pieces[:count], time.perf_counter()
        parser.parse(pieces)
        seconds = time.perf_counter() - started
        if seconds > 0.3 or count >= len(shard.pieces):
            return Trial(parser.language, parser.on_gpu, sum(map(len, pieces)) / seconds)
        count *= 3


def parse_shard(settings: ParseSettings, shard: Shard) -> Parsed:
    sentences, splits = _parser(settings).parse(shard.pieces)
    counts = {
        "tokens": sum(map(len, sentences)),
        "sentences": len(sentences),
        "splits": splits + shard.splits,
    }
    return Parsed(to_conllu(sentences), shard.characters, counts)
