"""Comparing sets of vectors by a small model on a task."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from embedtool.errors import EmbedtoolError, quoted
from embedtool.eval.downstream.outcomes import Task, ratio, summarise
from embedtool.eval.downstream.render import add_to_report
from embedtool.io import layout
from embedtool.io.files import PathLike, Paths, find_files, name_files
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.stages import (
    RunLike,
    Sources,
    as_run,
    check_device,
    named_sources,
    source_files,
)
from embedtool.pipeline.tasks.models import input_vectors, results_folder
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.recipe import digest, remembered
from embedtool.settings.options import Idle, given, warn_unused, with_defaults
from embedtool.settings.tasks import DOWNSTREAM, DOWNSTREAM_FOLDER, RANDOM, DownstreamSettings, TaggerSettings
from embedtool.vectors import Vectors

Item = TypeVar("Item")
_FOR_SENTENCES = {"position": False, "sentences": False, "repeats": False, "adversarial": 0.0}
_TAGGED_TOKENS, _EPOCHS = 1_200_000, (4, 30)  # in all epochs on sentences, within these bounds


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
    if seeds < 1 or (task != "sts" and not train):
        raise EmbedtoolError(
            f"--seeds must be at least 1, not {seeds}." if seeds < 1 else f"{task} needs --train."
        )
    check_device(settings.device)
    sources = {**({RANDOM: RANDOM} if vectors is None else {}), **named_sources(vectors, as_run(run))}
    check_outputs([report], train, dev, test, source_files(sources))
    if report:
        check_unnamed(Path(report), layout.is_page_or_scores, "--report")
    warn_unused(settings, when=_idle(task, RANDOM in sources.values()))
    chosen = _task(task, train, dev, test, settings)
    tables = {name: input_vectors(source, run, settings) for name, source in sources.items()}
    numbers, data = list(range(settings.seed, settings.seed + seeds)), digest([task, chosen.ingredients])

    def result(name: str, seed: int) -> dict[str, Any]:
        ingredients = replace(settings, seed=seed), data, tables[name]
        return remembered(
            folder, f"{name}, seed {seed}", lambda: chosen.run(tables[name], seed), *ingredients
        )

    with results_folder(folder, ".downstream.lock", [], train, dev, test):
        runs = {name: [result(name, seed) for seed in numbers] for name in tables}
    tested = name_files(find_files(test))
    summary = {"task": task, "test": tested, "seeds": numbers, **summarise(chosen, runs, settings.seed)}
    if report:
        add_to_report(summary, Path(report), digest([task, tested]))
    return summary


def _idle(task: str, has_random: bool) -> list[Idle]:
    unused = {
        ("sts", "classify"): ["epochs", "patience", "learning_rate", "device"],
        ("qa", "coref"): ["label_column"],
        ("qa", "coref", "sts", "classify"): ["token_column"],
        ("tags", "qa", "coref", "sts"): ["text_field"],
    }
    rules: list[Idle] = [(task in tasks, f"on {task}", names) for tasks, names in unused.items()]
    return [*rules, (not has_random, "without --vectors random", ["dim"])]


def _task(task: str, train: Any, dev: Paths | None, test: Paths, settings: DownstreamSettings) -> Task:
    """Only the task that is asked for is imported, since the last two need no torch."""

    def parts(read: Callable[[Path], list[Item]]) -> tuple[list[Item], list[Item], list[Item]]:
        first, second, third = (
            [item for path in find_files(part) for item in read(path)] if part else []
            for part in (train, dev, test)
        )
        return first, second, third

    if task == "tags":
        return _tagging_task(train, dev, test, settings)
    if task == "qa":
        from embedtool.eval.downstream import reader, squad

        return reader.answering_task(*parts(lambda path: squad.read_squad(path, settings.encoding)), settings)
    if task == "coref":
        from embedtool.eval.downstream import chains, coreference

        return coreference.coreference_task(
            *parts(lambda path: chains.read_chains(path, settings.encoding)), settings
        )
    from embedtool.eval.downstream import tables, texts

    if task == "classify":
        return texts.classification_task(*parts(lambda path: tables.read_classes(path, settings)), settings)
    if train or dev:
        log.warning("sts trains nothing, so --train and --dev have no effect.")
    return texts.similarity_task(
        [each for path in find_files(test) for each in tables.read_rated(path, settings)], settings
    )


def _tagging_task(train: Paths, dev: Paths | None, test: Paths, settings: DownstreamSettings) -> Task:
    from embedtool.annotations.document import likely_unit
    from embedtool.annotations.labelled import read_labelled
    from embedtool.annotations.labels import PLAIN
    from embedtool.annotations.scoring import document_counts
    from embedtool.neural.devices import torch_scope
    from embedtool.tagger.training import check_tags, fit_tagger, read_training_data

    shared = {each.name for each in fields(TaggerSettings)}
    tagging = TaggerSettings(**{name: value for name, value in given(settings).items() if name in shared})
    data, tested = read_training_data(train, dev, tagging), read_labelled(test, tagging)
    check_tags(data[0], tested)
    tagging = with_defaults(tagging, excerpts=False, patience=settings.patience)
    if likely_unit(data[0].documents) == "sentence":
        epochs = round(_TAGGED_TOKENS / sum(len(each.offsets) for each in data[0].documents))
        tagging = with_defaults(tagging, **_FOR_SENTENCES, epochs=min(max(epochs, _EPOCHS[0]), _EPOCHS[1]))

    def run(vectors: Vectors | str, seed: int) -> dict[str, Any]:
        tagger = fit_tagger(*data, vectors, replace(tagging, seed=seed), None, Checkpoint(), by_headline=True)
        with torch_scope(seed, tagging.threads):
            units = list(map(document_counts, tested.documents, tagger._tagged(tested.documents)))
        return {**{key: value for key, value in tagger.record.items() if key != "dev"}, "units": units}

    measures = {**({} if data[0].scheme == PLAIN else {"span F1": ratio(2, 3)}), "accuracy": ratio(0, 1)}
    texts = [[(each.text, each.tags) for each in part.documents] for part in (*data, tested)]
    return Task(measures, "sequences", run, [texts, tagging])
