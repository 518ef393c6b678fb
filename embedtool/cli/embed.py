"""Write a vector for each text."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import READING, Parser, add_output, add_run, add_settings
from embedtool.settings.stages import Word2VecSettings


def configure(parser: Parser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXTS", help="files with a text a line or a record")
    add_output(parser, "FILE.npy", "the matrix, with a row a text", required=True)
    parser.add_argument("--vectors", help="a stage or a file (default: the last stage)")
    add_run(parser)
    add_settings(parser, Word2VecSettings, ["text_field", *READING])


def run(arguments: Arguments) -> Shown:
    texts, dim = call(embedtool.embed, arguments)
    return {"output": arguments.output, "texts": texts, "dim": dim}, ""
