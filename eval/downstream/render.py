"""A comparison on a task as a table, for the terminal or the report."""

import html
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from embedtool.io.files import write_text
from embedtool.io.terminal import p_value, printable, table

_LEVEL = 0.05


def _against(summary: Mapping[str, Any], name: str, best: str) -> tuple[str, float | None]:
    for test in chain(summary["comparisons"], *(each["comparisons"] for each in summary["baselines"])):
        if {test["first"], test["second"]} == {name, best}:
            difference = test["difference"] * (1 if test["second"] == name else -1)
            return f"{100 * difference:+.1f}{p_value(test['p_value'], 0.002, 3)}", test["p_value"]
    return "", 0


def _parts(summary: Mapping[str, Any]) -> tuple[str, list[list[str]], str]:
    results, seeds = summary["results"], len(summary["seeds"])
    best, names = max(results, key=lambda row: row["score"])["vectors"], list(results[0]["measures"])
    tests = {row["vectors"]: _against(summary, row["vectors"], best) for row in results}
    rows = [["", *names, "95% interval", "against the best"]]
    for row in [*results, *summary["baselines"]]:
        cells = [f"{100 * value:.1f}" for value in row["measures"].values()]
        cells[0] += "" if row.get("sd") is None else f" ± {100 * row['sd']:.1f}"
        interval = "" if row.get("low") is None else f"{100 * row['low']:.1f} to {100 * row['high']:.1f}"
        name = row.get("vectors") or f"baseline: {row['name']}"
        rows.append([name, *cells, interval, _against(summary, row.get("vectors") or row["name"], best)[0]])
    tied = [name for name, (_, p) in tests.items() if p is None or p >= _LEVEL]
    advice = f"{best} scores highest" + (
        f", but its lead over {', '.join(tied)} may be chance." if tied else "."
    )
    top = max(row["score"] for row in results)
    advice += "".join(
        f" The baseline {row['name']} scores higher still."
        for row in summary["baselines"]
        if row["score"] > top
    )
    heading = (
        f"{summary['task']} on {summary['items']:,} {summary['unit']} of {summary['test']}: "
        f"the mean{' ± standard deviation' * (seeds > 1)} of {seeds} seed{'s' * (seeds > 1)}, × 100"
    )
    method = f"Intervals and paired tests resample the {summary['unit']} and the seeds."
    return printable(heading), rows, printable(f"{advice} {method}" if results[1:] else method)


def to_text(summary: Mapping[str, Any]) -> str:
    heading, rows, advice = _parts(summary)
    return f"{heading}\n{table(rows)}\n\n{advice}"


def add_to_report(summary: Mapping[str, Any], path: Path, key: str) -> None:
    """It replaces an earlier table with that `key`. If there is no report, one is made for it."""
    heading, rows, advice = _parts(summary)
    lines = [
        f"<tr>{''.join(f'<{tag}>{html.escape(printable(cell))}</{tag}>' for cell in row)}</tr>"
        for row, tag in zip(rows, ["th", *["td"] * len(rows)], strict=False)
    ]
    opening = f'<section id="task-{key}">'
    section = (
        f"{opening}<h2>Task: {summary['task']}</h2><p>{html.escape(heading)}</p>"
        f"<table>{''.join(lines)}</table><p>{html.escape(advice)}</p></section>\n"
    )
    if path.exists():
        page = re.sub(f"{opening}.*\n", "", path.read_text("utf-8"))
    else:
        template = (Path(__file__).parents[1] / "report/page.html").read_text("utf-8")
        head = re.sub("; script-src '.*?'", "", template.partition("{%")[0])
        page = f"{head}<h1>embedtool report</h1>\n</body>\n</html>\n"
    end = next(place for mark in ("<p><small>embedtool ", "</body>", "") if (place := page.rfind(mark)) >= 0)
    write_text(path, page[:end] + section + page[end:])
