"""Train word2vec on text or CoNLL-U."""

from pathlib import Path

import embedtool
from embedtool.cli.calls import Arguments, Shown, run_stage, settings_from
from embedtool.cli.flags import Parser, add_replace, add_settings, add_stage_output
from embedtool.settings.stages import Word2VecSettings


def configure(parser: Parser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="files or folders")
    parser.add_argument("--init", metavar="VECTORS", help="start from a stage or a file")
    add_replace(parser)
    add_stage_output(parser)
    add_settings(parser, Word2VecSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.corpus.reading.finding import find_corpus

    files = (
        arguments.output and find_corpus(arguments.corpus, settings_from(Word2VecSettings, arguments)).files
    )
    return run_stage("word2vec", arguments, embedtool.train_word2vec, Word2VecSettings, files)
