"""Refine vectors over WordNet and your own lexicons."""

import argparse

import embedtool
from embedtool.cli.common import add_preset, add_settings, add_stage_output, run_stage, settings_from
from embedtool.settings.stages import SemGCNSettings


def configure(parser: argparse.ArgumentParser) -> None:
    text = "a stage or a file (default: the run's syngcn, or else its word2vec)"
    parser.add_argument("vectors", nargs="?", metavar="VECTORS", help=text)
    add_preset(parser)
    add_stage_output(parser)
    add_settings(parser, SemGCNSettings)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from(SemGCNSettings, arguments)
    run_stage(
        "semgcn", arguments, lambda: embedtool.train_semgcn(arguments.vectors, settings, run=arguments.run)
    )
