"""The SynGCN stage."""

import os
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from embedtool.compute.workers import thread_count
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.syngcn.distributed.launch import launched_ranks
from embedtool.graphs.syngcn.parses import Parses, encode_parses, own_files, with_phrases
from embedtool.graphs.syngcn.team import Team
from embedtool.graphs.syngcn.trainer import fit_syngcn, help_fit_syngcn
from embedtool.io.files import Paths, condensed, fingerprint, name_files
from embedtool.io.progress import log
from embedtool.pipeline import stages
from embedtool.pipeline.parsing import PARSER_SETTINGS, run_parses
from embedtool.pipeline.stages import RunLike, Source, as_run, load
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.folder import Run, Trained
from embedtool.settings.fitting import choices, fitted_syngcn
from embedtool.settings.options import Idle, unasked, warn_unused
from embedtool.settings.stages import ParseSettings, SynGCNSettings
from embedtool.vectors import Vectors


class _Plan(NamedTuple):
    """What rank 0 decides for all."""

    files: list[Path]
    sizes: list[int]
    start: Trained | None
    settings: SynGCNSettings
    is_stored: bool


def train_syngcn(
    parses: Paths | None = None,
    settings: SynGCNSettings | None = None,
    *,
    init: Source | Trained | None = None,
    run: RunLike | None = None,
    parsing: ParseSettings | None = None,
    distributed: bool = False,
) -> Vectors:
    """Refine `init` over CoNLL-U. It may be "random", and defaults to the run's word2vec.

    Without `parses`, the run's are used, and if it has none its corpus is parsed as `parsing` says.
    With `distributed`, every rank that torchrun started makes this call and gets the result. Rank 0's
    settings hold for all, except for `threads` and `device`.
    """
    settings = settings or SynGCNSettings()
    with _joined(distributed, settings.device) as team:
        stages.check_device(settings.device)
        if team.size > 1 and not settings.threads:
            neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
            settings = replace(settings, threads=max(thread_count(None) // neighbours, 1))
        if team.leads:
            return team.announce(_lead(parses, settings, init, as_run(run), parsing, team))
        _follow(settings, as_run(run), team)
        return team.announce(cast(Vectors, None))


def _joined(distributed: bool, device: str) -> AbstractContextManager[Team]:
    if not distributed or launched_ranks() == 1:
        return nullcontext(Team())
    from embedtool.graphs.syngcn.distributed.ranks import join_ranks

    return join_ranks(device)


def _lead(
    parses: Paths | None,
    settings: SynGCNSettings,
    init: Source | Trained | None,
    run: Run | None,
    parsing: ParseSettings | None,
    team: Team,
) -> Vectors:
    files = None if parses is None else find_parses(parses)
    source = _start_source(init, run, settings)
    with stages.scratch_folder(run) as scratch:
        start = None if source is None else load(source, run, settings)
        _warn_unused(settings, start, team)
        parsing = unasked(parsing or ParseSettings(), but=[*PARSER_SETTINGS, "encoding"])
        if files:
            warn_unused(parsing, when=[(True, "with --parses PATH", PARSER_SETTINGS)])
        files = files or run_parses(run, parsing)
        plan = team.announce(
            _Plan(files, [path.stat().st_size for path in files], start, settings, bool(run))
        )
        started = time.perf_counter()
        encoded, inputs = _read(plan, scratch, team)
        facts = {
            "read_seconds": time.perf_counter() - started,
            "inputs": inputs,
            "start": stages.origin(source, run),
        }
        asked, settings = settings, fitted_syngcn(settings, encoded.vocabulary.tokens, bool(start))
        on_ranks = f", on {team.size} ranks" * (team.size > 1)
        log.info(
            f"Read {name_files(files)} as CoNLL-U{on_ranks}: {encoded.sentences:,} sentences, "
            f"{encoded.vocabulary.tokens:,} tokens, {len(encoded.label_names):,} labels."
            f"{choices(asked, settings)}"
        )

        def train(checkpoint: Checkpoint) -> Trained:
            trained = fit_syngcn(encoded, start, settings, team, checkpoint)
            return stages.refined_from(start, trained)

        return stages.train_stage(run, "syngcn", train, settings, start and vars(start), **facts)


def _warn_unused(settings: SynGCNSettings, start: Trained | None, team: Team) -> None:
    dim = start.vectors.dim if start else settings.dim
    rules: list[Idle] = [
        (dim != settings.dim, f"on a start of {dim} dimensions. It is for --init random", ["dim"]),
        (start and settings.random_start, "with --init", ["random_start"]),
        (not start, "on a random start", ["topical"]),
        (team.size == 1, "outside torchrun", ["sync_every"]),
    ]
    warn_unused(settings, when=rules)


def _follow(own: SynGCNSettings, run: Run | None, team: Team) -> None:
    plan = team.announce(cast(_Plan, None))
    settings = replace(plan.settings, threads=own.threads, device=own.device)
    if (own.device == "cpu") != (plan.settings.device == "cpu"):
        raise EmbedtoolError("Some ranks train on a CPU and some do not. Give them all the same --device.")
    for path, size in zip(plan.files, plan.sizes, strict=True):
        if not path.is_file() or path.stat().st_size != size:
            raise EmbedtoolError(
                f"On rank {team.rank}, {path} is missing or differs from rank 0's. Every machine needs the "
                "parses at the same path: copy them, or use a shared file system."
            )
    encoded, _ = _read(plan, run.path if run and run.path.is_dir() else None, team)
    settings = fitted_syngcn(settings, encoded.vocabulary.tokens, bool(plan.start))
    help_fit_syngcn(encoded, plan.start, settings, team)


def _read(plan: _Plan, scratch: Path | None, team: Team) -> tuple[Parses, list[dict[str, Any]]]:
    """The parses, and their files' fingerprints if the result is to be stored."""
    start = plan.start.vectors if plan.start else None
    encoded = encode_parses(plan.files, start.index if start else {}, plan.settings, scratch, team)
    if start:
        encoded = with_phrases(encoded, start._notes.tokenizer or Tokenizer(), team)
    own = own_files(plan.files, team)
    files = plan.files * team.leads if own is None else own
    found = [fingerprint(path) for path in files] if plan.is_stored else []
    return encoded, condensed([each for some in team.in_turn([found]) for each in some])


def _start_source(
    init: Source | Trained | None, run: Run | None, settings: SynGCNSettings
) -> Source | Trained | None:
    if init is not None or settings.random_start:
        return None if isinstance(init, str) and init == "random" else init
    if not run or "word2vec" not in run.stages():
        where = f"{run.path} has no word2vec stage" if run else "SynGCN has no vectors"
        raise EmbedtoolError(
            f"{where} to start from. Run `embedtool word2vec` first, or give --init FILE or --init random."
        )
    return "word2vec"
