"""Find out which vectors are best for your task."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import Parser, add_count, add_output, add_run, add_settings
from embedtool.settings.options import comma_separated
from embedtool.settings.tasks import DOWNSTREAM, DOWNSTREAM_FOLDER, DownstreamSettings


def configure(parser: Parser) -> None:
    text = "; ".join(f"{task}: {data}" for task, data in DOWNSTREAM.items())
    parser.add_argument("task", choices=list(DOWNSTREAM), help=text)
    for name, text in {
        "--train": "the training data, which sts and search need none of",
        "--dev": "data for early stopping (default: a tenth of the training data)",
        "--test": "the data that is scored",
    }.items():
        parser.add_argument(
            name, nargs="+", action="extend", metavar="PATH", required=name == "--test", help=text
        )
    text = "each a stage, a file or random (default: random and all stages, or for search the text vectors)"
    parser.add_argument("--vectors", nargs="+", action="extend", type=comma_separated, help=text)
    add_count(parser, "--seeds", 3, "runs with each set of vectors")
    text = f"keeps the finished runs (default: {DOWNSTREAM_FOLDER})"
    add_output(parser, "DIR", text, default=DOWNSTREAM_FOLDER)
    parser.add_argument("--report", metavar="FILE.html", help="add the table to this report, or make one")
    add_run(parser)
    add_settings(parser, DownstreamSettings)


def run(arguments: Arguments) -> Shown:
    from embedtool.eval.downstream.render import to_text

    vectors = arguments.vectors and [name for names in arguments.vectors for name in names]
    summary = call(embedtool.downstream, arguments, DownstreamSettings, vectors=vectors)
    return summary, to_text(summary)
