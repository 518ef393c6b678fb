"""Parsing a corpus into a folder of shards, from wherever an earlier attempt stopped."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from embedtool.compute.workers import bounded_map
from embedtool.corpus.reading.survey import check_spaced
from embedtool.corpus.reading.text import Text
from embedtool.graphs.parsing import learning
from embedtool.graphs.parsing.choice import portable, resolved, stored, teacher_of
from embedtool.graphs.parsing.cluster import cluster_workers
from embedtool.graphs.parsing.fast.model import Model
from embedtool.graphs.parsing.folder import shard_files, shard_path, write_record
from embedtool.graphs.parsing.pieces import Shard, read_shards
from embedtool.graphs.parsing.plan import plan
from embedtool.graphs.parsing.worker import Workers, local_workers
from embedtool.io.files import fingerprint, locking, remove_partials, writing
from embedtool.io.layout import PARSER_FILE
from embedtool.io.progress import duration, log, progress
from embedtool.settings.stages import ParseSettings

_LONG_SECONDS = 120
_STANZA_SECONDS = 600  # beyond which `auto` lets Stanza only teach
_RECORDED_SINGLY = 1000  # shards. The record grows with them, so it is then written ever less often
_COUNTS = ("tokens", "sentences", "splits")


def parse_text(text: Text, folder: Path, settings: ParseSettings, as_conllu: bool) -> dict[str, Any]:
    """Parse all but its CoNLL-U, as far as `folder` lacks it, and return the record with the totals."""
    if resolved(settings).parser == "fast" and not (settings.teacher or settings.model):
        check_spaced(text.sample, text)
    with locking(folder / ".lock", "-o"):
        record = plan(text, folder, settings, as_conllu)
        if len(record["done"]) < record["shards"]:
            _Job(text, folder, record, as_conllu).run()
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
    text: Text
    folder: Path
    record: dict[str, Any]
    as_conllu: bool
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
                shards = read_shards(self.text, settings.shard_size)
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
        kept = path if self.as_conllu else self.folder.with_name(PARSER_FILE)
        log.info(f"Saved the parser. To use it again, give --model {kept}.")

    @property
    def _characters_left(self) -> int:
        return int(self.record["characters"] - sum(shard["characters"] for shard in self.record["done"]))

    def _shards_left(self) -> Iterator[Shard]:
        return islice(read_shards(self.text, self.settings.shard_size), len(self.record["done"]), None)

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
            work = partial(workers.parse, as_conllu=self.as_conllu)
            for content, counts in bounded_map(workers.pool, work, self._shards_left(), workers.ahead):
                with writing(shard_path(self.folder, len(done), self.as_conllu)) as file:
                    file.write(content)
                done.append({**counts, "bytes": len(content)})
                record["parse_seconds"] = time.perf_counter() - started
                if len(done) % (len(done) // _RECORDED_SINGLY + 1) == 0 or len(done) == record["shards"]:
                    write_record(self.folder, record)
                advance(counts["characters"])

    def _begin(self) -> None:
        """Earlier parses are given up only now, with the input read and the model at hand."""
        if self.has_begun:
            return
        self.has_begun = True
        kept = {shard_path(self.folder, number, self.as_conllu) for number in range(len(self.record["done"]))}
        outdated = set(shard_files(self.folder)) - kept
        if kept:
            log.info(f"Resuming at shard {len(kept) + 1} of {self.record['shards']}.")
        elif outdated:
            log.info(f"Replacing the parses in {self.folder}.")
        write_record(self.folder, self.record)
        remove_partials(self.folder)
        for path in outdated:
            path.unlink()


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
