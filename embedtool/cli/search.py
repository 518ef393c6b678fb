"""Find the run's documents that answer a query, or that are like one of them."""

import re
import textwrap

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, settings_from
from embedtool.cli.flags import Parser, add_count, add_run, add_settings
from embedtool.cli.screen import WIDTH
from embedtool.errors import EmbedtoolError
from embedtool.io.terminal import printable
from embedtool.settings.stages import PER, TextSettings

_LINES, _INDENT = 2, " " * 4
_MATCHED = 5  # first letters, by which a word of the query is known in a passage


def configure(parser: Parser) -> None:
    parser.add_argument("queries", nargs="*", metavar="QUERY", help="words, or a question, in quotes")
    parser.add_argument("--from", dest="file", metavar="FILE", help="queries, in any form that embed reads")
    parser.add_argument(
        "--like",
        action="append",
        default=[],
        metavar="ID",
        help="find documents like this one; may be repeated",
    )
    add_count(parser, "--count", 10, "hits", "-n")
    parser.add_argument("--vectors", help="a stage or a file (default: the text vectors)")
    parser.add_argument(
        "--per", choices=PER, default="line", help="plain text has a query in each (default: line)"
    )
    add_run(parser)
    add_settings(parser, TextSettings, ["text_field", "encoding"])


def run(arguments: Arguments) -> Shown:
    from embedtool.corpus.reading.finding import find_corpus
    from embedtool.corpus.reading.sources import opened, texts_in

    queries, settings = list(arguments.queries), settings_from(TextSettings, arguments)
    for file in opened(find_corpus(arguments.file, settings).files, settings) if arguments.file else ():
        queries += [text for _, text in texts_in(file, settings, arguments.per == "line")]
    if not (queries or arguments.like):
        raise EmbedtoolError(
            "No query was given. Name one, a file of them with --from, or an id with --like."
        )
    results, lines = call(embedtool.search, arguments, queries=queries), list[str]()
    for result in () if arguments.json else results:
        lines += ["", textwrap.shorten(result["query"], WIDTH)] if len(results) > 1 else []
        lines += [] if result["hits"] else ["No hits: the documents have none of its words."]
        for rank, hit in enumerate(result["hits"], 1):
            lines += [
                f"{rank:>2}. {hit['id']}  ({hit['score']:.2f})",
                *_excerpt(hit["passage"], result["query"]),
            ]
    return {"results": results}, "\n".join(map(printable, lines)).strip("\n")


def _excerpt(passage: str, query: str) -> list[str]:
    """The lines of the passage that have most of the query's words. `--json` has all of it."""
    lines = textwrap.wrap(" ".join(passage.split()), WIDTH - len(_INDENT) - 4)
    words = {word[:_MATCHED] for word in re.findall(r"\w{3,}", query.lower())}

    def matches(first: int) -> int:
        text = " ".join(lines[first : first + _LINES]).lower()
        return sum(len(word) for word in words if word in text)

    first = max(range(max(len(lines) - _LINES, 0) + 1), key=matches)
    text = (
        "… " * (first > 0) + "\n".join(lines[first : first + _LINES]) + " …" * (first + _LINES < len(lines))
    )
    return [_INDENT + line for line in text.split("\n")]
