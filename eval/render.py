"""An evaluation as terminal text, Markdown or CSV. Tables show points: fractions times 100."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from embedtool.eval.results import Evaluation, Score, fair
from embedtool.eval.statistics import RESAMPLES
from embedtool.io.tables import as_text_cell
from embedtool.io.terminal import p_value, printable, table

_RULES = {
    "skip": "items with an unknown word are skipped",
    "zero": "items with an unknown word score zero",
    "mean": "an unknown word gets the mean vector",
}
_CSV_COLUMNS = (
    *("vectors", "suite", "task", "score", "low", "high", "covered", "total", "oov"),
    *("analogy_vocab", "method", "score_on_all", "3cosadd", "3cosmul"),
    *("common_score", "common_items", "graph_share", "score_outside_graph"),
    *("versus", "difference", "difference_low", "difference_high", "p_value"),
    *("composed", "score_without_composed"),
)


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]  # the header first


def points(value: float | None, sign: str = "") -> str:
    return "n/a" if value is None or math.isnan(value) else f"{100 * value:{sign}.1f}"


def _with_interval(figures: Sequence[float], sign: str = "") -> str:
    value, low, high = figures
    return points(value, sign) + ("" if math.isnan(low) else f" [{points(low, sign)}, {points(high, sign)}]")


def by_suite(evaluation: Evaluation) -> dict[str, list[Score]]:
    return {suite: list(scores) for suite, scores in groupby(evaluation.results, lambda score: score.suite)}


def tables(evaluation: Evaluation, sections: bool = False) -> list[Table]:
    """Those that have something to say."""
    if not (suites := by_suite(evaluation)):
        return []
    names = [score.vectors for score in next(iter(suites.values()))]
    oov = evaluation.results[0].oov

    def grid(title: str, cell: Callable[[Score], str], wanted: Callable[[Score], object]) -> Table:
        rows = [[suite, *map(cell, scores)] for suite, scores in suites.items() if any(map(wanted, scores))]
        return Table(title, [["suite", *names], *rows])

    limit = next((s.details["analogy_vocab"] for s in evaluation.results if "analogy_vocab" in s.details), 0)
    has_edges = any(score.graph_share for score in evaluation.results)
    found = [
        grid(
            "Score × 100 [95% interval] on the items that were no edge of the lexicon "
            "(share of the covered that were)",
            lambda s: (
                _with_interval(fair(s, "score", "low", "high"))
                + ("" if s.graph_share is None else f" ({s.graph_share:.1%})")
            ),
            lambda s: has_edges,
        ),
        grid(
            f"{'The same with the edges,' if has_edges else 'Score × 100 [95% interval]'} and items covered; "
            f"--oov {oov}: {_RULES[oov]}",
            lambda s: f"{_with_interval((s.score, s.low, s.high))} {s.covered}/{s.total}",
            lambda s: True,
        ),
        grid(
            f"Analogies among the first {limit:,} words: 3CosAdd, 3CosMul, and the score on all questions",
            lambda s: ", ".join(points(s.details[key]) for key in ("3cosadd", "3cosmul", "score_on_all")),
            lambda s: "sections" in s.details,
        ),
        grid(
            "Score without the items that have a vector composed of words or n-grams (their number)",
            lambda s: f"{points(s.score_without_composed if s.composed else s.score)} ({s.composed})",
            lambda s: s.composed,
        ),
        _sections(suites if sections else {}, names),
        grid(
            "Score on the items that all sets cover (their number)",
            lambda s: f"{points(s.common_score)} ({s.common_items})",
            lambda s: s.common_items not in (None, s.covered if oov == "skip" else s.total),
        ),
        _differences(evaluation, has_edges),
    ]
    return [each for each in found if len(each.rows) > 1]


def _sections(suites: dict[str, list[Score]], names: list[str]) -> Table:
    rows = [["section", *names]]
    for suite, scores in suites.items():
        for same in zip(*(score.details.get("sections", []) for score in scores), strict=True):
            cells = [
                f"{points(s['3cosadd'])}, {points(s['3cosmul'])} {s['covered']}/{s['total']}" for s in same
            ]
            rows.append([f"{suite}: {same[0]['section']}", *cells])
    return Table("Analogies by section: 3CosAdd, 3CosMul and questions covered", rows)


def _differences(evaluation: Evaluation, has_edges: bool) -> Table:
    rows = [["suite", *dict.fromkeys(f"{c.second} vs {c.first}" for c in evaluation.comparisons)]]
    for suite, comparisons in groupby(evaluation.comparisons, lambda comparison: comparison.suite):
        tests = (fair(each, "difference", "low", "high", "p_value") for each in comparisons)
        cells = [_with_interval(gain, "+") + p_value(p, 2 / RESAMPLES, 3) for *gain, p in tests]
        rows.append([suite, *cells])
    items = "the items that all sets cover" + ", and that were no edge" * has_edges
    return Table(f"Paired differences on {items} [95% interval]", rows)


def to_text(evaluation: Evaluation, sections: bool = False) -> str:
    return "\n\n".join(f"{each.title}\n{table(each.rows)}" for each in tables(evaluation, sections)) + "\n"


def to_markdown(evaluation: Evaluation, sections: bool = False) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (re.sub(r"([\\`*_<>|&~$]|\](?=[(\[]))", r"\\\1", printable(cell)) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    return "\n".join(
        f"{each.title}\n\n{line(header)}{line(['---'] * len(header))}{''.join(map(line, rows))}"
        for each in tables(evaluation, sections)
        for header, *rows in [each.rows]
    )


def to_csv(evaluation: Evaluation, sections: bool = False) -> str:
    """A row a score, as fractions, with its difference from the set of vectors before it."""
    plain, output = evaluation.to_dict(), io.StringIO()
    tests = {(test["suite"], test["second"]): test for test in plain["comparisons"]}
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow([*_CSV_COLUMNS, *["section"] * sections])
    for result in plain["results"]:
        row = dict(result)
        if test := tests.get((result["suite"], result["vectors"])):
            row |= {"versus": test["first"], "difference": test["difference"], "p_value": test["p_value"]}
            row |= {"difference_low": test["low"], "difference_high": test["high"]}
        same = {
            key: result.get(key) for key in ("vectors", "suite", "task", "oov", "analogy_vocab", "method")
        }
        parts = result.get("sections", []) if sections else []
        for each in [row, *({**same, **part, "score": part[result["method"]]} for part in parts)]:
            writer.writerow(_inert(each.get(key)) for key in [*_CSV_COLUMNS, *["section"] * sections])
    return output.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    return as_text_cell(printable(cell))
