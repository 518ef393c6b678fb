"""Every stage in order, each redone only if what it is made from has changed."""

import atexit
import dataclasses
import shutil
import tempfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from embedtool.corpus.core import Corpus
from embedtool.corpus.languages import language_of
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.survey import idle_on
from embedtool.corpus.reading.text import Text
from embedtool.errors import EmbedtoolError
from embedtool.eval.results import Evaluation
from embedtool.graphs.parsing.choice import CHOICE, has_parser, language_remedy, resolved
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.semgcn.graph import EmptyGraphError
from embedtool.graphs.synonyms.definitions import find_definitions
from embedtool.io.files import Paths
from embedtool.io.layout import ALL_STAGES, STAGES, TEXTS
from embedtool.io.manifest import Record
from embedtool.io.progress import log
from embedtool.pipeline.corpora import imported, parsed
from embedtool.pipeline.handover import Handover
from embedtool.pipeline.rehearsal import compiling_ahead
from embedtool.pipeline.sources import RunLike, check_device, origin
from embedtool.pipeline.texts.training import with_rules
from embedtool.pipeline.training import check_replacing, text_of, words_of
from embedtool.pipeline.updating import as_the_run_was_made, grow
from embedtool.runs.documents import documents_of
from embedtool.runs.draft import Draft, drafted
from embedtool.runs.folder import Run
from embedtool.settings.build import BuildSettings
from embedtool.settings.options import changed, given, unasked, warn_unused, with_defaults
from embedtool.settings.stages import DEFAULT_RUN
from embedtool.stages import stage_named
from embedtool.stages.encoders import is_encoder
from embedtool.stages.semgcn import graph_terms

_FEWEST_DEFINED = 10  # abbreviations, for which SemGCN is run with no other graph


@dataclasses.dataclass(frozen=True, kw_only=True)
class Build:
    run: Run
    steps: dict[str, str]  # "done", "up to date" or "skipped", by step
    vectors: Path
    report: Path
    evaluation: Evaluation | None


def build(
    corpus: Texts | Corpus,
    settings: BuildSettings | None = None,
    *,
    parses: Paths | None = None,
    run: RunLike | None = DEFAULT_RUN,
    update: bool = False,
    replace: bool = False,
    **changes: Any,
) -> Build:
    """Parse, train the stages, score, export and report. With `parses`, nothing is parsed.

    With `update`, the corpus is added to what the run has. Without a `run`, the results are in a temporary
    folder until Python exits.
    """
    if update and replace:
        raise EmbedtoolError("--update adds to the run, and --replace starts it afresh. Give only one.")
    if run is None:
        atexit.register(shutil.rmtree, run := tempfile.mkdtemp(prefix="embedtool-"), ignore_errors=True)
    settings = settings.changed(**changes) if settings else BuildSettings.from_config(**changes)
    settings = as_the_run_was_made(Run(run), settings) if update else settings
    named = None if parses is None else find_parses(parses)
    language = {name: value for name, value in given(settings.word2vec).items() if name == "lang"}
    text = text_of(
        corpus, settings.word2vec if named else changed(settings.parse, language | given(settings.parse))
    )
    with drafted(run) as draft, ExitStack() as scope:
        assert draft
        inputs = [text.files, named, *settings.parse.treebank, settings.parse.model]
        inputs += [stage_named(name).files(getattr(settings, name)) for name in ALL_STAGES]
        handover = Handover(draft, settings, inputs, update)
        if not (update or replace):
            check_replacing(draft, text)
            check_replacing(draft, text, "documents")
        settings, stages = _planned(draft, text, settings, named, update)
        terms = graph_terms(settings.semgcn, settings.word2vec.lang)
        if "syngcn" in stages and settings.syngcn.is_fused:
            scope.enter_context(compiling_ahead(settings.syngcn.threads))
        if update:
            grow(draft, corpus, text, named, settings, terms)
        else:
            _train(draft, _read(draft, corpus, text, named, settings, "syngcn" in stages), stages, terms)
        evaluation = handover.write()
    handover.tidy()
    return Build(
        run=Run(run),
        steps=draft.steps,
        vectors=handover.vectors,
        report=handover.report,
        evaluation=evaluation,
    )


def _planned(
    draft: Draft, text: Text, settings: BuildSettings, parses: list[Path] | None, update: bool
) -> tuple[BuildSettings, list[str]]:
    """The settings for this text, and the stages. A mistake should not wait for the parser to show."""
    rules = {name: value for name, value in text.rules.items() if name != "keep_case"}
    parse, word2vec = with_defaults(settings.parse, **rules), settings.word2vec
    is_parsed, stages = parses or text.is_conllu, draft.stages() if update else list(STAGES)
    can_parse = is_parsed or (has_parser(text, parse) and "syngcn" in stages)
    idle = [*idle_on(text.files, word2vec), (is_parsed, "on given parses", [*CHOICE, "shard_size", "ray"])]
    idle.append((not settings.blend.pretrained, "without --pretrained", ["whole_vocabulary"]))
    idle.append((update, "with --update", ["pairs", "word_weight"]))
    parser = resolved(parse) if can_parse and not is_parsed else parse
    warn_unused(parser, *(getattr(settings, name) for name in (*ALL_STAGES, "eval")), when=idle)
    if not update:
        is_usual = (
            word2vec.engine == "native" and word2vec.loss == "negative" and (can_parse or text.language)
        )
        ngrams = bool(is_usual) and "subwords" not in given(word2vec)
        word2vec = with_defaults(word2vec, **text.rules, ngrams=ngrams)
        left_out = _without_parser(text, settings) if not can_parse else []
        draft.steps |= dict.fromkeys(left_out, "skipped")
        stages = [
            name for name in stages if name not in left_out and (name != "blend" or settings.blend.pretrained)
        ]
    # A flag may be meant for another stage, so the stages warn of none.
    sections: dict[str, Any] = vars(settings) | {"parse": parse, "word2vec": word2vec}
    if settings.texts.pretrained and not is_encoder(settings.texts.pretrained):
        sections[TEXTS] = changed(settings.texts, {"pretrained": None})
    settings = BuildSettings(**{name: unasked(each, but=["dim"]) for name, each in sections.items()})
    for name in (*stages, TEXTS):
        check_device(getattr(getattr(settings, name), "device", "cpu"))
        stage_named(name).check(getattr(settings, name), word2vec.dim)
    return settings, stages


def _without_parser(text: Text, settings: BuildSettings) -> list[str]:
    """The steps that need English."""
    graph = settings.semgcn
    has_graph = graph.lexicon or graph.ontology or graph.lang or graph.wordnet not in (None, "none")
    defined = find_definitions(
        (each.text for each in text.passages()), language_of(text.language or "").function_words
    )
    has_graph = has_graph or (graph.own_synonyms and len(set(islice(defined, 1000))) >= _FEWEST_DEFINED)
    steps = ["parse", "syngcn", *["semgcn"] * (not has_graph), *["eval"] * (not settings.export.suite)]
    found = f"is in {text.language}" if text.language else "is in no language"
    log.warning(
        f"Skipping {', '.join(steps)}: {text} {found}, and the bundled parser is for English. "
        f"{language_remedy(text)}"
    )
    return steps


def _read(
    draft: Draft,
    given: Texts | Corpus,
    text: Text,
    parses: list[Path] | None,
    settings: BuildSettings,
    has_trees: bool,
) -> BuildSettings:
    """Give the draft its corpora. word2vec takes the parser's tokens, and then its language."""
    trees, facts = None, Record()
    if parses:
        trees = imported(parses, settings.syngcn)
    elif has_trees:
        trees, facts = parsed(draft, text, settings.parse, settings.syngcn.skip_bad_sentences)
    if trees and not (parses or text.is_tokens):
        draft.set_corpus("text", trees, is_shared=True, **facts)
    else:
        draft.set_corpus("text", words_of(given, text))
    if trees:
        draft.set_corpus("trees", trees, is_of_text=True, **facts)
    draft.manifest.get("parses", {})["overrides"] = False
    draft.set_corpus("documents", documents_of(text, draft.corpus("text")), is_of_text=True)
    language = facts["parse"]["language"] if facts else settings.word2vec.lang
    word2vec = with_defaults(settings.word2vec, lang=language)
    return dataclasses.replace(settings, word2vec=word2vec, texts=with_rules(settings.texts, vars(word2vec)))


def _train(draft: Draft, settings: BuildSettings, stages: list[str], terms: list[str]) -> None:
    done: list[str] = []
    for stage in map(stage_named, (*stages, TEXTS)):
        own = getattr(settings, stage.name)
        source = done[-1] if done and not getattr(own, "random_start", False) else None
        corpus = draft.corpus(stage.reads)
        start = draft.vectors(source) if source else None
        try:
            draft.train(
                stage, own, corpus, start, origin(source, draft), given={} if done else {"terms": terms}
            )
            done.append(stage.name)
        except EmptyGraphError as error:
            draft.steps[stage.name] = "skipped"
            log.warning(f"Skipping {stage.name}. {error}")
    draft.set_aside(set(STAGES) - set(done))
