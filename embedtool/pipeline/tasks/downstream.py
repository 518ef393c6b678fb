"""Comparing sets of vectors by a small model on a task."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from embedtool.errors import EmbedtoolError, quoted
from embedtool.eval.downstream.outcomes import Task, summarise
from embedtool.eval.downstream.render import add_to_report
from embedtool.io import layout
from embedtool.io.files import PathLike, Paths, as_paths, find_files, name_files
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.sources import (
    RunLike,
    Source,
    Sources,
    as_run,
    check_device,
    for_texts,
    named_sources,
    source_files,
)
from embedtool.pipeline.tasks.harness import over_seeds, results_folder, seeds_from
from embedtool.pipeline.tasks.models import idle_with, input_vectors
from embedtool.runs.folder import Run
from embedtool.runs.recipe import digest
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import DOWNSTREAM, DOWNSTREAM_FOLDER, RANDOM, DownstreamSettings

Item = TypeVar("Item")
_OF_TEXTS, _UNTRAINED = ("sts", "classify", "search"), ("sts", "search")
_UNUSED = {
    _OF_TEXTS: ["epochs", "patience", "learning_rate", "device"],
    ("qa", "coref", "search"): ["label_column"],
    ("qa", "coref", *_OF_TEXTS): ["token_column"],
    ("tags", "qa", "coref", *_UNTRAINED): ["text_field"],
}


def downstream(
    task: str,
    settings: DownstreamSettings | None = None,
    *,
    test: Paths,
    train: Paths | None = None,
    dev: Paths | None = None,
    vectors: Sources | None = None,
    seeds: int = 3,
    output: PathLike = DOWNSTREAM_FOLDER,
    report: PathLike | None = None,
    run: RunLike | None = None,
) -> dict[str, Any]:
    """Train a model on each set of frozen vectors with each seed, and compare their scores on `test`.

    Each finished run is kept in the folder `output`, so a second call trains only what is missing.
    """
    settings, folder = settings or DownstreamSettings(), Path(output)
    if task not in DOWNSTREAM:
        raise EmbedtoolError(f"There is no task {quoted(task)}. Choose from {', '.join(DOWNSTREAM)}.")
    if task not in _UNTRAINED and not train:
        raise EmbedtoolError(f"{task} needs --train.")
    numbers = seeds_from(settings.seed, seeds)[: 1 if task == "search" else None]
    check_device(settings.device)
    sources = _sources(task, vectors, as_run(run))
    check_outputs([report], train, dev, test, source_files(sources), run=run)
    if report:
        check_unnamed(Path(report), layout.is_page_or_scores, "--report")
    chosen = _task(task, train, dev, test, settings)
    tables = {name: input_vectors(source, run, settings) for name, source in sources.items()}
    idle = [(task in tasks, f"on {task}", names) for tasks, names in _UNUSED.items()]
    warn_unused(settings, when=[*idle, *idle_with(tables.values())])
    data = digest([task, chosen.ingredients])
    with results_folder(folder, ".downstream.lock", [], run=run):
        runs = {
            name + kind: over_seeds(
                folder, name + kind, partial(work, table), settings, numbers, data, table, kind
            )
            for name, table in tables.items()
            for kind, work in {"": chosen.run, **chosen.variants}.items()
        }
    plain = {
        name: baseline(list(tables.values())[-1], settings) for name, baseline in chosen.baselines.items()
    }
    tested = name_files(as_paths(test) if task == "search" else find_files(test))
    summary = {
        "task": task,
        "test": tested,
        "seeds": numbers,
        **summarise(chosen, runs, plain, settings.seed),
    }
    if report:
        add_to_report(summary, Path(report), digest([task, tested]))
    return summary


def _sources(task: str, vectors: Sources | None, run: Run | None) -> Mapping[str, Source]:
    """By default random vectors and the word stages, and for a task on texts the text vectors too."""
    if vectors is not None:
        named = named_sources(vectors, run)
        return {name: for_texts(each, run) for name, each in named.items()} if task in _OF_TEXTS else named
    if not (task in _OF_TEXTS and run and run.has_texts):
        return {RANDOM: RANDOM, **named_sources(None, run)}
    return {name: name for name in ([] if task == "search" else [RANDOM, *run.stages()]) + [layout.TEXTS]}


def _task(task: str, train: Any, dev: Paths | None, test: Paths, settings: DownstreamSettings) -> Task:
    """Only the task that is asked for is imported, since those on texts need no torch."""

    def parts(read: Callable[[Path], list[Item]]) -> tuple[list[Item], list[Item], list[Item]]:
        return items(read, train), items(read, dev), items(read, test)

    def items(read: Callable[[Path], list[Item]], paths: Paths | None) -> list[Item]:
        return [item for path in find_files(paths) for item in read(path)] if paths else []

    if task == "tags":
        from embedtool.pipeline.tasks.comparison import tagging_task

        return tagging_task(train, dev, test, settings)
    if task == "qa":
        from embedtool.eval.downstream import reader, squad

        return reader.answering_task(*parts(lambda path: squad.read_squad(path, settings.encoding)))
    if task == "coref":
        from embedtool.eval.downstream import chains, coreference

        return coreference.coreference_task(*parts(lambda path: chains.read_chains(path, settings.encoding)))
    from embedtool.eval.downstream import tables, texts

    if task == "classify":
        return texts.classification_task(*parts(lambda path: tables.read_classes(path, settings)))
    if train or dev:
        log.warning(f"{task} trains nothing, so --train and --dev have no effect.")
    if task == "search":
        from embedtool.eval.downstream.search import read_collection, search_task

        if len(folders := as_paths(test)) != 1:
            raise EmbedtoolError("search takes one folder as --test. Run it once for each.")
        return search_task(read_collection(folders[0], settings.encoding))
    return texts.similarity_task(items(lambda path: tables.read_rated(path, settings), test))
