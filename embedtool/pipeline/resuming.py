"""Results that are stored under a digest of all that decides them, so that a long job can resume."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.io.files import write_json
from embedtool.io.progress import log
from embedtool.runs.recipe import digest
from embedtool.settings.tasks import TrainingSettings
from embedtool.version import __version__


def remembered(
    folder: Path, title: str, inputs: object, settings: TrainingSettings, work: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    deciding = asdict(replace(settings, threads=None, device="cpu"))
    path = folder / f"run-{digest([__version__, inputs, deciding])}.json"
    log.info(f"{title}{': already done' * path.exists()}")
    if not path.exists():
        write_json(path, work())
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise EmbedtoolError(f"{path} is damaged. Delete it, and that run will be redone.") from error
