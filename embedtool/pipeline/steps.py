"""The steps of a build, each done only if what it is made from has changed."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from embedtool.io.progress import log
from embedtool.runs.folder import Run, read_note, write_note
from embedtool.runs.recipe import digest, recipe


class Steps:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.states: dict[str, str] = {}  # "done", "up to date" or "skipped"

    def version(self, stage: str) -> str | None:
        """A stage's file gets a new name whenever it is trained."""
        name: str | None = self.run.record(stage)["file"] if stage in self.run.stages() else None
        return name if name and (self.run.path / name).is_file() else None

    def skip(self, step: str, reason: str) -> None:
        self.states[step] = "skipped"
        log.log(logging.INFO if step == "parse" else logging.WARNING, f"Skipping {step}: {reason}.")

    def do(
        self, name: str, ingredients: list[Any], work: Callable[[], object], outputs: list[Path] | None = None
    ) -> None:
        def state() -> dict[str, Any]:
            return {"recipe": wanted, "result": digest(outputs) if outputs else self.version(name)}

        wanted, notes = recipe(*ingredients), read_note(self.run, "build")
        if notes.get(name) == state():
            self.states[name] = "up to date"
            log.info(f"{name} is up to date.")
            return
        work()
        write_note(self.run, "build", {**notes, name: state()})
        self.states[name] = "done"
