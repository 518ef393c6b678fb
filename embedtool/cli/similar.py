"""Show words' nearest neighbours, a column a stage."""

import argparse
from itertools import zip_longest

import embedtool
from embedtool.cli.common import READING, add_run, add_settings, flags_of, print_json
from embedtool.io.terminal import table
from embedtool.settings.stages import VectorFileSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument(
        "--vectors", action="append", help="a stage or a file; may be repeated (default: all stages)"
    )
    parser.add_argument("-n", "--count", type=int, default=10, metavar="N", help="neighbours (default: 10)")
    add_run(parser)
    add_settings(parser, VectorFileSettings, READING)


def run(arguments: argparse.Namespace) -> None:
    reading = flags_of(VectorFileSettings, arguments)
    found = embedtool.similar(
        arguments.words, arguments.vectors, count=arguments.count, run=arguments.run, **reading
    )
    if arguments.json:
        print_json({"neighbours": found})
        return
    tables = []
    for word, by_set in found.items():
        columns = [
            [f"{cosine:.3f} {other}" for other, cosine in pairs] or ["(none)"] for pairs in by_set.values()
        ]
        rows = [[str(rank), *cells] for rank, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
        tables.append(table([[word, *by_set], *rows]))
    print("\n\n".join(tables))
