"""What a build hands over: a file of vectors, the scores and the report."""

import json
from collections.abc import Callable
from pathlib import Path

from embedtool.corpus.languages import same_language
from embedtool.errors import EmbedtoolError
from embedtool.eval.results import Evaluation
from embedtool.eval.store import Store
from embedtool.eval.suites import SUITES, suite_files
from embedtool.io import layout
from embedtool.io.files import as_written, fingerprints, write_json
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.manifest import Record
from embedtool.io.progress import log
from embedtool.pipeline.evaluation import evaluate, scored
from embedtool.pipeline.sources import check_device
from embedtool.runs.draft import Draft
from embedtool.runs.outputs import following, is_unchanged, name_in, note_output
from embedtool.runs.recipe import recipe
from embedtool.settings.build import BuildSettings
from embedtool.settings.options import unasked, with_defaults
from embedtool.vectors.writer import vector_outputs


class Handover:
    """It is checked when made, before any work. An update writes the files that the run wrote before."""

    def __init__(self, draft: Draft, settings: BuildSettings, inputs: object, update: bool) -> None:
        self._draft, self._scoring, self._suites = draft, unasked(settings.eval), list(settings.export.suite)
        export, earlier = settings.export, following(draft)
        reports = [path for path, note in earlier.items() if update and note["format"] == "report"]
        self.report = Path(export.report or (reports[-1] if reports else draft.path / layout.REPORT))
        self._scores = draft.path / layout.SCORES
        self._files = _files_to_refresh(draft, earlier, all_of_them=update and not export.output)
        built = [path for path in self._files if update and earlier[path].get("is_built")]
        self.vectors = Path(export.output or (built[0] if built else draft.path / layout.VECTORS))
        stage, format = self._files.get(self.vectors, (None, None)) if update else (None, None)
        self._files[self.vectors] = stage, export.format or format

        files = [each for path, (_, format) in self._files.items() for each in vector_outputs(path, format)]
        own_suites, scoring = suite_files(self._suites), self._scoring
        outputs = [*files, self.report, self._scores]
        check_outputs(outputs, inputs, own_suites, run=draft.path, redone=layout.ALL_STAGES)
        check_unnamed(self._scores, layout.is_page_or_scores, "--run")
        if not export.report:
            check_unnamed(self.report, layout.is_page_or_scores, "--report")
        if not export.output:
            check_unnamed(self.vectors, lambda path: path in earlier or draft.manifest.get("build"))
        check_device(scoring.device)
        store = Store(scoring.data_dir)
        store.load_all(map(str, own_suites), scoring.task, scoring.encoding, scoring.score_column)

    def write(self) -> Evaluation | None:
        """The files appear when the draft is published."""
        draft = self._draft
        draft.begin_publishing()
        files = {path: (stage or draft.stages()[-1], format) for path, (stage, format) in self._files.items()}

        def export() -> None:
            for path, (stage, format) in files.items():
                draft.vectors(stage).save(path, format)
                note_output(draft, path, stage, format, follows=True, is_built=path == self.vectors)
                log.info(f"Wrote {stage} to {path}.")

        self._step(
            "export",
            [(draft.record(stage)["file"], format) for stage, format in files.values()],
            export,
            *files,
        )
        return self._evaluate()

    def _step(self, name: str, ingredients: object, work: Callable[[], None], *paths: Path) -> None:
        names = [name_in(self._draft, path) for path in paths]
        records = self._draft.manifest.setdefault("build", {})

        def make() -> Record:
            work()
            return {
                "written": self._draft.checksums(names),
                "inputs": fingerprints(suite_files(self._suites)),
            }

        records[name] = self._draft.step(name, records.get(name), recipe(ingredients, names), make)

    def _evaluate(self) -> Evaluation | None:
        draft, suites, stages = self._draft, self._suites, self._draft.stages()
        language = draft.record("word2vec")["settings"].get("lang", "en")
        store = Store(self._scoring.data_dir)
        if not suites and not same_language(language, "en") and "eval" not in draft.steps:
            log.warning(f"Skipping eval: no benchmarks at hand for {language}. Give --suite.")
            draft.steps["eval"] = "skipped"
        files = [draft.record(stage)["file"] for stage in (*stages, *[layout.TEXTS] * draft.has_texts)]
        if "eval" in draft.steps:  # the report still has the neighbours, and any test from the text itself

            def report() -> None:
                scored(stages, [], {}, self._scoring, draft, self.report)
                note_output(draft, self.report, "word2vec", "report", follows=True)

            self._step("report", files, report, self.report)
            return None
        at_hand = [name for name, suite in SUITES.items() if store.is_at_hand(suite)]
        if not suites and len(at_hand) < len(SUITES):
            log.info(f"Scoring on the {len(at_hand)} suites at hand. --suite all asks for all {len(SUITES)}.")
        # A grown stage went on from its own result, and not from the start that a control is made of.
        settings = with_defaults(self._scoring, controls="updates" not in draft.record("word2vec"))

        def work() -> None:
            evaluation = evaluate(stages, suites or at_hand, settings, run=draft, report=self.report)
            write_json(self._scores, evaluation.to_dict())
            note_output(draft, self.report, "word2vec", "report", follows=True)

        self._step(
            "eval", [settings, files, suites, at_hand, suite_files(suites)], work, self._scores, self.report
        )
        return Evaluation._from_dict(json.loads(as_written(self._scores).read_bytes()))

    def tidy(self) -> None:
        """Delete the run's scores and report if they are of vectors that it no longer has."""
        draft = self._draft
        if draft.manifest["stages"] != draft.before["stages"]:
            kept = [self._scores, self.report] if draft.steps["eval"] != "skipped" else [self.report]
            for path in {self._scores, draft.path / layout.REPORT} - set(kept):
                if path.is_file() and layout.is_page_or_scores(path):
                    path.unlink()


def _files_to_refresh(
    draft: Draft, earlier: dict[Path, Record], all_of_them: bool
) -> dict[Path, tuple[str | None, str | None]]:
    """The stage and format of each. No stage means the last. An -o that was edited since is the user's."""
    files: dict[Path, tuple[str | None, str | None]] = {}
    for path, note in earlier.items():
        is_own = path == draft.path / layout.VECTORS and path.is_file()
        if is_own or (all_of_them and note["format"] != "report" and is_unchanged(path, note)):
            files[path] = _still_current(draft, path, note["stage"]) if all_of_them else None, note["format"]
    return files


def _still_current(draft: Draft, path: Path, stage: str) -> str:
    if draft.record(stage)["stale"]:
        raise EmbedtoolError(
            f"{path} holds the {stage} stage, which is stale. Run `embedtool {stage}` before --update, or "
            "name a file for the last stage with -o."
        )
    return stage
