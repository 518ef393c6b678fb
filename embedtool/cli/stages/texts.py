"""Train text vectors on documents, for embed and search."""

from pathlib import Path

import embedtool
from embedtool.cli.calls import Arguments, Shown, run_stage
from embedtool.cli.flags import Parser, add_replace, add_settings, add_stage_output
from embedtool.settings.stages import TextVectorSettings


def configure(parser: Parser) -> None:
    text = "files or folders (default: the run's text)"
    parser.add_argument("corpus", nargs="*", type=Path, metavar="CORPUS", help=text)
    add_replace(parser)
    add_stage_output(parser)
    add_settings(parser, TextVectorSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.eval.summary import span_summary

    record, _ = run_stage("texts", arguments, embedtool.train_texts, TextVectorSettings, arguments.corpus)
    return record, "\n".join(span_summary(record or {}))
