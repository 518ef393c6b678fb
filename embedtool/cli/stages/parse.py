"""Parse raw text into shards of CoNLL-U."""

from pathlib import Path

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import Parser, add_output, add_run, add_settings
from embedtool.settings.stages import ParseSettings


def configure(parser: Parser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="files or folders")
    add_run(parser)
    add_output(parser, "DIR", "folder of the shards (default: in the run)")
    add_settings(parser, ParseSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.runs.folder import Run

    folder = call(embedtool.parse, arguments, ParseSettings)
    return {**Run(arguments.run).manifest["parses"], "folder": str(folder)}, ""
