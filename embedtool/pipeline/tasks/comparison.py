"""Comparing taggers."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from embedtool.annotations.labelled import Labelled, read_labelled
from embedtool.annotations.labels import PLAIN
from embedtool.annotations.scoring import all_scores
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, Paths, write_json, writing
from embedtool.io.progress import log
from embedtool.neural.contextual import ContextualEncoder
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.pipeline.stages import RunLike, Sources, as_run, named_sources, source_files
from embedtool.pipeline.tasks.models import idle_with, input_vectors, results_folder
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.recipe import digest, remembered
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import NO_VECTORS, RANDOM, TaggerSettings
from embedtool.tagger.render import plot_comparison
from embedtool.tagger.training import check_tags, fit_tagger, read_training_data
from embedtool.tagger.trials import Candidate, headline, plan, summarise
from embedtool.vectors import Vectors


def _run(
    data: list[Labelled], vectors: Vectors | str, settings: TaggerSettings, encoder: ContextualEncoder | None
) -> dict[str, Any]:
    train, dev, *tests = data
    tagger = fit_tagger(train, dev, vectors, settings, encoder, Checkpoint())
    scores = {"dev": tagger.record["dev"]}
    with torch_scope(settings.seed, settings.threads):
        for test in tests:
            scores["test"] = all_scores(test.documents, tagger._tagged(test.documents))
    headlines = {part: headline(found, train.scheme != PLAIN) for part, found in scores.items()}
    return {**tagger.record, **headlines, "settings": asdict(settings)}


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
    if seeds < 1 or search < 0:
        raise EmbedtoolError(f"--seeds must be at least 1 and --search at least 0, not {seeds} and {search}.")
    settings, folder = settings or TaggerSettings(), Path(output)
    sources = named_sources(vectors, as_run(run))
    candidates = plan(list(sources), settings, vary or {}, search)
    data = list(read_training_data(train, dev, settings))
    if test:
        data.append(read_labelled(test, settings))
        check_tags(data[0], data[-1])
    tables = {
        name: input_vectors(source, run, settings, (RANDOM, NO_VECTORS)) for name, source in sources.items()
    }
    warn_unused(*(trial for each in candidates for trial in each.trials), when=idle_with(tables.values()))
    numbers = list(range(settings.seed, settings.seed + seeds))
    texts = digest([[(each.text, each.tags) for each in part.documents] for part in data])
    device = torch_device(settings.device)
    encoder = functools.cache(lambda name: name and ContextualEncoder(name, device, remember=True))

    def result(row: Candidate, trial: TaggerSettings) -> dict[str, Any]:
        def work() -> dict[str, Any]:
            return _run(data, tables[row.vectors], trial, encoder(trial.contextual)) | {
                "vectors": row.vectors
            }

        return remembered(folder, f"{row.name}, seed {trial.seed}", work, trial, texts, tables[row.vectors])

    with results_folder(
        folder, ".compare.lock", ["summary.json", "plot.png"], train, dev, test, source_files(sources)
    ):
        results = {
            row.name: [[result(row, replace(trial, seed=seed)) for seed in numbers] for trial in row.trials]
            for row in candidates
        }
        summary = {"seeds": numbers, **summarise(results)}
        write_json(folder / "summary.json", summary)
        with writing(folder / "plot.png") as file:
            plot_comparison(summary, file)
    log.info(f"Wrote summary.json and plot.png in {folder}.")
    return summary
