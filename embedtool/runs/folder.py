"""The run folder: a manifest, and one safetensors file a stage.

A stage's file gets a new name each time, and replacing the manifest is what makes it current.
So a reader sees the old stage or the new one, whenever a writer stops.

`Run` is public, and only reads. The functions below it are how the rest of embedtool uses a run.
"""

import json
import platform
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import IO, Any

import numpy as np
import safetensors
import safetensors.numpy

from embedtool.compute.arrays import Array
from embedtool.corpus.tokenizer import PARTS
from embedtool.errors import EmbedtoolError, check_format
from embedtool.io.files import PathLike, locking, remove_partials, write_json, writing
from embedtool.io.layout import MANIFEST, RUN_LOCK, STAGES
from embedtool.io.progress import log
from embedtool.settings.stages import DEFAULT_RUN
from embedtool.vectors import Vectors
from embedtool.vectors.archive import MAPPED_FROM, mapped
from embedtool.vectors.notes import Notes
from embedtool.vectors.rows import Entries
from embedtool.version import __version__

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Trained:
    """What a trainer gives: vectors, figures for the manifest, and arrays that later stages use."""

    vectors: Vectors
    record: dict[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, Array] = field(default_factory=dict)


class Run:
    """A folder of stages. It is created by the first stage that is written to it."""

    def __init__(self, path: PathLike = DEFAULT_RUN) -> None:
        self.path = Path(path)
        self._is_locked = False

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def stages(self, *, include_stale: bool = False) -> list[str]:
        """The names of the stored stages, in order. A stage is stale once an earlier one was redone."""
        records = _manifest(self)["stages"]
        return [name for name in STAGES if name in records and (include_stale or not records[name]["stale"])]

    def record(self, stage: str) -> dict[str, Any]:
        """A stage's entry in the manifest: settings, inputs, versions, losses and timings."""
        record: dict[str, Any] | None = _manifest(self)["stages"].get(stage)
        if record is None:
            remedy = (
                f"Run `embedtool {stage}` first" if stage in STAGES else f"Choose from {', '.join(STAGES)}"
            )
            raise EmbedtoolError(f"{self.path} has no {stage} stage. {remedy}, or name another --run.")
        return record

    def vectors(self, stage: str) -> Vectors:
        return load_stage(self, stage).vectors


def load_stage(run: Run, stage: str, may_be_stale: bool = False) -> Trained:
    record = run.record(stage)
    if record["stale"] and not may_be_stale:
        log.warning(f"The {stage} stage is stale: an earlier stage was redone after it.")
    path = run.path / Path(record["file"]).name
    try:
        arrays = _read_arrays(path)
        words = json.loads(arrays.pop("words").tobytes())
        matrix, counts = arrays.pop("vectors"), arrays.pop("counts", None)
        # Format 1 stored no tokeniser, and had but one.
        notes = Notes.taken_from(arrays, matrix.shape[-1], None if "format_version" in record else PARTS)
        return Trained(Vectors._of(Entries(words, matrix, counts, notes)), record, arrays)
    except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise EmbedtoolError(f"{path} is missing or damaged. Run `embedtool {stage}` again.") from error


def _manifest(run: Run) -> dict[str, Any]:
    path = run.path / MANIFEST
    if not path.exists():
        return {"format_version": FORMAT_VERSION, "stages": {}}
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        check_format(run.path, manifest["format_version"], FORMAT_VERSION)
        if not all({"file", "stale"} <= record.keys() for record in manifest["stages"].values()):
            raise KeyError("stages")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise EmbedtoolError(
            f"{path} is damaged, or is not embedtool's. Restore it, or name another --run."
        ) from error
    return manifest


@contextmanager
def locked(run: Run) -> Iterator[None]:
    """Keep other writers out. Calls may nest."""
    if run._is_locked:
        yield
        return
    _manifest(run)
    with locking(run.path / RUN_LOCK, "--run"):
        run._is_locked = True
        try:
            yield
        finally:
            run._is_locked = False


def read_note(run: Run, key: str) -> dict[str, Any]:
    """A top-level entry of the manifest other than the stages. It is empty until it is written."""
    return dict(_manifest(run).get(key, {}))


def write_note(run: Run, key: str, value: dict[str, Any]) -> None:
    with locked(run):
        write_json(run.path / MANIFEST, {**_manifest(run), key: value})


def save_stage(run: Run, stage: str, trained: Trained, is_quiet: bool = False) -> None:
    with locked(run):
        name = f"{stage}-{secrets.token_hex(6)}.safetensors"
        with writing(run.path / name) as file:
            _write_arrays(file, _stored_arrays(trained))
        manifest = _manifest(run)
        records = manifest["stages"]
        if stage in records and not is_quiet:
            log.info(f"Replacing the {stage} stage of {run.path}.")
        _outdate(records, STAGES[STAGES.index(stage) + 1 :])
        format = {"format_version": FORMAT_VERSION}
        records[stage] = {**trained.record, "file": name, "stale": False, **format, **provenance()}
        write_json(run.path / MANIFEST, manifest | format)
        _remove_others(run, stage, name)


def _outdate(records: dict[str, Any], stages: Iterable[str]) -> None:
    for stage in stages:
        if stage in records and not records[stage]["stale"]:
            records[stage]["stale"] = True
            log.info(f"The {stage} stage is now stale. Run `embedtool {stage}` again to refresh it.")


def _remove_others(run: Run, stage: str, kept: str) -> None:
    for old in run.path.glob(f"{stage}-{'[0-9a-f]' * 12}.safetensors"):
        if old.name != kept:
            old.unlink()
    remove_partials(run.path / f"{stage}-")


def set_aside(run: Run, stage: str) -> None:
    """Mark a stage as stale."""
    with locked(run):
        manifest = _manifest(run)
        _outdate(manifest["stages"], [stage])
        write_json(run.path / MANIFEST, manifest)


def adopt(run: Run, other: Run, **of_word2vec: Any) -> None:
    """Make the stages of `other` those of `run`, all at once, and delete that folder."""
    with locked(run):
        manifest, records = _manifest(run), _manifest(other)["stages"]
        records["word2vec"] |= of_word2vec
        for record in records.values():
            (other.path / record["file"]).rename(run.path / record["file"])
        changes = {"stages": manifest["stages"] | records, "format_version": FORMAT_VERSION}
        write_json(run.path / MANIFEST, manifest | changes)
        for stage, record in records.items():
            _remove_others(run, stage, record["file"])
        shutil.rmtree(other.path)


def _stored_arrays(trained: Trained) -> dict[str, Array]:
    vectors = trained.vectors
    words = np.frombuffer(json.dumps(vectors.words).encode(), np.uint8)
    arrays = {"words": words, "vectors": vectors.matrix, "counts": vectors.counts, **trained.arrays}
    arrays |= vectors._notes.arrays()
    return {name: np.ascontiguousarray(array) for name, array in arrays.items() if array is not None}


def _read_arrays(path: Path) -> dict[str, Array]:
    """A large file is mapped, which safetensors' own reader does not do for NumPy. That still checks it."""
    if path.stat().st_size < MAPPED_FROM:
        return safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, "numpy"), path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        return {
            name: mapped(
                path, f"<{kind[0].lower()}{int(kind[1:]) // 8}", tuple(each["shape"]), file.tell() + start
            )
            for name, each in header.items()
            for kind, start in [(each["dtype"], each["data_offsets"][0])]
        }


def _write_arrays(file: IO[bytes], arrays: dict[str, Array]) -> None:
    """As safetensors, whose own writer would first make two copies of them all in memory."""
    header, end = {}, 0
    for name, array in sorted(arrays.items(), key=lambda item: -item[1].itemsize):  # keeps them aligned
        kind = f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": [end, end := end + array.nbytes]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.writelines([len(text).to_bytes(8, "little"), text, *(arrays[name].data for name in header)])


def provenance() -> dict[str, Any]:
    versions = {name: metadata.version(name) for name in ("numpy", "numba", "torch", "gensim")}
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"embedtool": __version__, "python": platform.python_version(), **versions},
    }
