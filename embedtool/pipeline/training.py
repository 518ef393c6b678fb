"""The public functions that each train one stage."""

import dataclasses
import os
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from embedtool.compute.workers import thread_count
from embedtool.corpus.core import Corpus
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.survey import idle_on
from embedtool.corpus.reading.text import Text
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.folder import find_parses, read_record
from embedtool.graphs.syngcn.distributed.launch import launched_ranks
from embedtool.graphs.syngcn.team import ALONE, Team
from embedtool.io.files import Paths, condensed
from embedtool.pipeline.sources import (
    RunLike,
    Source,
    as_run,
    check_device,
    current_stages,
    load,
    origin,
    stage_in,
)
from embedtool.runs.corpora import sources_of
from embedtool.runs.documents import are_of_text, written_text
from embedtool.runs.draft import Draft, drafted
from embedtool.runs.folder import Run
from embedtool.runs.outputs import is_kept_outside
from embedtool.runs.stage import Job, Stage
from embedtool.settings.options import Idle, changed, unasked, warn_unused, with_defaults
from embedtool.settings.stages import (
    BlendSettings,
    ParseSettings,
    SemGCNSettings,
    SynGCNSettings,
    TextSettings,
    Word2VecSettings,
)
from embedtool.stages import stage_named
from embedtool.vectors import Vectors


def trained(
    draft: Draft | None,
    stage: Stage,
    settings: Any,
    corpus: Corpus | None,
    source: Source | None,
    start: Vectors | None,
    **given: object,
) -> Vectors:
    if not draft:
        return stage.result(corpus, start, settings, Job(), **given)[0]
    draft.train(stage, settings, corpus, start, origin(source, draft), given=given)
    return draft.vectors(stage.name)


def text_of(corpus: Texts | Corpus, settings: TextSettings) -> Text:
    return corpus.text if isinstance(corpus, Corpus) and corpus.text else Text(corpus, settings)


def words_of(corpus: Texts | Corpus, text: Text) -> Corpus:
    return corpus if isinstance(corpus, Corpus) and corpus.text is text else Corpus(text)


def check_replacing(draft: Draft, text: Text, role: str = "text") -> None:
    """Refuse to train afresh on text that leaves out some of the run's, unless its result is safe."""
    if are_of_text(draft) if role == "documents" else "word2vec" not in draft.stages():
        return
    parsed_from = [each for path in text.paths for each in (read_record(path) or {}).get("inputs", ())]
    given = [*text.sources, *condensed(text.sources), *parsed_from]
    named = {each[key] for each in given for key in ("path", "sha256")} | set(
        map(os.path.realpath, text.paths)
    )
    lost = [
        each["path"] or "text from memory"
        for each in sources_of(draft.path, draft.manifest, role)
        if not each.get("derived")
        and not (named - {None}) & {each["sha256"], each["path"], *map(str, Path(each["path"] or "").parents)}
    ]
    is_grown = "updates" in draft.manifest["stages"].get("word2vec", {})
    if lost and (is_grown or role != "text" or not is_kept_outside(draft)):
        raise EmbedtoolError(
            f"{draft.path} {'has grown, and holds' if is_grown else 'was made from'} {lost[0]}, which would "
            f"be lost. Name another --run, add {text} to it with `build --update`, or give --replace to "
            "start afresh."
        )


def train_word2vec(
    corpus: Texts | Corpus,
    settings: Word2VecSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
    replace: bool = False,
    **changes: Any,
) -> Vectors:
    """Train on files or folders, or on any iterable of texts or of token lists. `run` stores the result."""
    settings = changed(settings or Word2VecSettings(), changes)
    text = text_of(corpus, settings)
    warn_unused(
        settings,
        when=[*idle_on(text.files, settings), (init is None, "without --init", ["ignore_header_count"])],
    )
    with drafted(run) as draft:
        if draft and not (replace or stage_in(init)):
            check_replacing(draft, text)
        start = None if init is None else load(init, draft, settings)
        if start and (made := start.tokenizer) and not isinstance(corpus, Corpus):
            text.settings = with_defaults(settings, lang=made.lang, compounds=made.compounds)
        words = words_of(corpus, text)
        if draft:
            draft.set_corpus("text", words)
        return trained(
            draft, stage_named("word2vec"), with_defaults(settings, **text.rules), words, init, start
        )


def train_syngcn(
    parses: Paths | None = None,
    settings: SynGCNSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
    parsing: ParseSettings | None = None,
    distributed: bool = False,
    **changes: Any,
) -> Vectors:
    """Refine `init` over CoNLL-U. It may be "random", and defaults to the run's word2vec.

    Without `parses`, the run's are used, and if it has none its corpus is parsed as `parsing` says.
    With `distributed`, every rank that torchrun started makes this call and gets the result. Rank 0's
    settings hold for all, except for `threads` and `device`.
    """
    from embedtool.stages.syngcn import follow

    settings, result = changed(settings or SynGCNSettings(), changes), list[Vectors]()
    with _joined(distributed, settings.device) as team:
        check_device(settings.device)
        if team.size > 1 and not settings.threads:
            neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
            settings = changed(settings, {"threads": max(thread_count(None) // neighbours, 1)})
        if team.leads:
            result.append(_lead(parses, settings, init, run, parsing or ParseSettings(), team))
        else:
            follow(settings, team)
        return team.announce(result)[0]


def _joined(distributed: bool, device: str) -> AbstractContextManager[Team]:
    if not distributed or launched_ranks() == 1:
        return nullcontext(ALONE)
    from embedtool.graphs.syngcn.distributed.ranks import join_ranks

    return join_ranks(device)


def _lead(
    parses: Paths | None,
    settings: SynGCNSettings,
    init: Source | None,
    run: RunLike | None,
    parsing: ParseSettings,
    team: Team,
) -> Vectors:
    from embedtool.pipeline.corpora import PARSER_SETTINGS, imported, run_trees

    stage, files = stage_named("syngcn"), None if parses is None else find_parses(parses)
    source = _start_of_syngcn(init, as_run(run), settings)
    parsing = unasked(parsing, but=[*PARSER_SETTINGS, "encoding"])
    with drafted(run) as draft:
        start = None if source is None else load(source, draft, settings)
        dim = start.dim if start else settings.dim
        rules: list[Idle] = [
            (dim != settings.dim, f"on a start of {dim} dimensions. It is for --init random", ["dim"]),
            (start and settings.random_start, "with --init", ["random_start"]),
            (not start, "on a random start", ["topical", "passage_weight"]),
            (team.size == 1, "outside torchrun", ["sync_every"]),
        ]
        warn_unused(settings, when=rules)
        if files:
            warn_unused(parsing, when=[(True, "with --parses PATH", PARSER_SETTINGS)])
            trees, facts = imported(files, settings), dict[str, Any]()
        elif draft:
            trees, facts = run_trees(draft, parsing, settings)
        else:
            raise EmbedtoolError("SynGCN needs parses. Give files of CoNLL-U, or `run`.")
        if draft:
            draft.set_corpus("trees", trees, **facts)
        stage = dataclasses.replace(stage, train=partial(stage.train, team=team))
        vectors = trained(draft, stage, settings, trees, source, start)
        if draft and draft.steps["syngcn"] != "done":
            team.announce(None)
        return vectors


def _start_of_syngcn(init: Source | None, run: Run | None, settings: SynGCNSettings) -> Source | None:
    if init is not None or settings.random_start:
        return None if isinstance(init, str) and init == "random" else init
    if not run or "word2vec" not in run.stages():
        where = f"{run.path} has no word2vec stage" if run else "SynGCN has no vectors"
        raise EmbedtoolError(
            f"{where} to start from. Run `embedtool word2vec` first, or give --init FILE or --init random."
        )
    return "word2vec"


def blend(
    source: Source,
    vectors: Source | None = None,
    settings: BlendSettings | None = None,
    *,
    run: RunLike | None = None,
    **changes: Any,
) -> Vectors:
    """Join `vectors`, by default the run's latest earlier stage, with a pretrained `source`.

    That is a set of vectors, or the name or folder of a Hugging Face encoder.
    """
    from embedtool.stages.encoders import is_encoder

    settings, encodes = changed(settings or BlendSettings(), changes), is_encoder(source)
    check_device(settings.device)
    warn_unused(
        settings,
        when=[(encodes, "with an encoder", ["whole_vocabulary"]), (not encodes, "with a file", ["device"])],
    )
    if isinstance(source, Vectors):
        return _refined("blend", vectors, changed(settings, {"pretrained": None}), run, other=source)
    return _refined("blend", vectors, changed(settings, {"pretrained": source}), run)


def train_semgcn(
    vectors: Source | None = None,
    settings: SemGCNSettings | None = None,
    *,
    run: RunLike | None = None,
    **changes: Any,
) -> Vectors:
    """Refine `vectors`, by default the run's latest earlier stage, over WordNet, ontologies and lexicons."""
    warn_unused(settings := changed(settings or SemGCNSettings(), changes))
    return _refined("semgcn", vectors, settings, run)


def _refined(
    name: str, source: Source | None, settings: Any, run: RunLike | None, **given: object
) -> Vectors:
    """Only a start that is a stage has a corpus."""
    stage = stage_named(name)
    source = current_stages(as_run(run), before=name)[-1] if source is None else source
    with drafted(run) as draft:
        start = load(source, draft, settings)
        corpus = None
        if draft and stage_in(source):
            corpus = written_text(draft) if stage.reads == "documents" else draft.corpus(stage.reads)
            if corpus and stage.reads == "documents" and are_of_text(draft):
                draft.migrate()
                draft.set_corpus("documents", corpus, is_of_text=True)
        return trained(draft, stage, settings, corpus, source, start, **given)
