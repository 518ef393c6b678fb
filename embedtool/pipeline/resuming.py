"""Results that are stored under a digest of all that decides them, so that a long job can resume."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from embedtool import __version__
from embedtool.errors import EmbedtoolError
from embedtool.files import write_json
from embedtool.neural.settings import TrainingSettings
from embedtool.progress import log
from embedtool.vectors import Vectors


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def vectors_digest(vectors: object) -> object:
    if isinstance(vectors, Vectors):
        return digest([vectors.words, hashlib.sha256(vectors.matrix.data).hexdigest()])
    return vectors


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
