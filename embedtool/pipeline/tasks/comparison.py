"""Comparing taggers: by their settings, or as a downstream task."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from embedtool.annotations.document import likely_unit
from embedtool.annotations.labelled import Labelled, read_labelled
from embedtool.annotations.labels import PLAIN
from embedtool.annotations.scoring import all_scores, document_counts
from embedtool.eval.downstream.outcomes import Task, ratio
from embedtool.io.files import PathLike, Paths, write_json, writing
from embedtool.io.progress import log
from embedtool.neural.contextual import ContextualEncoder, encoder_revision
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.pipeline.sources import RunLike, Sources, as_run, named_sources, source_files
from embedtool.pipeline.tasks.harness import over_seeds, results_folder, seeds_from
from embedtool.pipeline.tasks.models import idle_with, input_vectors
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.recipe import digest
from embedtool.settings.options import given, warn_unused, with_defaults
from embedtool.settings.tasks import NO_VECTORS, RANDOM, DownstreamSettings, TaggerSettings
from embedtool.tagger.render import plot_comparison
from embedtool.tagger.training import check_tags, fit_tagger, read_training_data
from embedtool.tagger.trials import headline, plan, summarise
from embedtool.vectors import Vectors

_FOR_SENTENCES = {"position": False, "sentences": False, "repeats": False, "adversarial": 0.0}
_TAGGED_TOKENS, _EPOCHS = 1_200_000, (4, 30)  # in all epochs on sentences, within these bounds


def _read(train: Paths, dev: Paths | None, test: Paths | None, settings: TaggerSettings) -> list[Labelled]:
    data = list(read_training_data(train, dev, settings))
    if test:
        data.append(read_labelled(test, settings))
        check_tags(data[0], data[-1])
    return data


def _content(data: list[Labelled]) -> object:
    return [[(each.text, each.tags) for each in part.documents] for part in data]


def compare_taggers(
    train: Paths,
    settings: TaggerSettings | None = None,
    *,
    output: PathLike,
    dev: Paths | None = None,
    test: Paths | None = None,
    vectors: Sources | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    seeds: int = 3,
    search: int = 0,
    run: RunLike | None = None,
) -> dict[str, Any]:
    """Train every combination of `vectors` and the values in `vary`, and select one on dev.

    `search` is a number of random draws of hidden size, dropout and batch size. The folder `output` gets
    summary.json, which is also returned, and plot.png. A second call trains only what is missing.
    """
    settings, folder = settings or TaggerSettings(), Path(output)
    numbers = seeds_from(settings.seed, seeds)
    sources = named_sources(vectors, as_run(run))
    candidates = plan(list(sources), settings, vary or {}, search)
    data = _read(train, dev, test, settings)
    tables = {
        name: input_vectors(source, run, settings, (RANDOM, NO_VECTORS)) for name, source in sources.items()
    }
    warn_unused(*(trial for each in candidates for trial in each.trials), when=idle_with(tables.values()))
    texts, device = digest(_content(data)), torch_device(settings.device)
    encoder = cache(lambda name: name and ContextualEncoder(name, device, remember=True))

    def revision(trial: TaggerSettings) -> str | None:
        return trial.contextual and encoder_revision(trial.contextual, "--contextual")

    def work(source: str, trial: TaggerSettings) -> dict[str, Any]:
        tagger = fit_tagger(data[0], data[1], tables[source], trial, encoder(trial.contextual), Checkpoint())
        scores = {"dev": tagger.record["dev"]}
        if test:
            with torch_scope(trial.seed, trial.threads):
                scores["test"] = all_scores(data[2].documents, tagger._tagged(data[2].documents))
        headlines = {part: headline(found, data[0].scheme != PLAIN) for part, found in scores.items()}
        return {**tagger.record, **headlines, "settings": asdict(trial), "vectors": source}

    inputs = train, dev, test, source_files(sources)
    with results_folder(folder, ".compare.lock", ["summary.json", "plot.png"], inputs, run=run):
        results = {
            name: [
                over_seeds(
                    folder,
                    name,
                    partial(work, source),
                    trial,
                    numbers,
                    texts,
                    tables[source],
                    revision(trial),
                )
                for trial in trials
            ]
            for name, source, trials in candidates
        }
        summary = {"seeds": numbers, **summarise(results)}
        write_json(folder / "summary.json", summary)
        with writing(folder / "plot.png") as file:
            plot_comparison(summary, file)
    log.info(f"Wrote summary.json and plot.png in {folder}.")
    return summary


def tagging_task(train: Paths, dev: Paths | None, test: Paths, settings: DownstreamSettings) -> Task:
    shared = {each.name for each in fields(TaggerSettings)}
    tagging = TaggerSettings(**{name: value for name, value in given(settings).items() if name in shared})
    trained, held, tested = data = _read(train, dev, test, tagging)
    tagging = with_defaults(tagging, excerpts=False, patience=settings.patience)
    if likely_unit(trained.documents) == "sentence":
        epochs = round(_TAGGED_TOKENS / sum(len(each.offsets) for each in trained.documents))
        tagging = with_defaults(tagging, **_FOR_SENTENCES, epochs=min(max(epochs, _EPOCHS[0]), _EPOCHS[1]))

    def run(vectors: Vectors | str, trial: DownstreamSettings) -> dict[str, Any]:
        own = replace(tagging, seed=trial.seed)
        tagger = fit_tagger(trained, held, vectors, own, None, Checkpoint(), by_headline=True)
        with torch_scope(own.seed, own.threads):
            units = list(map(document_counts, tested.documents, tagger._tagged(tested.documents)))
        return {**{key: value for key, value in tagger.record.items() if key != "dev"}, "units": units}

    measures = {**({} if trained.scheme == PLAIN else {"span F1": ratio(2, 3)}), "accuracy": ratio(0, 1)}
    return Task(measures, "sequences", run, [_content(data), tagging])
