"""Parsing a corpus into a folder of shards, from wherever an earlier attempt stopped."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from embedtool.compute.workers import bounded_map
from embedtool.corpus.sources import is_conllu
from embedtool.corpus.survey import check_spaced, describe, warn_of_layout
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing import learning
from embedtool.graphs.parsing.choice import portable, resolved, stored, teacher_of
from embedtool.graphs.parsing.cluster import cluster_workers
from embedtool.graphs.parsing.fast.model import Model
from embedtool.graphs.parsing.folder import shard_files, shard_path, write_record
from embedtool.graphs.parsing.pieces import Shard, read_shards
from embedtool.graphs.parsing.plan import plan
from embedtool.graphs.parsing.seen import remember
from embedtool.graphs.parsing.worker import Workers, local_workers
from embedtool.io.companions import companion_path
from embedtool.io.files import fingerprint, locking, writing
from embedtool.io.layout import PARSER_FILE
from embedtool.io.progress import duration, log, progress
from embedtool.settings.stages import ParseSettings

_LONG_SECONDS = 120
_STANZA_SECONDS = 600  # beyond which `auto` lets Stanza only teach
_RECORDED_SINGLY = 1000  # shards. The record grows with them, so it is then written ever less often
_COUNTS = ("tokens", "sentences", "splits")


def parse_corpus(files: list[Path], folder: Path, settings: ParseSettings) -> dict[str, Any]:
    """Parse what is not yet in `folder`, and return its record with the totals."""
    files = [
        path for path in files if path.resolve().parent != folder.resolve() or path.suffix != ".conllu"
    ] or files
    if parsed := [path for path in files if is_conllu(path, settings)]:
        raise EmbedtoolError(f"{parsed[0]} is CoNLL-U, not raw text. Give it to `embedtool syngcn --parses`.")
    warn_of_layout(files, settings)
    if resolved(settings).parser == "fast" and not (settings.teacher or settings.model):
        check_spaced(files, settings)
    with locking(folder / ".lock", "-o"):
        record, hashes = plan(files, folder, settings)
        if len(record["done"]) < record["shards"]:
            log.info(f"Reading {describe(files, settings)}.")
            _Job(files, folder, record, hashes).run()
        else:
            log.info(
                f"The parses in {folder} are up to date. They are by --parser {record['settings']['parser']}."
            )
    totals = {name: sum(shard[name] for shard in record["done"]) for name in _COUNTS}
    if totals["splits"]:
        log.warning(f"Overlong sentences were split, at {totals['splits']:,} places in all.")
    return {**{key: value for key, value in record.items() if key != "done"}, **totals}


@dataclass
class _Job:
    files: list[Path]
    folder: Path
    record: dict[str, Any]
    hashes: bytes
    has_begun: bool = False

    @property
    def settings(self) -> ParseSettings:
        return stored(self.record["settings"])

    def run(self) -> None:
        settings = self.settings
        if settings.parser == "auto" or (settings.teacher and not self._has_learnt()):
            with self._workers(teacher_of(settings)) as workers:
                if settings.parser == "auto" and workers.seconds(self._characters_left) <= _STANZA_SECONDS:
                    self.record["settings"] = asdict(teacher_of(settings))
                    self._parse(workers)
                    return
                if settings.parser == "auto":
                    log.info(
                        f"Stanza would take {duration(workers.seconds(self._characters_left))}, so it only "
                        "teaches. --parser stanza makes it parse everything."
                    )
                    settings = replace(settings, parser="fast", teacher="stanza")
                    self.record["settings"] = asdict(settings)
                shards = read_shards(self.files, settings)
                self._keep(learning.learn_from_teacher(shards, self.record["characters"], workers, settings))
        elif settings.treebank and not self._has_learnt():
            self._keep(learning.learn_from_treebank(settings))
        if settings.teacher or settings.treebank:  # a cluster's nodes do not have the new file
            settings = replace(
                settings, model=str(self.folder / PARSER_FILE), teacher=None, treebank=(), ray=None
            )
        with self._workers(settings) as workers:
            self._parse(workers)

    def _has_learnt(self) -> bool:
        path = self.folder / PARSER_FILE
        return path.is_file() and fingerprint(path)["sha256"] == self.record.get("learnt", {}).get("sha256")

    def _keep(self, model: Model) -> None:
        path = self.folder / PARSER_FILE
        self._begin()
        model.save(path)
        self.record["learnt"] = {**fingerprint(path), **model.about}
        write_record(self.folder, self.record)
        log.info(f"Saved the parser. To use it again, give --model {path}.")

    @property
    def _characters_left(self) -> int:
        return int(self.record["characters"] - sum(shard["characters"] for shard in self.record["done"]))

    def _shards_left(self) -> Iterator[Shard]:
        return islice(read_shards(self.files, self.settings), len(self.record["done"]), None)

    def _workers(self, settings: ParseSettings) -> AbstractContextManager[Workers]:
        start, shards = cluster_workers if settings.ray else local_workers, self.record["shards"]
        return start(portable(settings), next(self._shards_left()), shards - len(self.record["done"]))

    def _parse(self, workers: Workers) -> None:
        record, done = self.record, self.record["done"]
        _announce(self._characters_left, workers)
        record["language"] = workers.trial.language
        self._begin()
        with progress("Parsing", self._characters_left, "characters") as advance:
            started = time.perf_counter() - record["parse_seconds"]
            for conllu, companion, counts in bounded_map(
                workers.pool, workers.parse, self._shards_left(), workers.ahead
            ):
                path = shard_path(self.folder, len(done))
                if companion:
                    with writing(companion_path(path)) as file:
                        file.write(companion)
                with writing(path) as file:
                    file.write(conllu)
                done.append({**counts, "bytes": len(conllu)})
                record["parse_seconds"] = time.perf_counter() - started
                if len(done) % (len(done) // _RECORDED_SINGLY + 1) == 0 or len(done) == record["shards"]:
                    write_record(self.folder, record)
                advance(counts["characters"])

    def _begin(self) -> None:
        """Earlier parses are given up only now, with the input read and the model at hand."""
        if self.has_begun:
            return
        self.has_begun = True
        kept = {shard_path(self.folder, number) for number in range(len(self.record["done"]))}
        outdated = set(shard_files(self.folder)) - kept
        if kept:
            log.info(f"Resuming at shard {len(kept) + 1} of {self.record['shards']}.")
        elif outdated:
            log.info(f"Replacing the parses in {self.folder}.")
        if self.hashes:
            remember(self.folder, self.hashes)
        write_record(self.folder, self.record)
        for path in [*outdated, *map(companion_path, outdated), *self.folder.glob(".*.partial")]:
            path.unlink(missing_ok=True)


def _announce(characters: int, workers: Workers) -> None:
    size, settings, seconds = workers.size, workers.settings, workers.seconds(characters)
    kind = f"{'GPU' if workers.trial.on_gpu else 'core'}{'s' * (size > 1)}"
    where = f"{size} {kind} of the cluster" if settings.ray else f"{size} {kind}"
    name = "the fast parser" if settings.parser == "fast" else settings.parser
    message = f"Parsing with {name} on {where} will take about {duration(seconds)}."
    if seconds > _LONG_SECONDS:
        message += " If it is stopped, the same command resumes it."
    if seconds > _STANZA_SECONDS and settings.parser != "fast":
        message += f" --teacher {settings.parser}, in place of --parser, is much faster."
    log.info(message)
