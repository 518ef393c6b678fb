"""Write a vector for each document, and their ids."""

from pathlib import Path

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import READING, Parser, add_output, add_run, add_settings
from embedtool.settings.stages import PER, Word2VecSettings


def configure(parser: Parser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXTS", help="files or folders of documents")
    add_output(parser, "FILE.npy", "the matrix, with a row a text", required=True)
    parser.add_argument(
        "--vectors", help="a stage or a file (default: the text vectors, or else the last stage)"
    )
    parser.add_argument(
        "--per", choices=PER, default="line", help="plain text has a row for each (default: line)"
    )
    add_run(parser)
    add_settings(parser, Word2VecSettings, ["text_field", "id_field", "include", "exclude", *READING])


def run(arguments: Arguments) -> Shown:
    from embedtool.corpus.reading.listing import ids_beside

    texts, dim = call(embedtool.embed, arguments)
    return {
        "output": arguments.output,
        "ids": str(ids_beside(Path(arguments.output))),
        "texts": texts,
        "dim": dim,
    }, ""
