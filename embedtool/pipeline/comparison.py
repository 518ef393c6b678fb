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
from embedtool.io.files import PathLike, Paths, locking, write_json, writing
from embedtool.io.progress import log
from embedtool.neural.contextual import ContextualEncoder
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.pipeline.models import idle_with, input_vectors
from embedtool.pipeline.stages import RunLike, Sources, as_run, named_sources
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.recipe import digest, remembered
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import NO_VECTORS, RANDOM, TaggerSettings
from embedtool.tagger.render import plot_comparison
from embedtool.tagger.training import check_tags, fit_tagger, read_training_data
from embedtool.tagger.trials import headline, plan, summarise
from embedtool.vectors import Vectors


class _Runs:
    def __init__(
        self, folder: Path, data: list[Labelled], vectors: Mapping[str, Vectors | str], device: str
    ) -> None:
        self.folder, self.data, self.vectors = folder, data, vectors
        self._encoder = functools.cache(
            lambda name: ContextualEncoder(name, torch_device(device), remember=True)
        )
        texts = digest([[(d.text, d.tags) for d in part.documents] for part in data])
        self._inputs = {name: [texts, digest(table)] for name, table in vectors.items()}

    def result(self, name: str, source: str, settings: TaggerSettings) -> dict[str, Any]:
        work = functools.partial(self._train, source, settings)
        return remembered(self.folder, f"{name}, seed {settings.seed}", work, settings, self._inputs[source])

    def _train(self, source: str, settings: TaggerSettings) -> dict[str, Any]:
        train, dev, *tests = self.data
        encoder = self._encoder(settings.contextual) if settings.contextual else None
        tagger = fit_tagger(train, dev, self.vectors[source], settings, encoder, Checkpoint())
        scores = {"dev": tagger.record["dev"]}
        with torch_scope(settings.seed, settings.threads):
            for test in tests:
                scores["test"] = all_scores(test.documents, tagger._tagged(test.documents))
        headlines = {part: headline(found, train.scheme != PLAIN) for part, found in scores.items()}
        return {**tagger.record, **headlines, "vectors": source, "settings": asdict(settings)}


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
    with locking(folder / ".compare.lock", "-o"):
        runs = _Runs(folder, data, tables, settings.device)
        results = {
            each.name: [
                [runs.result(each.name, each.vectors, replace(trial, seed=seed)) for seed in numbers]
                for trial in each.trials
            ]
            for each in candidates
        }
        summary = {"seeds": numbers, **summarise(results)}
        write_json(folder / "summary.json", summary)
        with writing(folder / "plot.png") as file:
            plot_comparison(summary, file)
    log.info(f"Wrote summary.json and plot.png in {folder}.")
    return summary
