"""Scoring vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from embedtool.compute.arrays import as_json
from embedtool.compute.resources import give_back_memory
from embedtool.errors import EmbedtoolError
from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.compare import Graph, compare
from embedtool.eval.results import Evaluation
from embedtool.eval.store import Store, describe_missing
from embedtool.eval.suites import BUNDLED, SUITES, suite_files
from embedtool.eval.summary import tested_pairs
from embedtool.io.files import PathLike
from embedtool.io.guard import check_outputs
from embedtool.io.layout import CONTROLS
from embedtool.io.manifest import Record
from embedtool.io.progress import log, progress
from embedtool.pipeline.sources import (
    RunLike,
    Source,
    Sources,
    as_run,
    check_device,
    load,
    load_named,
    named_sources,
    source_files,
    stage_in,
)
from embedtool.pipeline.verdict import verdict
from embedtool.runs.folder import Run
from embedtool.settings.options import Idle, comma_separated, warn_unused
from embedtool.settings.stages import EvalSettings

_MAPPED_TERMS = 300


def evaluate(
    vectors: Sources | None = None,
    suites: PathLike | Iterable[PathLike] | None = None,
    settings: EvalSettings | None = None,
    *,
    run: RunLike | None = None,
    report: PathLike | None = None,
    report_words: Sequence[str] = (),
) -> Evaluation:
    """Score sets of vectors, by default the run's stages, on suites, groups of suites or files.

    The default suites need no download: ws353, simlex and google. `report` names an HTML file to write.
    """
    settings = settings or EvalSettings()
    check_device(settings.device)
    names = _suite_names(suites, settings.task)
    check_outputs([report], source_files(vectors), suite_files(names), run=run)
    benchmarks, missing = Store(settings.data_dir).load_all(
        names, settings.task, settings.encoding, settings.score_column
    )
    if not benchmarks:
        raise EmbedtoolError(describe_missing(missing) or "No suite was given. See `embedtool eval --list`.")
    if missing:
        log.warning(describe_missing(missing))
    has_questions = any(each.task == "analogy" and not each.prototypes for each in benchmarks)
    has_own_pairs = any(each.task == "similarity" and each.name not in SUITES for each in benchmarks)
    rules: list[Idle] = [
        (not has_questions, "without a suite of analogies", ["analogy_vocab", "analogy_method", "device"]),
        (not has_own_pairs, "without a similarity file of your own", ["score_column"]),
    ]
    warn_unused(settings, when=rules)
    return scored(vectors, benchmarks, missing, settings, as_run(run), report, report_words)


def scored(
    vectors: Sources | None,
    benchmarks: Sequence[Benchmark],
    missing: dict[str, str],
    settings: EvalSettings,
    folder: Run | None,
    report: PathLike | None,
    report_words: Sequence[str] = (),
) -> Evaluation:
    """On the benchmarks, if there are any, and on the abbreviations that SemGCN held out."""
    sources = named_sources(vectors, folder)
    records = {
        name: folder.record(stage) for name, each in sources.items() if folder and (stage := stage_in(each))
    }
    sets = load_named(
        _with_controls(sources, records, folder, settings) if settings.controls else sources, folder, settings
    )
    lookups = {name: Lookup(found, settings.keep_case) for name, found in sets.items()}
    graphs = {
        name: Graph(lookups[name], found.state["edges"])
        for name, found in sets.items()
        if "edges" in found.state
    }
    tested = tested_pairs(list(sets))
    evaluation = Evaluation(results=[], comparisons=[], missing=missing, own=_own(lookups, settings))
    with progress("Scoring", len(benchmarks), "suites") as advance:
        for benchmark in benchmarks:
            scores, comparisons = compare(benchmark, lookups, graphs, settings, tested)
            evaluation.results.extend(scores)
            evaluation.comparisons.extend(comparisons)
            advance(1)
    if report is not None:
        names, shown = list(sets), [name for name in sets if CONTROLS.get(name) not in sets]
        first, lookups = sets[names[0]], {name: lookups[name] for name in shown}  # a control is only scored
        del sets, graphs
        give_back_memory()
        from embedtool.eval.report.page import write_report
        from embedtool.graphs.lexicons.typical import typical_terms

        terms = typical_terms(first, _MAPPED_TERMS)
        advice = verdict(evaluation, folder if folder and list(records) == folder.stages() else None)
        write_report(
            Path(report), evaluation, advice, benchmarks, names, lookups, records, report_words, terms
        )
        log.info(f"Wrote the report to {report}.")
    return evaluation


def _own(lookups: dict[str, Lookup], settings: EvalSettings) -> Evaluation | None:
    """With several graphs, only the pairs that all of them left out."""
    held = [each.vectors.state for each in lookups.values() if "edges" in each.vectors.state]
    lists = [{*map(tuple, json.loads(state.get("abbreviations", as_json([])).tobytes()))} for state in held]
    if not (pairs := sorted(lists[0].intersection(*lists)) if lists else []):
        return None
    benchmark = Benchmark("abbreviations", "neighbours", pairs)
    scores, comparisons = compare(
        benchmark, lookups, {}, replace(settings, oov="skip"), tested_pairs(list(lookups))
    )
    return Evaluation(results=scores, comparisons=comparisons, missing={})


def _with_controls(
    sets: Mapping[str, Source], records: dict[str, Record], run: Run | None, settings: EvalSettings
) -> dict[str, Source]:
    """Each control goes before its stage. A run that has only word2vec gets SynGCN's all the same."""
    controls, found = {stage: name for name, stage in CONTROLS.items()}, dict[str, Source]()
    for name, vectors in sets.items():
        if name in controls and records.get(name, {}).get("stale") is False:
            try:
                found[controls[name]] = load(controls[name], run, settings)
            except EmbedtoolError as error:
                log.warning(str(error))
            give_back_memory()
        found[name] = vectors
    if run and list(sets) == run.stages() == ["word2vec"]:
        found[controls["syngcn"]] = load(controls["syngcn"], run, settings)
    elif not controls.keys() & sets.keys():
        log.warning("--controls has no effect without the stage syngcn or semgcn.")
    return found


def _suite_names(suites: PathLike | Iterable[PathLike] | None, task: str | None) -> list[str]:
    if suites is None:
        return [task] if task else list(BUNDLED)
    if isinstance(suites, str):
        return comma_separated(suites)
    return [str(suite) for suite in (suites if isinstance(suites, Iterable) else [suites])]
