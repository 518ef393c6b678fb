"""The ranker's scores as terminal tables."""

from collections.abc import Mapping
from typing import Any

from embedtool.io.terminal import table

_MEASURES = ("precision", "recall", "f1")
_HEADER = ["", "precision", "recall", "F1"]


def _row(name: str, counts: Mapping[str, float]) -> list[str]:
    return [name, *(f"{100 * counts[key]:.1f}" for key in _MEASURES)]


def score_table(scores: Mapping[str, Any]) -> str:
    if "baselines" in scores:
        rows = [_row("targets", scores["pair"])]
        rows += [_row(f"rule: {name.replace('_', ' ')}", c) for name, c in scores["baselines"].items()]
        relations = ", ".join(f"{100 * c['f1']:.1f} ({level})" for level, c in scores["relation_f1"].items())
        ending = f"\nRelation F1, with labels and stances: {relations}"
    else:
        rows, ending = [_row(name, scores[name]) for name in ("pair", "emotion", "cause")], ""
        for name in ("one_pair", "several_pairs"):
            if count := scores[name]["documents"]:
                rows.append(
                    _row(f"pair, in the {count:,} with {name.replace('_', ' ')}", scores[name]["pair"])
                )
    return f"{scores['documents']:,} documents\n{table([_HEADER, *rows])}{ending}"


def crossval_table(summary: Mapping[str, Any]) -> str:
    rows = [
        [
            *_row(f"fold {each['fold']}", each["test"]["pair"]),
            str(each["best_epoch"]),
            f"{each['seconds']:.0f}",
        ]
        for each in summary["folds"]
    ]
    means = [_row(name.replace("_", " "), counts) for name, counts in summary["mean"].items()]
    spread = (
        "" if summary["pair_f1_sd"] is None else f" Pair F1 varies by ±{100 * summary['pair_f1_sd']:.1f}."
    )
    return (
        f"{table([['pairs', *_HEADER[1:], 'epoch', 'seconds'], *rows])}\n\n"
        f"The mean of {len(rows)} folds.{spread}\n{table([_HEADER, *means])}"
    )
