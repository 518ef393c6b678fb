"""Refine vectors over WordNet, and your own ontologies and lexicons."""

from functools import partial

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, run_stage, settings_from
from embedtool.cli.flags import Parser, add_preset, add_settings, add_stage_output, add_vectors
from embedtool.settings.stages import SemGCNSettings


def configure(parser: Parser) -> None:
    add_vectors(parser, "the run's syngcn, or else its word2vec")
    add_preset(parser)
    add_stage_output(parser)
    add_settings(parser, SemGCNSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.pipeline.semgcn import graph_files
    from embedtool.pipeline.stages import source_files

    settings = settings_from(SemGCNSettings, arguments)
    train = partial(call, embedtool.train_semgcn, arguments, settings=settings)
    return run_stage("semgcn", arguments, train, [source_files(arguments.vectors), graph_files(settings)])
