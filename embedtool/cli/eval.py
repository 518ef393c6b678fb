"""Score vectors on benchmarks, side by side."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

import embedtool
from embedtool.cli.common import add_run, add_settings, print_json, settings_from
from embedtool.io.files import check_writable, format_suffix, write_text
from embedtool.io.terminal import table
from embedtool.settings.options import comma_separated
from embedtool.settings.stages import EvalSettings

if TYPE_CHECKING:
    from embedtool.eval.results import Evaluation

_BY_SUFFIX = {".csv": "csv", ".md": "markdown", ".json": "json"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", nargs="*", metavar="VECTORS", help="stages or files (default: all stages)")
    add_suites(parser, "ws353,simlex,google")
    parser.add_argument("--list", action="store_true", help="show the suites, and score nothing")
    parser.add_argument(
        "--format",
        choices=["table", "csv", "markdown", "json"],
        help="of the scores (default: by the suffix of -o, or else table)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="also write the scores to this file"
    )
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


def add_suites(parser: argparse.ArgumentParser, default: str) -> None:
    text = f"suites, groups of suites or your own files (default: {default})"
    parser.add_argument(
        "--suite", action="extend", type=comma_separated, metavar="NAME_OR_FILE,...", help=text
    )


def run(arguments: argparse.Namespace) -> None:
    settings, output = settings_from(EvalSettings, arguments), arguments.output
    if arguments.list:
        _list_suites(settings, arguments.json)
        return
    if output:
        check_writable(output)
    evaluation = embedtool.evaluate(
        arguments.vectors or None,
        arguments.suite,
        settings,
        run=arguments.run,
        report=arguments.report,
        report_words=arguments.words,
    )
    if output:
        format = arguments.format or _BY_SUFFIX.get(format_suffix(output))
        write_text(output, _render(evaluation, format, arguments.sections))
    print(_render(evaluation, "json" if arguments.json else arguments.format, arguments.sections), end="")


def _render(evaluation: "Evaluation", format: str | None, sections: bool) -> str:
    from embedtool.eval.render import to_csv, to_markdown, to_text

    if format == "json":
        return json.dumps(evaluation.to_dict(), indent=2) + "\n"
    return {"table": to_text, "csv": to_csv, "markdown": to_markdown}[format or "table"](evaluation, sections)


def _list_suites(settings: EvalSettings, as_json: bool) -> None:
    from embedtool.eval.store import Store
    from embedtool.eval.suites import SUITES

    store = Store(settings.data_dir)
    suites = {suite: store.is_at_hand(suite) for suite in SUITES.values()}
    if as_json:
        listed = [
            {**vars(suite), "url": suite.url, "files": suite.files, "at_hand": here}
            for suite, here in suites.items()
        ]
        print_json({"suites": listed})
        return
    rows = [
        [s.name, s.task, f"{s.size:,}", "yes" if here else "no", s.citation] for s, here in suites.items()
    ]
    print(table([["suite", "task", "size", "at hand", "citation"], *rows]))
