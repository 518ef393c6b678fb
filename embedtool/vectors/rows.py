"""The checks that the rows of every vector file pass, whatever its format."""

from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_DIM, check_memory
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.progress import log
from embedtool.vectors.core import Vectors


class Rows:
    """Collects keys and values. A place is a line of a text file or an entry of a binary one."""

    def __init__(self, path: Path, unit: str, dim: int, declared: int | None) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise EmbedtoolError(f"{path}: vectors need 1 to {MAX_DIM:,} values each, not {dim:,}.")
        if declared is not None:
            check_memory(4 * declared * dim, f"{path}: the header's {declared:,} vectors of {dim} values")
        self.path, self.unit, self.dim, self.declared = path, unit, dim, declared
        self.found = 0
        self._places: dict[str, int] = {}
        self._values = bytearray()  # grows in place, so the matrix is never held twice
        self._repeats: list[tuple[str, int]] = []

    def error(self, place: int, problem: str) -> EmbedtoolError:
        return EmbedtoolError(f"{self.path}, {self.unit} {place}: {problem}")

    def add(self, places: list[int], keys: list[str], values: Array) -> None:
        finite = np.isfinite(values).all(axis=1)
        if not finite.all():
            row = int(finite.argmin())
            problem = f"the vector of {quoted(keys[row])} holds NaN or infinity. Remove or correct it."
            raise self.error(places[row], problem)
        new = [self._places.setdefault(key, place) == place for key, place in zip(keys, places, strict=True)]
        self._repeats += [(keys[row], places[row]) for row in np.flatnonzero(np.logical_not(new))]
        self._values += values[new].astype(np.float32, copy=False).tobytes()
        self.found += len(keys)

    def finish(self) -> Vectors:
        if self.declared not in (None, self.found):
            raise EmbedtoolError(
                f"{self.path}: the header says {self.declared} vectors, but the file has {self.found}. "
                "If it was cut short, get it again; to read it as it is, give --ignore-header-count."
            )
        if not self.found:
            raise EmbedtoolError(f"{self.path} holds no vectors. Check the path.")
        if self._repeats:
            key, place = self._repeats[0]
            log.warning(
                f"{self.path}: {quoted(key)} is at {self.unit} {self._places[key]} and again at {self.unit} "
                f"{place}. The first vector of a key is kept ({len(self._repeats)} dropped in all)."
            )
        return Vectors(self._places, np.frombuffer(self._values, np.float32).reshape(-1, self.dim))
