"""From a command's arguments to a call of a public function."""

import argparse
import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from embedtool.errors import EmbedtoolError
from embedtool.io.guard import check_outputs
from embedtool.io.progress import log
from embedtool.settings.options import Settings, SomeSettings

if TYPE_CHECKING:
    from embedtool.vectors import Vectors

Arguments: TypeAlias = argparse.Namespace
Shown: TypeAlias = tuple[dict[str, Any] | None, str]  # what a command prints with --json, and without
Result = TypeVar("Result")


def flags_of(kind: type[Settings], arguments: Arguments, prefix: str = "") -> dict[str, Any]:
    names = (setting.name for setting in fields(kind))
    return {name: getattr(arguments, prefix + name) for name in names if prefix + name in arguments}


def settings_from(kind: type[SomeSettings], arguments: Arguments) -> SomeSettings:
    preset = getattr(arguments, "preset", None) if kind._PRESETS else None
    return kind.from_preset(preset, **flags_of(kind, arguments))


def call(
    function: Callable[..., Result], arguments: Arguments, kind: type[Settings] | None = None, **others: Any
) -> Result:
    """Call a public function with the arguments named like its parameters, and settings of a `kind`."""
    parameters = inspect.signature(function).parameters
    values = {name: value for name, value in vars(arguments).items() if name in parameters and value != []}
    return function(**values | ({"settings": settings_from(kind, arguments)} if kind else {}) | others)


def run_stage(
    stage: str,
    arguments: Arguments,
    function: Callable[..., "Vectors"],
    kind: type[Settings],
    *inputs: object,
    **others: Any,
) -> Shown:
    """`-o` is checked against `inputs` before training, and written once the stage is safe in the run."""
    from embedtool.pipeline.sources import source_files
    from embedtool.runs.folder import Run
    from embedtool.runs.outputs import note_output
    from embedtool.stages import stage_named
    from embedtool.vectors.writer import vector_outputs

    settings, run = settings_from(kind, arguments), Run(arguments.run)
    if arguments.output:
        start = source_files(getattr(arguments, "init", None) or getattr(arguments, "vectors", None))
        named = [inputs, start, stage_named(stage).files(settings)]
        check_outputs(vector_outputs(arguments.output), named, run=run, redone=[stage])
    vectors = call(function, arguments, settings=settings, **others)
    log.info(f"Stored {len(vectors):,} vectors of {vectors.dim} dimensions as {stage} in {arguments.run}.")
    if arguments.output:
        try:
            vectors.save(arguments.output)
        except EmbedtoolError as error:
            raise EmbedtoolError(
                f"{error} The stage is stored, so `embedtool export` can write it."
            ) from error
        note_output(run, arguments.output, stage, None, follows=True)
    return run.record(stage), ""
