"""Short names for content, by which a job knows its own earlier work."""

import hashlib
import json

import numpy as np

from embedtool.vectors import Vectors


def digest(value: object) -> str:
    """Of anything that JSON holds, and of arrays and vectors within it."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_content).encode()).hexdigest()[:20]


def _content(value: object) -> object:
    if isinstance(value, Vectors):
        return digest([value.words, value.matrix])
    if isinstance(value, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    raise TypeError(type(value))
