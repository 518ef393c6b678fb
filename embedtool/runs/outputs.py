"""The files that were written from a run, so that an update can refresh them and a build replace the run."""

import os
from contextlib import suppress
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.files import as_written, fingerprint, write_json
from embedtool.io.layout import OUTPUTS
from embedtool.io.manifest import Record, read_list
from embedtool.runs.folder import Run


def name_in(run: Run, path: Path) -> str:
    """A file in the run has a relative name, which holds when the run is moved."""
    path, folder = path.resolve(), run.path.resolve()
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def note_output(
    run: Run, path: Path, stage: str, format: str | None, follows: bool, is_built: bool = False
) -> None:
    """One that `follows` its stage is written again when that grows. A read-only run takes no note."""
    note = {"stage": stage, "file": run.record(stage)["file"], "format": format}
    if follows:
        note |= {"sha256": fingerprint(as_written(path))["sha256"], "is_built": is_built, **_origin(run)}
    with suppress(EmbedtoolError):
        notes = read_list(as_written(run.path / OUTPUTS))
        if follows or notes.get(name_in(run, path), {}).get("file") != note["file"]:
            write_json(run.path / OUTPUTS, notes | {name_in(run, path): note})


def _origin(run: Run) -> Record:
    text = run.manifest["stages"].get("word2vec", {}).get("file")
    return {"run": os.path.realpath(run.path), "word2vec": text}


def following(run: Run) -> dict[Path, Record]:
    """Those in the run, and the others that this very run wrote since its word2vec was trained."""
    notes, origin = read_list(run.path / OUTPUTS), _origin(run).items()
    return {
        run.path / name: note
        for name, note in notes.items()
        if "sha256" in note and (origin <= note.items() or not Path(name).is_absolute())
        if (run.path / name).parent.is_dir()
    }


def is_unchanged(path: Path, note: Record) -> bool:
    return path.is_file() and fingerprint(path)["sha256"] == note["sha256"]


def is_kept_outside(run: Run) -> bool:
    """Whether its last result was written to a file outside it."""
    last = run.record(run.stages()[-1])["file"]
    notes = read_list(run.path / OUTPUTS).items()
    return any(
        Path(name).is_absolute() and note["file"] == last and note["format"] != "report"
        for name, note in notes
    )
