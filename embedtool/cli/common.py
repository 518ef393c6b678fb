"""Flags and output that several commands share."""

import argparse
import json
from collections.abc import Callable, Container
from dataclasses import Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich_argparse import RichHelpFormatter

from embedtool.errors import EmbedtoolError
from embedtool.io.files import check_writable
from embedtool.io.progress import log
from embedtool.settings.options import Settings, SomeSettings, comma_separated, flag, value_type
from embedtool.settings.stages import DEFAULT_RUN

if TYPE_CHECKING:
    from embedtool.vectors import Vectors

READING = ("encoding", "ignore_header_count")
TAG_FILES = ("token_column", "label_column", "encoding")
_METAVARS: dict[Any, str] = {
    int: "N",
    float: "X",
    str: "NAME",
    tuple: "NAME,...",
    "contextual": "NAME_OR_DIR",
    "data_dir": "DIR",
    "lexicon": "RELATION=FILE",
    "model": "NAME_OR_PATH",
    "ray": "ADDRESS",
    "wordnet": "DIR",
}


def add_command(commands: Any, name: str, text: str | None) -> argparse.ArgumentParser:
    # An abbreviated flag would stop working as soon as a release added a similar one.
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=text, description=text, formatter_class=RichHelpFormatter, allow_abbrev=False
    )
    output = parser.add_argument_group("output", argument_default=argparse.SUPPRESS)
    output.add_argument("--json", action="store_true", help="print the result as one JSON object")
    output.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    return parser


def add_actions(
    parser: argparse.ArgumentParser, **actions: tuple[Callable[..., None], Callable[..., Any]]
) -> None:
    """Each action has a function that adds its arguments, and one that returns its result and a text."""
    commands = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, (add_arguments, action) in actions.items():
        command = add_command(commands, name, action.__doc__)
        command.set_defaults(action=action)
        add_arguments(command)


def run_action(arguments: argparse.Namespace) -> None:
    result, text = arguments.action(arguments)
    if arguments.json:
        print_json(result)
    elif text:
        print(text)


def add_settings(
    parser: argparse.ArgumentParser,
    kind: type[Settings],
    only: Container[str] | None = None,
    *,
    title: str = "settings",
    prefix: str = "",
) -> None:
    """A flag for each setting that has none yet. It is absent from the arguments unless it was given."""
    group = parser.add_argument_group(title)
    for setting in sorted(fields(kind), key=lambda setting: setting.name not in kind.__annotations__):
        name = flag(prefix + setting.name)
        if name not in parser._option_string_actions and (only is None or setting.name in only):
            names = ["-C", name] if name == "--dim" else [name]
            group.add_argument(*names, default=argparse.SUPPRESS, **_flag_options(setting))


def _flag_options(setting: "Field[Any]") -> dict[str, Any]:
    value, text, choices = value_type(setting), setting.metadata["help"], setting.metadata["choices"]
    if value is bool:
        text += " (default: on)" if setting.default else ""
        return {"help": text, "action": argparse.BooleanOptionalAction}
    if setting.default not in (None, ()):
        default = ",".join(setting.default) if isinstance(setting.default, tuple) else setting.default
        text += f" (default: {default})"
    metavar = _METAVARS.get(setting.name) or _METAVARS.get(value)
    if setting.name == "treebank":
        return {"help": text, "action": "extend", "nargs": "+", "metavar": "PATH"}
    if value is tuple:
        return {"help": text, "action": "extend", "type": comma_separated, "metavar": metavar}
    return {"help": text, "type": value, "choices": choices, "metavar": None if choices else metavar}


def flags_of(kind: type[Settings], arguments: argparse.Namespace, prefix: str = "") -> dict[str, Any]:
    names = (setting.name for setting in fields(kind))
    return {name: getattr(arguments, prefix + name) for name in names if prefix + name in arguments}


def settings_from(kind: type[SomeSettings], arguments: argparse.Namespace) -> SomeSettings:
    preset = getattr(arguments, "preset", None) if kind._PRESETS else None
    return kind.from_preset(preset, **flags_of(kind, arguments))


def add_run(parser: argparse.ArgumentParser, default: str = DEFAULT_RUN) -> None:
    parser.add_argument("--run", default=default, metavar="DIR", help=f"the run folder (default: {default})")


def add_stage_output(parser: argparse.ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="also write the vectors to this file"
    )


def add_preset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=["paper"], help="start from the published settings")


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def run_stage(stage: str, arguments: argparse.Namespace, train: Callable[[], "Vectors"]) -> None:
    """`-o` is checked before training, and written only once the stage is safe in the run folder."""
    from embedtool.runs.folder import Run

    if arguments.output:
        check_writable(arguments.output)
    vectors = train()
    log.info(f"Stored {len(vectors):,} vectors of {vectors.dim} dimensions as {stage} in {arguments.run}.")
    if arguments.output:
        try:
            vectors.save(arguments.output)
        except EmbedtoolError as error:
            raise EmbedtoolError(
                f"{error} The stage is stored, so `embedtool export` can write it."
            ) from error
    if arguments.json:
        print_json(Run(arguments.run).record(stage))
