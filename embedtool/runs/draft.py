"""The one runner: it skips what is current, resumes what was stopped, and publishes all changes at once.

Results are written under new names, which only the draft's own manifest has. So whenever a command stops,
readers see the run wholly as it was, or wholly as it became.
"""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from embedtool.compute.resources import give_back_memory, seldom_collecting
from embedtool.corpus.core import Corpus
from embedtool.corpus.spool import SCRATCH
from embedtool.io import layout
from embedtool.io.files import (
    PathLike,
    as_written,
    condensed,
    fingerprint,
    fingerprints,
    locking,
    remove_partials,
    together,
    write_json,
    writing,
)
from embedtool.io.manifest import FORMAT_VERSION, Record, read_list, read_manifest
from embedtool.io.progress import log
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.corpora import corpus_facts, corpus_record, save_corpus, sources_of
from embedtool.runs.folder import Run
from embedtool.runs.recipe import provenance, recipe
from embedtool.runs.stage import Growth, Job, Result, Stage
from embedtool.settings.stages import CommonSettings
from embedtool.vectors import Vectors
from embedtool.vectors.archive import write_npz


@contextmanager
def drafted(run: PathLike | None) -> Iterator["Draft | None"]:
    """Keep other writers out, and publish the changes if all goes well."""
    if run is None:
        yield None
        return
    folder = Path(run)
    read_manifest(folder)  # a folder that is not ours gets no lock
    with locking(folder / layout.RUN_LOCK, "--run"), seldom_collecting(), ExitStack() as scope:
        scope.callback(SCRATCH.reset, SCRATCH.set(folder))
        with ExitStack() as publishing:
            yield (draft := Draft(folder, publishing))
            draft._write()
        draft._tidy()


def stored_result(
    run: Path,
    stage: Stage,
    corpus: Corpus | None,
    start: Vectors | None,
    settings: Any,
    job: Job,
    **given: object,
) -> Record:
    """Train it, and write it into the run under a name that no manifest has yet."""
    started = time.perf_counter()
    vectors, record = stage.result(corpus, start, settings, job, **given)
    reading = record.get("read_seconds", 0) + record.get("phrase_seconds", 0)
    record["train_seconds"] = job.checkpoint.earlier_seconds + time.perf_counter() - started - reading
    with writing(path := run / f"{stage.name}-{secrets.token_hex(6)}.npz") as file:
        write_npz(vectors.arrays(), file)
    return record | {
        "vocabulary": len(vectors),
        "dim": vectors.dim,
        "file": path.name,
        "written": {path.name: fingerprint(as_written(path))["sha256"]},
        "working_folder": os.path.relpath(Path.cwd(), run.resolve()),
        "format_version": FORMAT_VERSION,
        **provenance(),
    }


class Draft(Run):
    def __init__(self, path: Path, publishing: ExitStack) -> None:
        super().__init__(path)
        self.before, self._manifest = read_manifest(path), read_manifest(path)
        self.steps: dict[str, str] = {}  # "done", "up to date" or "skipped"
        self.parser_file: Path | None = None  # a parser that has learnt, for the run to keep
        self._unpublished = read_list(path / layout.UNPUBLISHED)  # what stopped commands had finished
        self._corpora: dict[str, Corpus | None] = {}
        self._publishing, self._is_publishing = publishing, False

    @property
    def manifest(self) -> Record:
        return self._manifest

    def corpus(self, role: str = "text") -> Corpus | None:
        if role not in self._corpora:
            self._corpora[role] = super().corpus(role)
        return self._corpora[role]

    def set_corpus(self, role: str, corpus: Corpus, **facts: Any) -> None:
        corpora = self._manifest.setdefault("corpora", {})
        if role == "text" and "trees" in corpora and corpora.get(role, {}).get("digest") != corpus.digest:
            corpora["trees"]["is_of_text"] = False
        if role == "text" and corpora.get("documents", {}).get("is_of_text") and not self._has_text(corpus):
            self._corpora["documents"] = None
            del corpora["documents"]
            self.set_aside([layout.TEXTS])
        self._corpora[role], corpora[role] = corpus, facts | corpus_record(corpus)

    def _has_text(self, corpus: Corpus) -> bool:
        """Whether it is the run's text, however that is tokenised."""
        held = self._corpora.get("text")
        both = corpus.sources, held.sources if held else sources_of(self.path, self._manifest, "text")
        own, other = ({each["sha256"] for each in sources if not each.get("derived")} for sources in both)
        return own == other

    def migrate(self) -> None:
        """Take in the corpora of a run of an earlier format, before what they are read from can change."""
        facts = {role: corpus_facts(self._manifest, role) for role in ("text", "trees")}
        missing = [(role, self.corpus(role)) for role in facts if "digest" not in facts[role]]
        if note := self._manifest.get("parses"):
            is_grown = "updates" in self._manifest["stages"].get("word2vec", {})
            note.setdefault("overrides", not (note.get("follows_corpus") or is_grown))
        for role, corpus in missing:
            if corpus:
                self.set_corpus(role, corpus, **facts[role])

    def step(self, name: str, current: Record | None, key: str, make: Callable[[], Record]) -> Record:
        """The record of a result with that recipe. Its `written` has the checksum of each of its files."""
        for record in filter(None, (current, self._unpublished.get(name))):
            if record.get("recipe") == key and record["written"] == self.checksums(record["written"]):
                self.steps[name] = "up to date"
                log.info(f"{name} is up to date.")
                return record
        give_back_memory()
        record, self.steps[name] = make() | {"recipe": key}, "done"
        if not self._is_publishing:
            self._unpublished[name] = record
            write_json(self.path / layout.UNPUBLISHED, self._unpublished)
        return record

    def checksums(self, names: Iterable[str]) -> dict[str, str | None]:
        """A relative name is in the run."""
        paths = {name: as_written(self.path / name) for name in names}
        return {name: fingerprint(path)["sha256"] if path.is_file() else None for name, path in paths.items()}

    def train(
        self,
        stage: Stage,
        settings: CommonSettings,
        corpus: Corpus | None,
        start: Vectors | None,
        origin: Record | None,
        growth: Growth | None = None,
        given: Mapping[str, object] | None = None,
        grown_elsewhere: Callable[[], Record] | None = None,
    ) -> None:
        """`origin` says where the `start` is from. What else is `given` goes to the stage's function."""
        name, records, files = stage.name, self._manifest["stages"], fingerprints(stage.files(settings))
        previous = records.get(name)
        begun = origin if origin and "stage" in origin else start and [start, start.state]
        grown = (growth or grown_elsewhere) and previous["file"]
        inputs = [each["sha256"] for each in files], corpus and corpus.digest, grown, stage.version(settings)
        key = recipe(name, settings, inputs, begun, given)
        checkpoint = Checkpoint(self.path / f"{name}.checkpoint", key)

        def stored() -> Result | None:
            return (self.read(name, previous), previous) if previous and self._has(previous) else None

        def make() -> Record:
            job = Job(checkpoint, growth, stored)
            own = partial(stored_result, self.path, stage, corpus, start, settings, job, **given or {})
            sources = [each for each in corpus.sources if not each.get("derived")] if corpus else []
            inputs = [*condensed(sources), *files]
            facts = {"inputs": inputs, "start": origin, "seed": settings.seed, "settings": asdict(settings)}
            return facts | (grown_elsewhere or own)()

        record = self.step(name, previous, key, make)
        checkpoint.discard()
        if name in layout.STAGES and (
            not previous or previous["stale"] or previous["file"] != record["file"]
        ):
            self.set_aside(layout.STAGES[layout.STAGES.index(name) + 1 :])
        records[name] = record | {"stale": False}

    def _has(self, record: Record) -> bool:
        written = record.get("written", {})
        return Path(self.path, record["file"]).is_file() and bool(written == self.checksums(written))

    def set_aside(self, stages: Iterable[str]) -> None:
        for stage in self._manifest["stages"].keys() & set(stages):
            self._manifest["stages"][stage]["stale"] = True

    def begin_publishing(self) -> None:
        """From now on, a file that is written appears only with the new manifest."""
        if self._is_publishing:
            return
        for role, record in self._manifest.get("corpora", {}).items():
            if (corpus := self._corpora.get(role)) and not self._holds(record):
                save_corpus(self.path, corpus)
        self._publishing.enter_context(together())
        self._is_publishing = True

    def _holds(self, corpus: Record) -> bool:
        is_listed = read_list(self.path / corpus["sources"])
        return bool(is_listed) and self.checksums([corpus["file"]]) == {corpus["file"]: corpus["digest"]}

    def _write(self) -> None:
        self.begin_publishing()
        if self.parser_file:
            with writing(self.path / layout.PARSER_FILE) as file:
                file.write(self.parser_file.read_bytes())
        if self._manifest != self.before:
            write_json(self.path / layout.MANIFEST, self._manifest | {"format_version": FORMAT_VERSION})

    def _tidy(self) -> None:
        """Say what has changed, and delete what nothing names any more."""
        for name, old in self.before["stages"].items():
            new = self._manifest["stages"][name]
            if new["file"] != old["file"]:
                log.info(f"Replacing the {name} stage of {self.path}.")
            elif new["stale"] and not old["stale"]:
                log.info(f"The {name} stage is now stale. Run `embedtool {name}` again to refresh it.")
        if left := {name: each for name, each in self._unpublished.items() if name not in self.steps}:
            write_json(self.path / layout.UNPUBLISHED, left)
        else:
            (self.path / layout.UNPUBLISHED).unlink(missing_ok=True)
        records = [
            *self._manifest["stages"].values(),
            *self._manifest.get("corpora", {}).values(),
            *left.values(),
        ]
        named = {record.get(key) for record in records for key in ("file", "sources")}
        for path in self.path.iterdir():
            if layout.RESULT.fullmatch(path.name) and path.name not in named:
                path.unlink()
        if "parse" in self.steps:
            shutil.rmtree(self.path / layout.PARSING, ignore_errors=True)
        remove_partials(self.path)
