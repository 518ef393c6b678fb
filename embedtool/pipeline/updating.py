"""Growing a run with new text.

The stages are grown in a hidden run inside it, and one new manifest then makes them all current.
"""

import shutil
from dataclasses import fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from embedtool.blending.growth import anchored, carried_over, turned_onto
from embedtool.corpus.sources import is_conllu
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.parsing.seen import Seen
from embedtool.io.files import condensed, fingerprint, name_files
from embedtool.io.layout import PARSER_FILE, PARSES
from embedtool.io.progress import log
from embedtool.pipeline.blending import blend_stage
from embedtool.pipeline.parsing import parse
from embedtool.pipeline.semgcn import graph_files, train_semgcn
from embedtool.pipeline.stages import refined_from
from embedtool.pipeline.steps import Steps
from embedtool.pipeline.syngcn import train_syngcn
from embedtool.pipeline.word2vec import word2vec_stage
from embedtool.runs.folder import Run, Trained, adopt, load_stage, read_note, save_stage
from embedtool.runs.moved import most_moved, new_words
from embedtool.settings.build import BuildSettings
from embedtool.settings.options import SomeSettings, flag, given, with_defaults
from embedtool.vectors import Vectors

_STAGING = ".update"
_OF_THE_FILES = ("encoding", "lines", "text_field", "ignore_header_count", "skip_bad_sentences")
_OF_A_TRAINING = ("epochs", "sample", "learning_rate", "random_start", "terms", "max_vocab")
_OF_THE_SPACE = {"word2vec": ("dim", "keep_case"), "blend": ("dim", "whole_vocabulary")}
_SYNGCN_EPOCHS = 3


def as_the_run_was_made(run: Run, settings: BuildSettings) -> BuildSettings:
    """What was not given is as the run recorded it. What would leave its space is refused."""
    stages = run.stages()
    if "word2vec" not in stages or load_stage(run, "word2vec").vectors.counts is None:
        problem = "has no word2vec stage" if "word2vec" not in stages else "lacks the counts of its words"
        raise EmbedtoolError(f"{run.path} {problem}, so it cannot grow. Leave out --update, or check --run.")
    records = {stage: run.record(stage) for stage in stages}
    for earlier, stage in pairwise(stages):
        if (records[stage].get("start") or {}).get("stage") not in stages[: stages.index(stage)]:
            raise EmbedtoolError(
                f"The {stage} stage was not made from an earlier one of {run.path}, such as {earlier}, "
                "so it cannot grow with it. Leave out --update."
            )
    if settings.blend.pretrained and "blend" not in stages:
        raise EmbedtoolError(
            "--pretrained would leave the run's space. Run `embedtool blend` after --update."
        )
    made = {stage: record["settings"] | {"dim": record["dim"]} for stage, record in records.items()}
    for stage in _OF_THE_SPACE.keys() & stages:
        for name, value in given(getattr(settings, stage)).items():
            if name in _OF_THE_SPACE[stage] and value != made[stage][name]:
                raise EmbedtoolError(f"--update keeps the run's {flag(name)}, which is {made[stage][name]}.")
    sections = {stage: _like(getattr(settings, stage), made[stage]) for stage in stages}
    if "blend" in stages:
        sections["blend"] = with_defaults(sections["blend"], pretrained=records["blend"]["source"])
    if "semgcn" in stages:
        sections["semgcn"] = with_defaults(
            sections["semgcn"], **_of(made["semgcn"], "epochs", "learning_rate")
        )
    return replace(settings, parse=_parsing(run, settings, made["word2vec"]), **sections)


def _of(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _like(settings: SomeSettings, recorded: dict[str, Any]) -> SomeSettings:
    names = [each.name for each in fields(settings) if not each.metadata["incidental"]]
    own = (*_OF_THE_FILES, *_OF_A_TRAINING, "device")
    values = _of(recorded, *(name for name in names if name not in own))
    return with_defaults(settings, **{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})


def _parsing(run: Run, settings: BuildSettings, word2vec: dict[str, Any]) -> Any:
    """The parser that the run used, or the model that it learnt."""
    note = read_note(run, "parses")
    before = note.get("settings", word2vec)
    defaults = _of({"compounds": False} | before, "lang", "compounds", "tokenized")
    if note and not given(settings.parse).keys() & CHOICE:
        learnt = run.path / note["folder"] / PARSER_FILE
        defaults |= {"model": str(learnt)} if "learnt" in note else _of(before, "parser", "model")
    return with_defaults(settings.parse, **defaults)


class Update:
    def __init__(self, run: Run, settings: BuildSettings, terms: list[str]) -> None:
        self.run, self.settings, self.terms, self.stages = run, settings, terms, run.stages()
        self.grown = Run(run.path / _STAGING)
        self.steps = Steps(self.grown)
        self.earlier: list[dict[str, Any]] = run.record("word2vec").get("updates", [])

    def grow(self, given_files: list[Path], parses: list[Path] | None) -> dict[str, str]:
        """The state of each step."""
        self.grown.path.mkdir(exist_ok=True)
        prints = {path: fingerprint(path) for path in given_files}
        if not (files := self._unseen(prints)):
            log.warning(
                f"{self.run.path} already has the text of {name_files(given_files)}. Nothing is added."
            )
            shutil.rmtree(self.grown.path)
            return dict.fromkeys(["parse", *self.stages], "up to date")
        entry: dict[str, Any] = {"inputs": condensed(list(prints.values()))}
        if parses or "syngcn" not in self.stages or all(is_conllu(f, self.settings.parse) for f in files):
            self.steps.states["parse"] = "skipped"
        else:
            entry["folder"] = f"{PARSES}-{len(self.earlier) + 2}"
            files = find_parses(parse(files, self.settings.parse, output=self.run.path / entry["folder"]))
            self.steps.states["parse"] = "done"
            utf8 = {name: replace(getattr(self.settings, name), encoding="utf-8") for name in self.stages[:2]}
            self.settings = replace(self.settings, **utf8)
        self._train(files, parses or files)
        old, new = (run.vectors(self.stages[-1]) for run in (self.run, self.grown))
        changes = {
            "new_words": len(new) - len(old),
            "new": new_words(old, new),
            "moved": most_moved(old, new),
        }
        adopt(self.run, self.grown, updates=[*self.earlier, entry | changes])
        log.info(f"{self.run.path} has grown by {changes['new_words']:,} words, to {len(new):,}.")
        return self.steps.states

    def _unseen(self, prints: dict[Path, dict[str, Any]]) -> list[Path]:
        records = [read_note(self.run, "parses"), self.run.record("word2vec"), *self.earlier]
        known = {each["sha256"] for record in records for each in record.get("inputs", ())}
        if condensed(list(prints.values()))[0]["sha256"] in known and len(prints) > 1000:
            return []
        seen = Seen(
            (self.run.path / each["folder"] for each in records if "folder" in each), self.settings.parse
        )
        files, repeated = [], []
        for number, (path, found) in enumerate(prints.items()):
            part = None if found["sha256"] in known else path
            if part and not is_conllu(path, self.settings.parse):
                part = seen.new_part(path, self.grown.path / f"new-{number}.txt")
            known.add(found["sha256"])
            files += [part] if part else []
            repeated += [path] * (part != path)
        if files and repeated:
            log.warning(f"The run has all or most of {name_files(repeated)} already. Only new text is added.")
        return files

    def _train(self, corpus: list[Path], parses: list[Path]) -> None:
        settings, steps, grown = self.settings, self.steps, self.grown
        inputs = {
            "word2vec": (lambda: self._word2vec(corpus), [self.terms, *corpus]),
            "syngcn": (lambda: self._syngcn(parses), parses),
            "blend": (self._blend, []),
            "semgcn": (
                lambda: train_semgcn(self._start_of("semgcn"), settings.semgcn, run=grown),
                graph_files(settings.semgcn),
            ),
        }
        for number, stage in enumerate(self.stages):
            work, files = inputs[stage]
            before = [self.run.record(stage)["file"], *map(steps.version, self.stages[:number])]
            steps.do(stage, [getattr(settings, stage), before, files], work)

    def _start_of(self, stage: str) -> str:
        return str(self.run.record(stage)["start"]["stage"])

    def _store(self, stage: str, old: Trained, matrix: Any = None) -> None:
        """Store what was just trained again, with that matrix, as a stage of all the run's text."""
        trained = load_stage(self.grown, stage)
        vectors, record = trained.vectors, dict(trained.record)
        if stage != "blend":
            totals = [name for name in ("tokens", "sentences", "edges") if name in record]
            record |= {name: old.record[name] + record[name] for name in totals}
            record |= {"inputs": [*old.record["inputs"], *record["inputs"]], "start": old.record.get("start")}
        if stage == "syngcn":
            record["start"] = {"stage": "word2vec", "file": self.steps.version("word2vec")}
        if matrix is not None:
            moved = Trained(Vectors(vectors.words, matrix(old.vectors, vectors), vectors.counts), record)
            vectors = refined_from(trained, moved).vectors
        save_stage(self.grown, stage, Trained(vectors, record, trained.arrays), is_quiet=True)

    def _word2vec(self, corpus: list[Path]) -> None:
        old = load_stage(self.run, "word2vec")
        word2vec_stage(corpus, self.settings.word2vec, self.terms, old, self.grown)
        self._store("word2vec", old, anchored)

    def _syngcn(self, parses: list[Path]) -> None:
        """It goes on from its own result, which already leans on a start as far as evidence asks."""
        old, after = load_stage(self.run, "syngcn"), self.grown.vectors("word2vec")
        vectors = carried_over(self.run.vectors("word2vec"), after, old.vectors)
        vectors._notes = after._notes
        output = np.pad(old.arrays["output"], ((0, len(vectors) - len(old.vectors)), (0, 0)))
        start = Trained(vectors, old.record, {**old.arrays, "output": output})
        settings = with_defaults(self.settings.syngcn, epochs=_SYNGCN_EPOCHS)
        train_syngcn(parses, settings, init=start, run=self.grown)
        self._store("syngcn", old)

    def _blend(self) -> None:
        settings = self.settings.blend
        blend_stage(str(settings.pretrained), self._start_of("blend"), settings, self.grown, self.run)
        self._store("blend", load_stage(self.run, "blend"), turned_onto)
