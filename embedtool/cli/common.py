"""Flags and output that several commands share."""

import argparse
import json
from collections.abc import Callable, Container
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rich_argparse import RichHelpFormatter

from embedtool.errors import EmbedtoolError
from embedtool.files import check_writable
from embedtool.options import Settings, flag, value_type
from embedtool.progress import log
from embedtool.settings import DEFAULT_RUN

if TYPE_CHECKING:
    from embedtool.vectors import Vectors

SomeSettings = TypeVar("SomeSettings", bound=Settings)


def add_command(commands: Any, name: str, text: str | None) -> argparse.ArgumentParser:
    # An abbreviated flag would stop working as soon as a release added a similar one.
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=text, description=text, formatter_class=RichHelpFormatter, allow_abbrev=False
    )
    output = parser.add_argument_group("output", argument_default=argparse.SUPPRESS)
    output.add_argument("--json", action="store_true", help="print the result as one JSON object")
    output.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    return parser


def add_settings(parser: argparse.ArgumentParser, kind: type[Settings], only: Container[str] | None = None) -> None:
    """A flag for each setting that has none yet. It is absent from the arguments unless it was given."""
    for setting in reversed(fields(kind)):
        name, value = flag(setting.name), value_type(setting)
        if name in parser._option_string_actions or (only is not None and setting.name not in only):
            continue
        text, choices = setting.metadata["help"], setting.metadata["choices"]
        options: dict[str, Any] = {"action": argparse.BooleanOptionalAction if setting.default else "store_true"}
        if value is tuple:
            options = {"action": "extend", "type": comma_separated, "metavar": "NAME,..."}
        elif value is not bool:
            metavar = None if choices else {int: "N", float: "X"}.get(value, setting.name.split("_")[-1].upper())
            options = {"type": value, "choices": choices, "metavar": metavar}
        if value is not bool and setting.default not in (None, ()):
            text += f" (default: {','.join(setting.default) if value is tuple else setting.default})"
        names = ["-C", name] if setting.name == "dim" else [name]
        parser.add_argument(*names, default=argparse.SUPPRESS, help=text, **options)


def comma_separated(text: str) -> list[str]:
    if "," in text and Path(text).is_file():
        return [text]
    return [item for item in map(str.strip, text.split(",")) if item]


def given(kind: type[Settings], arguments: argparse.Namespace) -> dict[str, Any]:
    return {setting.name: getattr(arguments, setting.name) for setting in fields(kind) if setting.name in arguments}


def settings_from(kind: type[SomeSettings], arguments: argparse.Namespace) -> SomeSettings:
    return kind.from_preset(getattr(arguments, "preset", None), **given(kind, arguments))


def add_run(parser: argparse.ArgumentParser, default: str = DEFAULT_RUN) -> None:
    parser.add_argument("--run", default=default, metavar="DIR", help=f"the run folder (default: {default})")


def add_stage_output(parser: argparse.ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="also write the vectors to this file")


def add_preset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=["paper"], help="start from the published settings")


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def run_stage(stage: str, arguments: argparse.Namespace, train: Callable[[], "Vectors"]) -> None:
    """`-o` is checked before training, and written only once the stage is safe in the run folder."""
    from embedtool.run import Run

    if arguments.output:
        check_writable(arguments.output)
    vectors = train()
    log.info(f"Stored {len(vectors):,} vectors of {vectors.dim} dimensions as {stage} in {arguments.run}.")
    if arguments.output:
        try:
            vectors.save(arguments.output)
        except EmbedtoolError as error:
            raise EmbedtoolError(f"{error} The stage is stored, so `embedtool export` can write it.") from error
    if arguments.json:
        print_json(Run(arguments.run).record(stage))
