"""Every stage in order, each redone only if what it is made from has changed."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from embedtool.corpus.phrases.terms import joinable
from embedtool.corpus.sources import is_conllu
from embedtool.corpus.survey import idle_on
from embedtool.eval.results import Evaluation
from embedtool.eval.store import Store
from embedtool.eval.suites import SUITES, suite_files
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.graphs.parsing.choice import CHOICE, is_english, resolved
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.semgcn.graph import EmptyGraphError
from embedtool.io import layout
from embedtool.io.files import Paths, write_json
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.blending import blend, check_source, pretrained_files
from embedtool.pipeline.evaluation import evaluate
from embedtool.pipeline.parsing import parse, parser_files
from embedtool.pipeline.semgcn import frozen_terms, graph_files, train_semgcn
from embedtool.pipeline.stages import RunLike, check_device
from embedtool.pipeline.steps import Steps
from embedtool.pipeline.syngcn import train_syngcn
from embedtool.pipeline.updating import Update, as_the_run_was_made
from embedtool.pipeline.word2vec import listed_terms, word2vec_stage
from embedtool.runs.folder import Run, locked, read_note, set_aside
from embedtool.runs.inputs import find_corpus
from embedtool.settings.build import BuildSettings
from embedtool.settings.options import given, unasked, warn_unused, with_defaults
from embedtool.settings.stages import DEFAULT_RUN
from embedtool.vectors.writer import vector_outputs, without_spaces, write_vectors


@dataclass(frozen=True, kw_only=True)
class Build:
    run: Run
    steps: dict[str, str]  # "done", "up to date" or "skipped", by step
    vectors: Path
    report: Path | None
    evaluation: Evaluation | None


def build(
    corpus: Paths,
    settings: BuildSettings | None = None,
    *,
    parses: Paths | None = None,
    run: RunLike = DEFAULT_RUN,
    update: bool = False,
) -> Build:
    """Parse, train the stages, score, export and report. With `parses`, nothing is parsed.

    With `update`, the corpus is added to what the run has.
    """
    settings, run = settings or BuildSettings(), run if isinstance(run, Run) else Run(run)
    settings = as_the_run_was_made(run, settings) if update else settings
    builder = _Builder(run, settings)
    files = find_corpus(corpus)
    named = None if parses is None else find_parses(parses)
    is_parsed = named or all(is_conllu(path, settings.parse) for path in files)
    rules = [
        *idle_on(files, settings.word2vec),
        (is_parsed, "on given parses", [*CHOICE, "shard_size", "ray"]),
    ]
    parser = settings.parse if is_parsed else resolved(settings.parse)
    rules.append((not settings.blend.pretrained, "without --pretrained", ["whole_vocabulary"]))
    warn_unused(
        parser, settings.word2vec, settings.syngcn, settings.blend, settings.semgcn, settings.eval, when=rules
    )
    with locked(builder.run):
        builder.check([files, named])
        if update:
            builder.steps.states = Update(run, builder.settings, builder.terms).grow(files, named)
        else:
            if named is None:
                files = named = builder.parse(files)
            builder.train(files, named)
            builder.refine(builder.blend())
        builder.export()
        evaluation = builder.evaluate()
    report = builder.report if evaluation else None
    return Build(
        run=builder.run,
        steps=builder.steps.states,
        vectors=builder.vectors,
        report=report,
        evaluation=evaluation,
    )


class _Builder:
    def __init__(self, run: Run, settings: BuildSettings) -> None:
        # A flag may be meant for another stage, so `build` does the warning. SynGCN judges its own --dim.
        stages = {name: unasked(section, but=["dim"]) for name, section in vars(settings).items()}
        self.run, self.settings, self.language = run, BuildSettings(**stages), settings.parse.lang
        self.vectors = Path(settings.export.output or run.path / layout.VECTORS)
        self.report = Path(settings.export.report or run.path / layout.REPORT)
        self.scores = run.path / layout.SCORES
        self.steps = Steps(run)
        self.terms: list[str] = []  # to join as phrases

    def check(self, inputs: object) -> None:
        """A mistake in a late step's input should not wait for an hour of parsing to show."""
        settings, semgcn = self.settings, self.settings.semgcn
        for stage in (settings.syngcn, settings.blend, semgcn, settings.eval):
            check_device(stage.device)
        if settings.blend.pretrained:
            check_source(settings.blend.pretrained)
        own = [*parser_files(settings.parse), *graph_files(semgcn), *suite_files(settings.export.suite)]
        own += pretrained_files(settings.blend.pretrained)
        outputs = [*vector_outputs(self.vectors, settings.export.format), self.report, self.scores]
        check_outputs(outputs, inputs, own, settings.word2vec.terms, run=self.run.path)
        check_unnamed(self.scores, layout.is_page_or_scores, "--run")
        if not settings.export.report:
            check_unnamed(self.report, layout.is_page_or_scores, "--report")
        if not settings.export.output:
            check_unnamed(self.vectors, lambda _: read_note(self.run, "build"))
        frozen_terms(semgcn)
        self.terms = listed_terms(replace(settings.word2vec, lang=self.language))
        for path in semgcn.ontology:
            self.terms += joinable(read_ontology(Path(path), semgcn.lang or self.language).table.lemmas)
        for relation, path in semgcn.lexicon_files:
            pairs = read_lexicon(Path(path), semgcn.encoding, relation).pairs
            self.terms += joinable(dict.fromkeys(term for pair in pairs for term in pair))
        names = [*settings.export.suite, *semgcn.hold_out]
        Store(settings.eval.data_dir).load_all(
            map(str, suite_files(names)),
            settings.eval.task,
            settings.eval.encoding,
            settings.eval.score_column,
        )

    def parse(self, files: list[Path]) -> list[Path]:
        if all(is_conllu(path, self.settings.parse) for path in files):
            self.steps.skip("parse", "the corpus is CoNLL-U already")
            return files
        before = read_note(self.run, "parses")
        folder = parse(files, self.settings.parse, run=self.run)
        after = read_note(self.run, "parses")
        self.steps.states["parse"] = (
            "up to date" if before.get("parse_seconds") == after["parse_seconds"] else "done"
        )
        self.language = after["language"]
        return find_parses(folder)

    def train(self, corpus: list[Path], parses: list[Path]) -> None:
        word2vec, syngcn, run = self.settings.word2vec, self.settings.syngcn, self.run
        if self.steps.states.get("parse") in (
            "done",
            "up to date",
        ):  # our own shards, whatever the text's encoding
            word2vec, syngcn = replace(word2vec, encoding="utf-8"), replace(syngcn, encoding="utf-8")
        if "word2vec" in run.stages() and run.record("word2vec").get("updates"):
            log.warning(f"Without --update, {run.path} is made afresh, and loses the text that was added.")
        is_usual = word2vec.engine == "native" and word2vec.loss == "negative"
        ngrams = is_usual and "subwords" not in given(word2vec)
        word2vec = with_defaults(replace(word2vec, lang=self.language), ngrams=ngrams)
        self.steps.do(
            "word2vec",
            [word2vec, self.terms, *corpus],
            lambda: word2vec_stage(corpus, word2vec, self.terms, None, run),
        )
        self.steps.do(
            "syngcn",
            [syngcn, self.steps.version("word2vec"), *parses],
            lambda: train_syngcn(parses, syngcn, run=run),
        )

    def blend(self) -> str:
        """The stage that SemGCN starts from."""
        settings, run = self.settings.blend, self.run
        if not (source := settings.pretrained):
            if "blend" in run.stages():
                set_aside(run, "blend")
            return "syngcn"
        self.steps.do(
            "blend",
            [settings, self.steps.version("syngcn"), *pretrained_files(source)],
            lambda: blend(source, "syngcn", settings, run=run),
        )
        return "blend"

    def refine(self, start: str) -> None:
        settings = self.settings.semgcn
        try:
            self.steps.do(
                "semgcn",
                [settings, self.steps.version(start), *graph_files(settings)],
                lambda: train_semgcn(start, settings, run=self.run),
            )
        except EmptyGraphError as error:
            self.steps.states["semgcn"] = "skipped"
            log.warning(f"Skipping semgcn. {error}")

    def export(self) -> None:
        stage, format = self._stages[-1], self.settings.export.format

        def work() -> None:
            found = self.run.vectors(stage)
            entries = without_spaces(found._entries, self.vectors, format)
            write_vectors(entries, self.vectors, format, skip_unwritable=False)
            log.info(f"Wrote {stage} to {self.vectors}.")

        self.steps.do("export", [self.steps.version(stage), format], work, [self.vectors])

    def evaluate(self) -> Evaluation | None:
        # A grown stage went on from its own result, and not from the start that a control is made of.
        is_grown = bool(self.run.record("word2vec").get("updates"))
        settings, scores = with_defaults(self.settings.eval, controls=not is_grown), self.scores
        store, suites = Store(settings.data_dir), list(self.settings.export.suite)
        at_hand = [name for name, suite in SUITES.items() if store.is_at_hand(suite)]
        if not suites and not self._is_english:
            self.steps.skip(
                "eval", f"there are no benchmarks at hand for {self.language}. Give your own with --suite"
            )
            return None
        if not suites and len(at_hand) < len(SUITES):
            log.info(f"Scoring on the {len(at_hand)} suites at hand. --suite all asks for all {len(SUITES)}.")

        def work() -> None:
            evaluation = evaluate(self._stages, suites or at_hand, settings, run=self.run, report=self.report)
            write_json(scores, evaluation.to_dict())

        ingredients = [
            settings,
            *map(self.steps.version, self._stages),
            suites,
            at_hand,
            *suite_files(suites),
        ]
        self.steps.do("eval", ingredients, work, [scores, self.report])
        return Evaluation._from_dict(json.loads(scores.read_bytes()))

    @property
    def _is_english(self) -> bool:
        return is_english(self.language)

    @property
    def _stages(self) -> list[str]:
        return [stage for stage in self.run.stages() if self.steps.states[stage] != "skipped"]
