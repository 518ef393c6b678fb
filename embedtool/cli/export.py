"""Write vectors in another tool's format."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import READING, Parser, add_output, add_run, add_settings, add_vectors
from embedtool.settings.stages import EXPORTS, SYNONYM_COSINE, SYNONYM_WORDS, VectorFileSettings


def configure(parser: Parser) -> None:
    add_vectors(parser, "the last stage, or for model2vec the text vectors")
    add_output(parser, "PATH", "a file, which a further .gz compresses, or a folder", required=True)
    parser.add_argument("--format", choices=EXPORTS, help="default: by the suffix, or else word2vec")
    parser.add_argument(
        "--skip-unwritable", action="store_true", help="leave out keys that the format cannot hold"
    )
    parser.add_argument(
        "--max-vocab",
        type=int,
        metavar="N",
        help=f"keep this many of the most frequent words (default: all, or {SYNONYM_WORDS} for synonyms)",
    )
    parser.add_argument("--float16", action="store_true", help="write numbers of half the precision")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="X",
        help=f"least cosine of synonyms that rest on vectors (default: {SYNONYM_COSINE})",
    )
    add_run(parser)
    add_settings(parser, VectorFileSettings, READING)


def run(arguments: Arguments) -> Shown:
    path = call(embedtool.export, arguments)
    files = [each for each in (path, *path.rglob("*")) if each.is_file()]
    return {"output": str(path), "bytes": sum(each.stat().st_size for each in files)}, ""
