"""Scores and comparisons as terminal tables, and a comparison as a plot."""

from collections.abc import Mapping
from typing import IO, Any

from embedtool.io.terminal import chart_text, p_value, printable, table

_WIDEST_CONFUSION = 25
_TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "component_f1_exact": "component F1, exact",
    "component_f1_half": "component F1, half",
}


def score_tables(scores: Mapping[str, Any]) -> str:
    classes = [
        [tag, *(f"{100 * found[key]:.1f}" for key in ("precision", "recall", "f1")), f"{found['support']:,}"]
        for tag, found in scores["classes"].items()
    ]
    parts = [
        f"{scores['tokens']:,} tokens: accuracy {100 * scores['accuracy']:.2f}, "
        f"macro-F1 {100 * scores['macro_f1']:.2f}",
        table([["tag", "precision", "recall", "F1", "in gold"], *classes]),
    ]
    tags, matrix = scores["confusion"]["tags"], scores["confusion"]["matrix"]
    if len(tags) <= _WIDEST_CONFUSION:
        rows = [[tag, *map(str, row)] for tag, row in zip(tags, matrix, strict=True)]
        parts.append(table([["gold \\ predicted", *tags], *rows]))
    else:
        parts.append(f"The confusion matrix of {len(tags)} tags is too wide to show. --json has it.")
    counts = [
        [f"{kind}, {level}", *(str(found[key]) for key in ("tp", "fp", "fn")), f"{100 * found['f1']:.2f}"]
        for kind in ("component", "relation")[: 1 + scores["has_relations"]]
        for level, found in scores[f"{kind}_f1"].items()
        if found["tp"] + found["fp"] + found["fn"]
    ]
    return "\n\n".join(parts + [table([["match", "TP", "FP", "FN", "F1"], *counts])] * bool(counts))


def _cell(spread: Mapping[str, Any]) -> str:
    deviation = "" if spread["sd"] is None else f" ± {100 * spread['sd']:.1f}"
    return f"{100 * spread['mean']:.1f}{deviation}{p_value(spread.get('p_value'), 0.01, 2)}"


def _shown_part(summary: Mapping[str, Any]) -> str:
    return "test" if summary["results"][0]["test"] else "dev"


def comparison_table(summary: Mapping[str, Any]) -> str:
    results, part = summary["results"], _shown_part(summary)
    columns = dict.fromkeys([("dev", "macro_f1"), *((part, name) for name in results[0][part])])
    searched = ["hidden", "dropout", "batch_size"] * (len(results[0]["trials"]) > 1)
    rows = [
        [
            row["name"],
            *(str(row["settings"][key]) for key in searched),
            *(_cell(row[p][name]) for p, name in columns),
        ]
        for row in results
    ]
    header = ["", *searched, *(f"{p} {_TITLES[name]}" for p, name in columns)]
    note = " p is Welch's test against it, over the seeds." if part == "test" else ""
    return (
        f"Mean ± standard deviation over {len(summary['seeds'])} seeds, × 100\n{table([header, *rows])}\n\n"
        f"Selected on dev macro-F1: {printable(summary['selected'])}.{note}"
    )


def plot_comparison(summary: Mapping[str, Any], file: IO[bytes]) -> None:
    """A panel a measure, with a dot for each seed and a bar at their mean."""
    from matplotlib.figure import Figure

    results, part = summary["results"], _shown_part(summary)
    names = [name for name in results[0][part] if name != "component_f1_half"]
    figure = Figure(figsize=(11, 1.2 + 0.35 * len(results)), layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for panel, name in zip(panels, names, strict=True):
        for place, row in enumerate(results):
            values = [100 * value for value in row[part][name]["values"]]
            colour = "#d55e00" if row["name"] == summary["selected"] else "#0072b2"
            panel.plot(values, [place] * len(values), "o", color=colour, alpha=0.5, markersize=5)
            panel.plot(
                100 * row[part][name]["mean"], place, "|", color=colour, markersize=16, markeredgewidth=2
            )
        panel.set_title(f"{part} {_TITLES[name]}", size=10)
        panel.grid(axis="x", color="#e5e5e5")
    panels[0].set_yticks(range(len(results)), [chart_text(row["name"], 60) for row in results])
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    figure.supxlabel("A dot is a seed, and a bar their mean. Orange was selected on dev.", size=9)
    figure.savefig(file, format="png", dpi=120)
