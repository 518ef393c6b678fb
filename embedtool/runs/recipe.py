"""The one rule for whether a stored result is still current: its recipe is the same.

Stages, checkpoints, folders of parses and the runs of `compare` and `crossval` all go by it.
"""

import hashlib
import json
import platform
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from embedtool.io.files import fingerprint
from embedtool.settings.options import Settings, deciding
from embedtool.vectors import Vectors
from embedtool.version import __version__


def recipe(*ingredients: object, version: str | None = __version__) -> str:
    """A short name for what that `version` of embedtool makes from `ingredients`."""
    return digest([version, ingredients])


def digest(value: object) -> str:
    """Of anything that JSON holds. Files, arrays and vectors count by content, and settings by effect."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_content).encode()).hexdigest()[:20]


def _content(value: object) -> object:
    if isinstance(value, Settings):
        return deciding(value)
    if isinstance(value, Path):
        return value.is_file() and fingerprint(value)["sha256"]
    if isinstance(value, Vectors):
        return digest([value.words, value.matrix, value.spelling_arrays()])
    if isinstance(value, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    raise TypeError(type(value))


def provenance() -> dict[str, Any]:
    versions = {name: metadata.version(name) for name in ("numpy", "numba", "torch", "gensim")}
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"embedtool": __version__, "python": platform.python_version(), **versions},
    }
