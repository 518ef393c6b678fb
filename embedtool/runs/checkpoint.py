"""A trainer's state between epochs or their parts, so that the same command can resume after a stop."""

import json
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.io.files import remove_partials, writing
from embedtool.io.progress import check_loss, duration, log, progress
from embedtool.runs.recipe import recipe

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
    """It is used only by a job with the same recipe. Without a path, nothing is kept."""

    def __init__(self, path: Path | None = None, *ingredients: object) -> None:
        self._path, self._key = path, path and recipe(*ingredients)
        self.earlier_seconds = 0.0  # of training before the stop
        self._first_part = 0  # of the current epoch, that is still to do
        self.share: Callable[[Any], Any] = lambda found: found  # hands it to ranks that have no path

    def epochs(
        self,
        epochs: range,
        state: State,
        history: dict[str, Any],
        random: np.random.Generator | None = None,
    ) -> Iterator[int]:
        """The epochs that are left. Before the first, `state`, `history` and `random` are restored."""
        self._state, self._history, self._random = state, history, random
        if found := self.share(self._path and self._read(self._path)):
            notes, arrays = found
            state.restore(arrays)
            history.update(notes["history"])
            if random:
                random.bit_generator.state = notes["random"]
            epochs, self.earlier_seconds = epochs[notes["done"] - epochs.start :], notes["seconds"]
            self._first_part = notes.get("part", 0)
            log.info(f"Resuming from {self._path}. To start afresh, delete it.")
            del found, arrays
        self._started = self._saved = time.perf_counter()
        for self._epoch in epochs:
            yield self._epoch
            self._first_part = 0
            if self._epoch != epochs[-1]:
                self._save_if_due(self._epoch + 1, 0)
        del self._state  # so that its memory can be freed

    def shown(self, stage: str, epochs: Iterator[int], end: int, words: int) -> Iterator[int]:
        """The `epochs` that are left before `end`, of so many `words` each, with one bar and one line."""
        first, started, self._stage = next(epochs), time.perf_counter(), stage
        with progress(stage, (end - first) * words, "words") as self.advance:
            yield first
            yield from epochs
        seconds, losses = duration(time.perf_counter() - started), self._history.get("losses")
        fall = f", and the loss went from {losses[0]:.3f} to {losses[-1]:.3f}" if losses else ""
        log.info(f"{stage}: {end - first} epoch{'s' * (end - first > 1)} took {seconds}{fall}.")

    def train_epoch(
        self, parts: int, train: Callable[[int], Iterable[tuple[float, int, int]]]
    ) -> tuple[float, int]:
        """Train what is left of the shown epoch's parts, and return its mean loss and its predictions.

        `train` gives the summed loss, the predictions and the tokens of each job of a part.
        """
        sums = self._history.setdefault("unfinished", [0.0, 0])
        for part in range(self._first_part, parts):
            for loss, predictions, words in train(part):
                check_loss(loss, self._stage)
                sums[:] = sums[0] + loss, sums[1] + predictions
                self.advance(words)
            if part + 1 < parts:
                self._save_if_due(self._epoch, part + 1)
        loss, predictions = self._history.pop("unfinished")
        return loss / max(predictions, 1), predictions

    def _save_if_due(self, epoch: int, part: int) -> None:
        now = time.perf_counter()
        if self._path and _is_due(now - self._saved, arrays := self._state.arrays()):
            notes = {
                "key": self._key,
                "done": epoch,
                "part": part,
                "history": self._history,
                "random": self._random and self._random.bit_generator.state,
                "seconds": self.earlier_seconds + now - self._started,
            }
            _write(self._path, notes, arrays)
            self._saved = time.perf_counter()

    def discard(self) -> None:
        """For when the result is safely stored."""
        if self._path:
            self._path.unlink(missing_ok=True)
            remove_partials(self._path.parent)

    def _fits(self, arrays: Mapping[str, Array]) -> bool:
        """The kernels pad their rows to the width of the CPU's vectors, and a GPU has another engine."""
        return all(
            name in arrays and arrays[name].shape == own.shape for name, own in self._state.arrays().items()
        )

    def _read(self, path: Path) -> tuple[dict[str, Any], dict[str, Array]] | None:
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                notes = json.loads(archive[_NOTES].tobytes())
                if notes["key"] == self._key and self._fits(arrays := dict(archive)):
                    return notes, arrays
            log.info(
                f"{path} is from other inputs or settings, or another embedtool or CPU, "
                "so training starts afresh."
            )
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            log.warning(f"{path} is damaged, so training starts afresh.")
        return None


def is_checkpoint(path: Path) -> bool:
    """Whether it begins as that of a model in torch does."""
    with path.open("rb") as file:
        return b"tensor.0.npy" in file.read(50)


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
