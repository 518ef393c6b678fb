"""A trainer's state at the end of an epoch, so that the same command can resume after a stop."""

import json
import time
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from embedtool import __version__
from embedtool.arrays import Array
from embedtool.digests import digest
from embedtool.errors import EmbedtoolError
from embedtool.files import remove_partials, writing
from embedtool.progress import log
from embedtool.settings import CommonSettings

# Training goes on for a second for each of these bytes between two saves, so that saving costs about 2%.
_BYTES_A_SECOND = 4e6
_FEWEST_SECONDS = 1.0
_NOTES = "notes.json"


class State(Protocol):
    """Everything that training changes, other than its history."""

    def arrays(self) -> Mapping[str, Array]: ...

    def restore(self, arrays: Mapping[str, Array]) -> None: ...


class ArrayState:
    """Arrays that training changes in place."""

    def __init__(self, **arrays: Array) -> None:
        self._arrays = arrays

    def arrays(self) -> Mapping[str, Array]:
        return self._arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        for name, array in self._arrays.items():
            array[...] = arrays[name]


class Checkpoint:
    """It is used only by a job with the same settings and `inputs`. Without a path, nothing is kept."""

    def __init__(
        self, path: Path | None = None, settings: CommonSettings | None = None, *inputs: object
    ) -> None:
        self._path = path
        self._key = digest([__version__, settings and {**asdict(settings), "threads": None}, inputs])
        self.earlier_seconds = 0.0  # of training before the stop

    def epochs(
        self,
        epochs: range,
        state: State,
        history: dict[str, Any],
        random: np.random.Generator | None = None,
    ) -> Iterator[int]:
        """The epochs that are left. Before the first, `state`, `history` and `random` are restored."""
        if self._path is None:
            yield from epochs
            return
        if found := self._read(self._path):
            notes, arrays = found
            state.restore(arrays)
            history.update(notes["history"])
            if random:
                random.bit_generator.state = notes["random"]
            epochs, self.earlier_seconds = epochs[notes["done"] - epochs.start :], notes["seconds"]
            log.info(f"Resuming from {self._path}. To start afresh, delete it.")
            del found, arrays
        started = saved = time.perf_counter()
        for epoch in epochs:
            yield epoch
            now = time.perf_counter()
            if epoch != epochs[-1] and _is_due(now - saved, current := state.arrays()):
                notes = {
                    "key": self._key,
                    "done": epoch + 1,
                    "history": history,
                    "random": random and random.bit_generator.state,
                    "seconds": self.earlier_seconds + now - started,
                }
                _write(self._path, notes, current)
                saved = time.perf_counter()

    def discard(self) -> None:
        """For when the result is safely stored."""
        if self._path:
            self._path.unlink(missing_ok=True)
            remove_partials(self._path)

    def _read(self, path: Path) -> tuple[dict[str, Any], dict[str, Array]] | None:
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                notes = json.loads(archive[_NOTES].tobytes())
                if notes["key"] == self._key:
                    return notes, dict(archive)
            log.info(f"{path} is from other inputs or settings, so training starts afresh.")
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            log.warning(f"{path} is damaged, so training starts afresh.")
        return None


def _is_due(seconds: float, arrays: Mapping[str, Array]) -> bool:
    size = sum(array.nbytes for array in arrays.values())
    return seconds >= max(_FEWEST_SECONDS, size / _BYTES_A_SECOND)


def _write(path: Path, notes: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    content: dict[str, Any] = {**arrays, _NOTES: np.frombuffer(json.dumps(notes).encode(), np.uint8)}
    try:
        with writing(path) as file:
            np.savez(file, **content)
    except EmbedtoolError as error:
        log.warning(f"{error} Training goes on.")
