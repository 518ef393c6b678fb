"""The steps that training a tagger and training a ranker have in common."""

import os
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from embedtool.io.files import PathLike, fingerprints
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike, Source, as_run, load
from embedtool.runs.checkpoint import Checkpoint, is_checkpoint
from embedtool.settings.options import Idle
from embedtool.settings.tasks import NO_VECTORS, RANDOM, TrainingSettings
from embedtool.vectors import Vectors

if TYPE_CHECKING:
    from embedtool.pairs.model import PairRanker
    from embedtool.tagger.model import Tagger

Model = TypeVar("Model", "Tagger", "PairRanker")


def input_vectors(
    source: Source, run: RunLike | None, settings: TrainingSettings, names: Container[str] = (RANDOM,)
) -> Vectors | str:
    """The vectors, or else one of `names`, which stand for none."""
    return source if isinstance(source, str) and source in names else load(source, as_run(run), settings)


def idle_with(tables: Iterable[Vectors | str]) -> list[Idle]:
    """The settings that these results of `input_vectors` leave without effect."""
    kinds = {table if isinstance(table, str) else "given" for table in tables}
    return [
        (RANDOM not in kinds, "without --vectors random", ["dim"]),
        (kinds == {NO_VECTORS}, "with --vectors none", ["tune", "word_dropout"]),
    ]


def _checkpoint_of(output: PathLike | None) -> Path | None:
    return None if output is None else Path(f"{os.fspath(output)}.checkpoint")


def check_model_output(output: PathLike | None, *inputs: object, run: RunLike | None = None) -> None:
    check_outputs([output, checkpoint := _checkpoint_of(output)], inputs, run=run)
    if checkpoint:
        check_unnamed(checkpoint, is_checkpoint)


def train_model(
    fit: Callable[[Checkpoint], Model],
    settings: TrainingSettings,
    files: list[Path],
    source: Source,
    output: PathLike | None,
    *ingredients: object,
) -> Model:
    """Train, with a checkpoint beside `output`, and save. `ingredients` are the inputs other than `files`."""
    inputs = fingerprints(files)
    checkpoint = Checkpoint(
        _checkpoint_of(output), settings, [each["sha256"] for each in inputs], ingredients
    )
    model = fit(checkpoint)
    model.record |= {"vectors": str(source), "inputs": inputs}
    if output is not None:
        model.save(output)
        checkpoint.discard()
        log.info(f"Wrote the model of epoch {model.record['best_epoch']} to {output}.")
    return model
