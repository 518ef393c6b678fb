"""Train word2vec on text or CoNLL-U."""

from functools import partial

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, run_stage
from embedtool.cli.flags import Parser, add_settings, add_stage_output
from embedtool.settings.stages import Word2VecSettings


def configure(parser: Parser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files or folders")
    parser.add_argument("--init", metavar="VECTORS", help="start from a stage or a file")
    add_stage_output(parser)
    add_settings(parser, Word2VecSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.pipeline.stages import source_files
    from embedtool.runs.inputs import find_corpus

    corpus = find_corpus(arguments.corpus)
    train = partial(call, embedtool.train_word2vec, arguments, Word2VecSettings, corpus=corpus)
    return run_stage(
        "word2vec", arguments, train, [corpus, source_files(arguments.init), getattr(arguments, "terms", [])]
    )
