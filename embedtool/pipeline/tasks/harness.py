"""Runs over seeds or folds. Each is kept in a folder of results, so a second call does only what is left."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from embedtool.errors import EmbedtoolError
from embedtool.io.files import locking, write_json
from embedtool.io.guard import check_outputs, check_unnamed
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike
from embedtool.runs.recipe import recipe
from embedtool.settings.tasks import TrainingSettings

Trial = TypeVar("Trial", bound=TrainingSettings)


def seeds_from(first: int, count: int) -> list[int]:
    if count < 1:
        raise EmbedtoolError(f"--seeds must be at least 1, not {count}.")
    return list(range(first, first + count))


@contextmanager
def results_folder(
    folder: Path, lock: str, names: list[str], *inputs: object, run: RunLike | None
) -> Iterator[None]:
    """Hold the folder, which will get the files `names`."""
    if folder.is_dir():
        check_outputs([folder / name for name in names], inputs, run=run)
        for name in names:
            check_unnamed(folder / name, lambda _: (folder / lock).exists())
    with locking(folder / lock, "-o"):
        yield


def remembered(
    folder: Path, title: str, work: Callable[[], dict[str, Any]], *ingredients: object
) -> dict[str, Any]:
    """The result of `work`, which is done only if `folder` has none of this recipe."""
    path = folder / f"run-{recipe(*ingredients)}.json"
    log.info(f"{title}{': already done' * path.exists()}")
    if not path.exists():
        write_json(path, work())
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise EmbedtoolError(f"{path} is damaged. Delete it, and that run will be redone.") from error


def over_seeds(
    folder: Path,
    title: str,
    work: Callable[[Trial], dict[str, Any]],
    settings: Trial,
    seeds: list[int],
    *ingredients: object,
) -> list[dict[str, Any]]:
    """The result of `work` on the settings with each seed."""
    return [
        remembered(folder, f"{title}, seed {trial.seed}", partial(work, trial), trial, *ingredients)
        for trial in (replace(settings, seed=seed) for seed in seeds)
    ]
