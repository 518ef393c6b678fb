"""Write vectors in another tool's format."""

import argparse

import embedtool
from embedtool.cli.common import READING, add_run, add_settings, flags_of, print_json
from embedtool.settings.stages import FORMATS, VectorFileSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "vectors", nargs="?", metavar="VECTORS", help="a stage or a file (default: the last stage)"
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a further .gz compresses it")
    parser.add_argument("--format", choices=FORMATS, help="default: by the suffix, or else word2vec")
    parser.add_argument(
        "--skip-unwritable", action="store_true", help="leave out keys that the format cannot hold"
    )
    add_run(parser)
    add_settings(parser, VectorFileSettings, READING)


def run(arguments: argparse.Namespace) -> None:
    path = embedtool.export(
        arguments.vectors,
        output=arguments.output,
        format=arguments.format,
        run=arguments.run,
        skip_unwritable=arguments.skip_unwritable,
        **flags_of(VectorFileSettings, arguments),
    )
    if arguments.json:
        print_json({"output": str(path), "bytes": path.stat().st_size})
