"""Arguments that several commands share, and the flags of settings."""

import argparse
from collections.abc import Callable, Container
from dataclasses import Field, fields
from pathlib import Path
from typing import Any, TypeAlias

from rich_argparse import RawDescriptionRichHelpFormatter, RichHelpFormatter

from embedtool.cli.calls import Arguments, Shown
from embedtool.settings.options import Settings, comma_separated, flag, value_type
from embedtool.settings.stages import DEFAULT_RUN

Parser: TypeAlias = argparse.ArgumentParser

READING = ("encoding", "ignore_header_count")
_METAVARS: dict[Any, str] = {
    int: "N",
    float: "X",
    str: "NAME",
    tuple: "NAME,...",
    "contextual": "NAME_OR_DIR",
    "data_dir": "DIR",
    "exclude": "GLOB",
    "freeze": "TERM_OR_FILE,...",
    "include": "GLOB",
    "lang": "CODE",
    "lexicon": "RELATION=FILE",
    "model": "NAME_OR_PATH",
    "ontology": "FILE",
    "pairs": "FILE",
    "pretrained": "SOURCE",
    "ray": "ADDRESS",
    "terms": "FILE",
    "treebank": "PATH",
    "wordnet": "DIR",
}


def add_command(commands: Any, name: str, text: str | None, run: object) -> Parser:
    # An abbreviated flag would stop working as soon as a release added a similar one.
    parser: Parser = commands.add_parser(
        name,
        help=text,
        description=text,
        formatter_class=RichHelpFormatter,
        allow_abbrev=False,
        conflict_handler="resolve",
    )
    parser.set_defaults(command=run)
    parser.add_argument("--help-all", action="help", help="show every flag, and exit")
    output = parser.add_argument_group("output", argument_default=argparse.SUPPRESS)
    output.add_argument("--json", action="store_true", help="print the result as one JSON object")
    output.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    return parser


def shorten_help(parser: Parser, examples: str, **usual: str) -> None:
    """Let --help show only the `usual` flags, with these texts, and leave the others to --help-all."""

    class ShortHelp(argparse.Action):
        def __call__(self, *_: object, **__: object) -> None:
            for action in parser._actions:
                if action.option_strings:
                    action.help = usual.get(action.dest, argparse.SUPPRESS)
            parser.epilog, parser.formatter_class = examples, RawDescriptionRichHelpFormatter
            parser.usage = "%(prog)s CORPUS... [FLAGS]"
            parser.print_help()
            parser.exit()

    parser.add_argument(
        "-h",
        "--help",
        action=ShortHelp,
        nargs=0,
        default=argparse.SUPPRESS,
        help="show the usual flags, and exit",
    )


def add_actions(
    parser: Parser, **actions: tuple[Callable[[Parser], None], Callable[[Arguments], Shown]]
) -> None:
    """Each action has a function that adds its arguments, and one that runs it."""
    commands = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, (configure, run) in actions.items():
        configure(add_command(commands, name, run.__doc__, run))


def add_settings(
    parser: Parser,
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
    if setting.default not in (None, ()) and not setting.metadata["fitted"]:
        default = ",".join(setting.default) if isinstance(setting.default, tuple) else setting.default
        text += f" (default: {default})"
    metavar = _METAVARS.get(setting.name) or _METAVARS.get(value)
    if value is tuple and metavar == "PATH":
        return {"help": text, "action": "extend", "nargs": "+", "metavar": metavar}
    if value is tuple:
        return {"help": text, "action": "extend", "type": comma_separated, "metavar": metavar}
    return {"help": text, "type": value, "choices": choices, "metavar": None if choices else metavar}


def add_run(parser: Parser, default: str = DEFAULT_RUN) -> None:
    parser.add_argument("--run", default=default, metavar="DIR", help=f"the run folder (default: {default})")


def add_replace(parser: Parser) -> None:
    parser.add_argument("--replace", action="store_true", help="start afresh, even if the run has other text")


def add_output(parser: Parser, metavar: str, text: str, **options: Any) -> None:
    parser.add_argument("-o", "--output", metavar=metavar, help=text, **options)


def add_count(parser: Parser, name: str, default: int, text: str, *aliases: str) -> None:
    parser.add_argument(
        *aliases, name, type=int, default=default, metavar="N", help=f"{text} (default: {default})"
    )


def add_vectors(parser: Parser, default: str = "the last stage") -> None:
    parser.add_argument(
        "vectors", nargs="?", metavar="VECTORS", help=f"a stage, a run folder or a file (default: {default})"
    )


def add_stage_output(parser: Parser) -> None:
    add_run(parser)
    add_output(parser, "FILE", "also write the vectors to this file", type=Path)


def add_preset(parser: Parser, **others: str) -> None:
    presets = {"paper": "the published settings", **others}
    text = "; ".join(f"{name}: {meaning}" for name, meaning in presets.items())
    parser.add_argument("--preset", choices=list(presets), help=text)
