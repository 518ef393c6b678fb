"""Comparing sets of vectors by a small model on a task."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from embedtool.errors import EmbedtoolError, quoted
from embedtool.eval.downstream.outcomes import Task, summarise
from embedtool.eval.downstream.render import add_to_report
from embedtool.io import layout
from embedtool.io.files import PathLike, Paths, find_files, name_files
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike, Sources, as_run, check_device, named_sources, source_files
from embedtool.pipeline.tasks.harness import over_seeds, results_folder, seeds_from
from embedtool.pipeline.tasks.models import idle_with, input_vectors
from embedtool.runs.recipe import digest
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import DOWNSTREAM, DOWNSTREAM_FOLDER, RANDOM, DownstreamSettings

Item = TypeVar("Item")
_UNUSED = {
    ("sts", "classify"): ["epochs", "patience", "learning_rate", "device"],
    ("qa", "coref"): ["label_column"],
    ("qa", "coref", "sts", "classify"): ["token_column"],
    ("tags", "qa", "coref", "sts"): ["text_field"],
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
    if task != "sts" and not train:
        raise EmbedtoolError(f"{task} needs --train.")
    numbers = seeds_from(settings.seed, seeds)
    check_device(settings.device)
    sources = {**({RANDOM: RANDOM} if vectors is None else {}), **named_sources(vectors, as_run(run))}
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
            name: over_seeds(folder, name, partial(chosen.run, table), settings, numbers, data, table)
            for name, table in tables.items()
        }
    tested = name_files(find_files(test))
    summary = {"task": task, "test": tested, "seeds": numbers, **summarise(chosen, runs, settings.seed)}
    if report:
        add_to_report(summary, Path(report), digest([task, tested]))
    return summary


def _task(task: str, train: Any, dev: Paths | None, test: Paths, settings: DownstreamSettings) -> Task:
    """Only the task that is asked for is imported, since the last two need no torch."""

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
        log.warning("sts trains nothing, so --train and --dev have no effect.")
    return texts.similarity_task(items(lambda path: tables.read_rated(path, settings), test))
