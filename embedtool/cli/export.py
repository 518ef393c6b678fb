"""Write vectors in another tool's format."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import READING, Parser, add_output, add_run, add_settings, add_vectors
from embedtool.settings.stages import FORMATS, VectorFileSettings


def configure(parser: Parser) -> None:
    add_vectors(parser)
    add_output(parser, "FILE", "a further .gz compresses it", required=True)
    parser.add_argument("--format", choices=FORMATS, help="default: by the suffix, or else word2vec")
    parser.add_argument(
        "--skip-unwritable", action="store_true", help="leave out keys that the format cannot hold"
    )
    add_run(parser)
    add_settings(parser, VectorFileSettings, READING)


def run(arguments: Arguments) -> Shown:
    path = call(embedtool.export, arguments)
    return {"output": str(path), "bytes": path.stat().st_size}, ""
