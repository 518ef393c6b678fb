"""The SynGCN stage."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from embedtool.blending.growth import carried_over
from embedtool.corpus.blocks import DROPPED
from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import having
from embedtool.corpus.numbered import rows_in
from embedtool.corpus.phrases.terms import joinable, spellings
from embedtool.corpus.spool import Records
from embedtool.errors import EmbedtoolError
from embedtool.graphs.syngcn.parses import case_rules, number_parses
from embedtool.graphs.syngcn.passages import with_passages
from embedtool.graphs.syngcn.team import ALONE, Team
from embedtool.graphs.syngcn.trainer import check_size, fit_syngcn
from embedtool.io.progress import log
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.stage import Growth, Job, Result, Stage
from embedtool.settings.fitting import choices, fitted_syngcn, size_for_lesson
from embedtool.settings.options import with_defaults
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_GROWING_RATES = {"learning_rate": 0.15, "layer_learning_rate": 4e-3}  # low, so that the space stays
_USUAL_TYPES = 2 * 46 + 1  # of edges: both directions of a treebank's labels, and the window's


def train(
    corpus: Corpus, start: Vectors | None, settings: SynGCNSettings, job: Job, team: Team = ALONE
) -> Result:
    if job.growth and start:
        return _grow(corpus, start, with_defaults(settings, **_GROWING_RATES), job.growth, job.checkpoint)
    team.announce((start, settings, len(corpus.records), corpus.sentences, corpus.name))
    for record in corpus.records if team.size > 1 else ():
        team.announce(record)
    return _fit(corpus, start, settings, team, job.checkpoint, corpus)


def follow(own: SynGCNSettings, team: Team) -> None:
    """What the other ranks do while rank 0 is in `train`, or finds that it need not be."""
    nothing: Any = None
    if plan := team.announce(nothing):
        start, settings, blocks, sentences, name = plan
        if (own.device == "cpu") != (settings.device == "cpu"):
            raise EmbedtoolError(
                "Some ranks train on a CPU and some do not. Give them all the same --device."
            )
        corpus = Corpus.of_records(Records.of(team.announce(b"") for _ in range(blocks)), sentences, [], name)
        settings = replace(settings, threads=own.threads, device=own.device)
        _fit(corpus, start, settings, team, Checkpoint(), corpus)


def _fit(
    corpus: Corpus,
    start: Vectors | None,
    asked: SynGCNSettings,
    team: Team,
    checkpoint: Checkpoint,
    whole: Corpus,
) -> Result:
    """The result takes its passages from `whole`, of which the corpus may be a part."""
    started, parses = time.perf_counter(), number_parses(corpus, start, asked)
    facts = {"read_seconds": time.perf_counter() - started, "sentences": corpus.sentences}
    tokens = parses.vocabulary.tokens
    size = size_for_lesson(tokens, tokens * whole.sentences // corpus.sentences)
    settings = fitted_syngcn(asked, size, bool(start))
    log.info(
        f"SynGCN has {corpus.sentences:,} sentences, {tokens:,} tokens and "
        f"{len(parses.label_names):,} labels{f', on {team.size} ranks' * (team.size > 1)}."
        f"{choices(asked, settings)}"
    )
    vectors, record = fit_syngcn(parses, start, settings, team, checkpoint)
    if start:
        vectors = with_passages(vectors, start, whole, parses.vocabulary.counts, settings, team)
        vectors = vectors.spelt_by(start.tokenizer, start.subwords)
    return vectors, record | facts | {"skipped_sentences": corpus.skipped, "settings": asdict(settings)}


def _grow(
    corpus: Corpus, after: Vectors, settings: SynGCNSettings, growth: Growth, checkpoint: Checkpoint
) -> Result:
    """It goes on from its own result, which already leans on a start as far as evidence asks."""
    last, before, rules = growth.last, growth.last_start or after, case_rules(after, settings)
    start = carried_over(before, after, last)
    start.tokenizer, start.subwords = after.tokenizer, after.subwords
    start.state = last.state | {"output": np.pad(last.state["output"], ((0, len(start) - len(last)), (0, 0)))}
    fresh, cased = [word for word in after.words if word not in before], replace(rules, keep_case=True)
    runs = [*((word,) for word in fresh), *(run for key in joinable(fresh) for run in spellings(key, cased))]
    lesson = having(growth.earlier, runs, rules, start.index) + growth.added
    if any(
        np.any(block.heads) and (rows != DROPPED).any()
        for block, rows in rows_in(lesson, start.words, rules, start.index)
    ):
        vectors, record = _fit(lesson, start, settings, ALONE, checkpoint, corpus)
    else:
        vectors, record = start.spelt_by(after.tokenizer, after.subwords), {"losses": []}
    tokens = edges = 0
    for block in corpus.blocks():
        tokens, edges = tokens + len(block.ids), edges + int(np.count_nonzero(np.asarray(block.heads)))
    return vectors, record | {"tokens": tokens, "edges": edges, "sentences": corpus.sentences}


def _check(settings: SynGCNSettings, dim: int) -> None:
    check_size(
        settings.dim if settings.random_start else dim,
        1 if settings.shared_weights else _USUAL_TYPES,
        settings,
    )


STAGE = Stage("syngcn", train, reads="trees", check=_check)
