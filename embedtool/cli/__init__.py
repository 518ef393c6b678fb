"""The command line: a module a command, with `configure(parser)`, and `run(arguments)` or actions."""

import argparse
import atexit
import gc
import io
import json
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from rich_argparse import RichHelpFormatter

from embedtool.cli.flags import add_command
from embedtool.compute.resources import check_platform
from embedtool.errors import EmbedtoolError
from embedtool.io.layout import ALL_STAGES
from embedtool.io.progress import log
from embedtool.io.terminal import printable
from embedtool.version import __version__

_STAGES = ["parse", *ALL_STAGES]
_COMMANDS = [
    "demo",
    "build",
    *_STAGES,
    "eval",
    "similar",
    "embed",
    "search",
    "export",
    "downstream",
    "tagger",
    "pairs",
    "bench",
]


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "" if record.levelno <= logging.INFO else f"{record.levelname.lower()}: "
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="embedtool",
        description="Word vectors, text vectors and search from your own documents.",
        formatter_class=RichHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"embedtool {__version__}")
    parser.set_defaults(json=False, quiet=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f"embedtool.cli{'.stages' * (name in _STAGES)}.{name}")
        module.configure(add_command(commands, name, module.__doc__, getattr(module, "run", None)))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        check_platform()
    except EmbedtoolError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    atexit.register(gc.freeze)  # collecting torch's objects on the way out takes up to two seconds
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, level = _Messages(), log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if arguments.quiet else logging.INFO)
    try:
        result, text = arguments.command(arguments)
        if shown := json.dumps(result, indent=2, allow_nan=False) if arguments.json and result else text:
            print(shown)
        sys.stdout.flush()
        return 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (EmbedtoolError, OSError) as error:
        log.error(str(error))
        return 1
    except MemoryError:
        log.error("Out of memory. Use fewer words or dimensions. Earlier results are unchanged.")
        return 1
    except KeyboardInterrupt:
        log.error("Interrupted. Earlier results are unchanged. To go on, give the same command.")
        return 130
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
