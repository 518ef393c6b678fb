"""Finding the files that a stage's settings name."""

import os
from pathlib import Path
from typing import Any

from embedtool.io.manifest import Record
from embedtool.runs.folder import Run

_NAMING_FILES = ("terms", "lexicon", "ontology", "freeze", "hold_out", "wordnet", "pretrained")


def located_settings(run: Run, record: Record) -> dict[str, Any]:
    """Its settings, with the files that they name from another working folder as they are named from this."""
    folder = run.path.resolve() / record.get("working_folder", "..")

    def located(name: str) -> str:
        return (
            os.path.relpath(folder / name)
            if not Path(name).is_absolute() and (folder / name).exists()
            else name
        )

    values = dict(record["settings"])
    for key, value in ((key, values[key]) for key in _NAMING_FILES if key in values):
        if key == "lexicon":
            values[key] = [
                f"{kind}={located(name)}" for kind, _, name in (each.partition("=") for each in value)
            ]
        elif value:
            values[key] = located(value) if isinstance(value, str) else list(map(located, value))
    return values
