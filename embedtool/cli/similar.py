"""Show terms' nearest neighbours, a column a stage."""

import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import READING, Parser, add_count, add_run, add_settings
from embedtool.errors import EmbedtoolError
from embedtool.io.terminal import table
from embedtool.settings.stages import VectorFileSettings


def configure(parser: Parser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="TERM",
        help="a word, a phrase in quotes, or - for the lines of standard input",
    )
    parser.add_argument(
        "--from", dest="file", metavar="FILE", help="a list of terms, or an .npy file of vectors to ask for"
    )
    for name, verb in (("--positive", "add this term to"), ("--negative", "subtract this term from")):
        parser.add_argument(
            name, action="append", default=[], metavar="TERM", help=f"{verb} each; may be repeated"
        )
    parser.add_argument(
        "--among", metavar="N_OR_FILE", help="answer only with the N most frequent words, or a file's terms"
    )
    parser.add_argument(
        "--vectors", action="append", help="a stage or a file; may be repeated (default: all stages)"
    )
    add_count(parser, "--count", 10, "neighbours", "-n")
    add_run(parser)
    add_settings(parser, VectorFileSettings, READING)


def _queries(arguments: Arguments, encoding: str) -> Any:
    from embedtool.corpus.phrases.terms import read_terms
    from embedtool.vectors.archive import read_rows

    words, path = list(arguments.words), arguments.file and Path(arguments.file)
    if path and path.suffix.lower() == ".npy":
        if words:
            raise EmbedtoolError(f"Give either terms or the vectors of {path}, and not both.")
        return {f"row {number}": row for number, row in enumerate(read_rows(path))}
    if arguments.file == "-" or (not words and not path) or (words == ["-"] and not sys.stdin.isatty()):
        typed = [] if sys.stdin.isatty() else sys.stdin.read().removeprefix("\ufeff").splitlines()
        words = [word for word in words if word != "-"] + list(filter(None, map(str.strip, typed))) or words
    elif path:
        words += read_terms(path, encoding)
    if not words:
        raise EmbedtoolError("No term was given. Name one, or list some in --from FILE or on standard input.")
    return words


def run(arguments: Arguments) -> Shown:
    from embedtool.corpus.phrases.terms import read_terms
    from embedtool.pipeline.queries import neighbours_of

    encoding, among = getattr(arguments, "encoding", "utf-8"), arguments.among
    if among is not None:
        among = int(among) if among.isdecimal() else read_terms(Path(among), encoding)
    words, tables = _queries(arguments, encoding), []
    found, composed = call(neighbours_of, arguments, VectorFileSettings, words=words, among=among)
    for word, by_set in found.items():
        columns = [
            [f"{cosine:.3f} {other}" for other, cosine in pairs] or ["(none)"] for pairs in by_set.values()
        ]
        rows = [[str(rank), *cells] for rank, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
        names = [name + " (composed)" * (name in composed.get(word, ())) for name in by_set]
        tables.append(table([[word, *names], *rows]))
    return {"neighbours": found, "composed": composed}, "\n\n".join(tables)
