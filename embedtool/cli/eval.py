"""Score vectors on benchmarks, side by side."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, settings_from
from embedtool.cli.flags import Parser, add_output, add_run, add_settings
from embedtool.io.files import format_suffix, write_text
from embedtool.io.guard import check_outputs
from embedtool.io.terminal import table
from embedtool.settings.options import comma_separated
from embedtool.settings.stages import EvalSettings

if TYPE_CHECKING:
    from embedtool.eval.results import Evaluation

_BY_SUFFIX = {".csv": "csv", ".md": "markdown", ".json": "json"}


def configure(parser: Parser) -> None:
    parser.add_argument("vectors", nargs="*", metavar="VECTORS", help="stages or files (default: all stages)")
    add_suites(parser, "ws353,simlex,google")
    parser.add_argument("--list", action="store_true", help="show the suites, and score nothing")
    parser.add_argument(
        "--format",
        choices=["table", "csv", "markdown", "json"],
        help="of the scores (default: by the suffix of -o, or else table)",
    )
    add_output(parser, "FILE", "also write the scores to this file", type=Path)
    parser.add_argument("--sections", action="store_true", help="also show analogies by section")
    parser.add_argument("--report", metavar="FILE.html", help="write a self-contained page")
    parser.add_argument(
        "--words",
        type=comma_separated,
        default=[],
        metavar="WORD,...",
        help="whose neighbours the report shows",
    )
    add_run(parser)
    add_settings(parser, EvalSettings)


def add_suites(parser: Parser, default: str) -> None:
    text = f"suites, groups of suites or your own files (default: {default})"
    parser.add_argument(
        "--suite", action="extend", type=comma_separated, metavar="NAME_OR_FILE,...", help=text
    )


def run(arguments: Arguments) -> Shown:
    if arguments.list:
        return _list_suites(settings_from(EvalSettings, arguments))
    from embedtool.eval.suites import suite_files
    from embedtool.pipeline.sources import source_files

    output = arguments.output
    check_outputs(
        [output, arguments.report],
        source_files(arguments.vectors),
        suite_files(arguments.suite or ()),
        run=arguments.run,
    )
    evaluation = call(
        embedtool.evaluate, arguments, EvalSettings, suites=arguments.suite, report_words=arguments.words
    )
    if output:
        format = arguments.format or _BY_SUFFIX.get(format_suffix(output))
        write_text(output, _render(evaluation, format, arguments.sections))
    return evaluation.to_dict(), _render(evaluation, arguments.format, arguments.sections).removesuffix("\n")


def _render(evaluation: "Evaluation", format: str | None, sections: bool) -> str:
    from embedtool.eval.render import to_csv, to_markdown, to_text

    if format == "json":
        return json.dumps(evaluation.to_dict(), indent=2) + "\n"
    return {"table": to_text, "csv": to_csv, "markdown": to_markdown}[format or "table"](evaluation, sections)


def _list_suites(settings: EvalSettings) -> Shown:
    from embedtool.eval.store import Store
    from embedtool.eval.suites import SUITES

    store = Store(settings.data_dir)
    suites = {suite: store.is_at_hand(suite) for suite in SUITES.values()}
    listed = [{**vars(s), "url": s.url, "files": s.files, "at_hand": here} for s, here in suites.items()]
    rows = [
        [s.name, s.task, f"{s.size:,}", "yes" if here else "no", s.citation] for s, here in suites.items()
    ]
    return {"suites": listed}, table([["suite", "task", "size", "at hand", "citation"], *rows])
