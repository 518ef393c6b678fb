"""Refine vectors over WordNet, and your own ontologies and lexicons."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, run_stage
from embedtool.cli.flags import Parser, add_preset, add_settings, add_stage_output, add_vectors
from embedtool.settings.stages import SemGCNSettings


def configure(parser: Parser) -> None:
    add_vectors(parser, "the run's syngcn, or else its word2vec")
    add_preset(parser)
    add_stage_output(parser)
    add_settings(parser, SemGCNSettings)


def run(arguments: Arguments) -> Shown:
    return run_stage("semgcn", arguments, embedtool.train_semgcn, SemGCNSettings)
