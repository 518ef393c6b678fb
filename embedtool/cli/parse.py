"""Parse raw text into shards of CoNLL-U."""

import argparse

import embedtool
from embedtool.cli.common import add_run, add_settings, print_json, settings_from
from embedtool.settings.stages import ParseSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files or folders")
    add_run(parser)
    parser.add_argument("-o", "--output", metavar="DIR", help="folder of the shards (default: in the run)")
    add_settings(parser, ParseSettings)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from(ParseSettings, arguments)
    folder = embedtool.parse(arguments.corpus, settings, output=arguments.output, run=arguments.run)
    if arguments.json:
        from embedtool.runs.folder import read_note

        print_json({**read_note(embedtool.Run(arguments.run), "parses"), "folder": str(folder)})
