"""Parsing a corpus into a folder of shards, from wherever an earlier attempt stopped."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from embedtool.corpus.sources import is_conllu, warn_if_wrapped
from embedtool.errors import EmbedtoolError
from embedtool.files import fingerprint, locking, name_files, write_text
from embedtool.graphs.parsing.folder import read_record, shard_files, shard_path, write_record
from embedtool.graphs.parsing.pieces import Shard, read_shards
from embedtool.graphs.parsing.worker import Trial, parse_shard, try_parser, worker_pool
from embedtool.progress import duration, log, progress
from embedtool.resources import memory_bytes
from embedtool.settings import ParseSettings
from embedtool.workers import bounded_map, thread_count

_WORKER_BYTES = {"stanza": 2_000_000_000, "spacy": 500_000_000}
_LONG_SECONDS = 120
_COUNTS = ("tokens", "sentences", "splits")


def parse_corpus(files: list[Path], folder: Path, settings: ParseSettings) -> dict[str, Any]:
    """Parse what is not yet in `folder`, and return its record with the totals."""
    files = [
        path for path in files if path.resolve().parent != folder.resolve() or path.suffix != ".conllu"
    ] or files
    if parsed := [path for path in files if is_conllu(path, settings.encoding)]:
        raise EmbedtoolError(f"{parsed[0]} is CoNLL-U, not raw text. Give it to `embedtool syngcn --parses`.")
    warn_if_wrapped(files, settings)
    with locking(folder / ".lock", "-o"):
        record = _plan(files, folder, settings)
        if len(record["done"]) < record["shards"]:
            _parse_remaining(files, folder, settings, record)
        else:
            log.info(f"The parses in {folder} are up to date.")
    totals = {name: sum(shard[name] for shard in record["done"]) for name in _COUNTS}
    if totals["splits"]:
        log.warning(f"Overlong sentences were split, at {totals['splits']:,} places in all.")
    return {**{key: value for key, value in record.items() if key != "done"}, **totals}


def _recipe(record: dict[str, Any]) -> list[Any]:
    """All that the shards depend on."""
    names = ("parser", "model", "lang", "shard_size", "lines", "text_field", "encoding")
    return [*(record["settings"][name] for name in names), *(file["sha256"] for file in record["inputs"])]


def _plan(files: list[Path], folder: Path, settings: ParseSettings) -> dict[str, Any]:
    """The record to go on from. Reading all the text now also finds bad input before any is parsed."""
    record = {"settings": asdict(settings), "inputs": [fingerprint(path) for path in files]}
    earlier = read_record(folder)
    if earlier and _recipe(earlier) == _recipe(record):
        for number, shard in enumerate(earlier["done"]):
            path = shard_path(folder, number)
            if not path.is_file() or path.stat().st_size != shard["bytes"]:
                return {**earlier, **record, "done": earlier["done"][:number]}
        return {**earlier, **record}
    if not earlier and shard_files(folder):
        raise EmbedtoolError(
            f"{folder} holds shards that embedtool did not write. Name another folder with -o."
        )
    sizes = [shard.characters for shard in read_shards(files, settings)]
    if not sizes:
        raise EmbedtoolError(f"{name_files(files)} is empty: there is no text to parse. Check the path.")
    return {**record, "shards": len(sizes), "characters": sum(sizes), "parse_seconds": 0.0, "done": []}


def _parse_remaining(
    files: list[Path], folder: Path, settings: ParseSettings, record: dict[str, Any]
) -> None:
    done = record["done"]
    characters = record["characters"] - sum(shard["characters"] for shard in done)

    def remaining() -> Iterator[Shard]:
        return islice(read_shards(files, settings), len(done), None)

    with ExitStack() as pools:
        pool, workers, trial = _start_workers(
            pools, settings, next(remaining()), record["shards"] - len(done)
        )
        _announce(characters / (trial.characters_per_second * workers), workers, trial, settings)
        record["language"] = trial.language
        # Only now, with the input read and the model loaded, are earlier parses given up.
        _begin(folder, record)
        with progress("Parsing", characters, "characters") as advance:
            started = time.perf_counter() - record["parse_seconds"]
            for parsed in bounded_map(pool, partial(parse_shard, settings), remaining(), 2 * workers):
                path = shard_path(folder, len(done))
                write_text(path, parsed.conllu)
                done.append({**parsed.counts, "characters": parsed.characters, "bytes": path.stat().st_size})
                record["parse_seconds"] = time.perf_counter() - started
                write_record(folder, record)
                advance(parsed.characters)


def _start_workers(
    pools: ExitStack, settings: ParseSettings, sample: Shard, shards: int
) -> tuple[Executor, int, Trial]:
    """One worker tries the model first, so that it is downloaded once. A GPU gets only that worker."""
    room = max(memory_bytes() // _WORKER_BYTES[settings.parser], 1)
    workers = min(thread_count(settings.threads), shards, room)
    pool = pools.enter_context(worker_pool(1 if settings.parser == "stanza" else workers))
    trial = pool.submit(try_parser, settings, sample).result()
    if trial.on_gpu:
        return pool, 1, trial
    if settings.parser == "stanza" and workers > 1:
        pools.close()
        pool = pools.enter_context(worker_pool(workers))
    return pool, workers, trial


def _announce(seconds: float, workers: int, trial: Trial, settings: ParseSettings) -> None:
    where = "the GPU" if trial.on_gpu else f"{workers} core{'s' * (workers > 1)}"
    message = f"Parsing with {settings.parser} on {where} will take about {duration(max(seconds, 1))}."
    if seconds > _LONG_SECONDS:
        message += " If it is stopped, the same command resumes it."
        if settings.parser == "stanza" and not trial.on_gpu:
            message += " On a CPU, --parser spacy is the faster choice."
    log.info(message)


def _begin(folder: Path, record: dict[str, Any]) -> None:
    kept = {shard_path(folder, number) for number in range(len(record["done"]))}
    outdated = set(shard_files(folder)) - kept
    if kept:
        log.info(f"Resuming at shard {len(kept) + 1} of {record['shards']}.")
    elif outdated:
        log.info(f"Replacing the parses in {folder}.")
    write_record(folder, record)
    for path in [*outdated, *folder.glob(".*.partial")]:
        path.unlink()
