"""Parsing a corpus into a folder of shards, from wherever an earlier attempt stopped."""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from embedtool.corpus.sources import is_conllu, warn_if_wrapped
from embedtool.errors import EmbedtoolError
from embedtool.files import fingerprint, locking, name_files, write_text
from embedtool.graphs.parsing.cluster import cluster_workers
from embedtool.graphs.parsing.folder import read_record, shard_files, shard_path, write_record
from embedtool.graphs.parsing.pieces import Shard, read_shards
from embedtool.graphs.parsing.worker import Workers, local_workers, parse_shard
from embedtool.progress import duration, log, progress
from embedtool.settings import ParseSettings
from embedtool.workers import bounded_map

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

    start = local_workers
    if settings.ray:
        start = cluster_workers
        if settings.model and Path(settings.model).is_dir():  # its workers have another working folder
            settings = replace(settings, model=str(Path(settings.model).resolve()))
    with start(settings, next(remaining()), record["shards"] - len(done)) as workers:
        _announce(characters, workers, settings)
        record["language"] = workers.trial.language
        # Only now, with the input read and the model loaded, are earlier parses given up.
        _begin(folder, record)
        with progress("Parsing", characters, "characters") as advance:
            started = time.perf_counter() - record["parse_seconds"]
            for parsed in bounded_map(
                workers.pool, partial(parse_shard, settings), remaining(), workers.ahead
            ):
                path = shard_path(folder, len(done))
                write_text(path, parsed.conllu)
                done.append({**parsed.counts, "characters": parsed.characters, "bytes": path.stat().st_size})
                record["parse_seconds"] = time.perf_counter() - started
                write_record(folder, record)
                advance(parsed.characters)


def _announce(characters: int, workers: Workers, settings: ParseSettings) -> None:
    size, trial = workers.size, workers.trial
    seconds = characters / (trial.characters_per_second * size)
    kind = f"{'GPU' if trial.on_gpu else 'core'}{'s' * (size > 1)}"
    where = f"{size} {kind} of the cluster" if settings.ray else f"{size} {kind}"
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
