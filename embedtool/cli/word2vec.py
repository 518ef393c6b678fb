"""Train word2vec on text or CoNLL-U."""

import argparse

import embedtool
from embedtool.cli.common import add_settings, add_stage_output, run_stage, settings_from
from embedtool.settings.stages import Word2VecSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files or folders")
    parser.add_argument("--init", metavar="VECTORS", help="start from a stage or a file")
    add_stage_output(parser)
    add_settings(parser, Word2VecSettings)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_from(Word2VecSettings, arguments)
    run_stage(
        "word2vec",
        arguments,
        lambda: embedtool.train_word2vec(arguments.corpus, settings, init=arguments.init, run=arguments.run),
    )
