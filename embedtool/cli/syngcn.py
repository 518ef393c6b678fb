"""Refine vectors over dependency parses."""

import argparse

import embedtool
from embedtool.cli.common import add_preset, add_settings, add_stage_output, run_stage, settings_from
from embedtool.settings import ParseSettings, SynGCNSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--parses",
        nargs="*",
        action="extend",
        metavar="PATH",
        help="CoNLL-U files or folders (with none: the run's parses, made from its corpus if need be)",
    )
    parser.add_argument("--init", metavar="VECTORS", help="a stage, a file or random (default: word2vec)")
    add_preset(parser)
    add_stage_output(parser)
    add_settings(parser, SynGCNSettings)
    add_settings(parser, ParseSettings, title="parsing, if the run has no parses")


def run(arguments: argparse.Namespace) -> None:
    settings, parsing = settings_from(SynGCNSettings, arguments), settings_from(ParseSettings, arguments)
    run_stage(
        "syngcn",
        arguments,
        lambda: embedtool.train_syngcn(
            arguments.parses or None, settings, init=arguments.init, run=arguments.run, parsing=parsing
        ),
    )
