"""The settings that a comparison tries, and what their results add up to."""

import itertools
import math
import random
import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from scipy.stats import ttest_ind

from embedtool.errors import EmbedtoolError, quoted
from embedtool.settings.options import deciding
from embedtool.settings.tasks import TagFileSettings, TaggerSettings

_SEARCHED = ("hidden", "dropout", "batch_size")
_FIXED = {"ignore_header_count", "device", *(setting.name for setting in fields(TagFileSettings))}
_VARIABLE = [setting.name for setting in fields(TaggerSettings) if setting.name not in _FIXED]


class Candidate(NamedTuple):
    """A row of the comparison. It has one trial, or one for each draw of the random search."""

    name: str
    vectors: str
    trials: list[TaggerSettings]


def plan(
    vectors: Sequence[str], base: TaggerSettings, vary: Mapping[str, Sequence[Any]], search: int
) -> list[Candidate]:
    """Every combination, once. All get the same draws, so that none is luckier than another."""
    if search < 0:
        raise EmbedtoolError(f"--search must be at least 0, not {search}.")
    for name, values in vary.items():
        if name not in _VARIABLE or not values:
            raise EmbedtoolError(
                f"--vary needs SETTING=A,B, not {quoted(name)}. Settings: {', '.join(_VARIABLE)}."
            )
    generator = random.Random(base.seed)
    draws: list[dict[str, Any]] = [
        {
            "hidden": generator.choice([50, 75, 100, 125, 150, 200]),
            "dropout": round(generator.uniform(0.1, 0.6), 2),
            "batch_size": generator.choice([4, 8, 16, 32]),
        }
        for _ in range(search)
    ] or [{}]
    candidates = {}
    for source, *values in itertools.product(vectors, *vary.values()):
        changes = dict(zip(vary, values, strict=True))
        effective = deciding(replace(base, **changes))
        changes = {name: value for name, value in changes.items() if name in effective}
        name = " ".join([source, *(f"{key}={value}" for key, value in changes.items())])
        candidates[name] = Candidate(name, source, [replace(base, **{**draw, **changes}) for draw in draws])
    return list(candidates.values())


def headline(scores: Mapping[str, Any], has_spans: bool) -> dict[str, float]:
    components = {f"component_f1_{level}": counts["f1"] for level, counts in scores["component_f1"].items()}
    return {
        "accuracy": scores["accuracy"],
        "macro_f1": scores["macro_f1"],
        **(components if has_spans else {}),
    }


def _spread(runs: Sequence[Mapping[str, Any]], part: str) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "mean": statistics.fmean(values),
            "sd": statistics.stdev(values) if values[1:] else None,
            "values": values,
        }
        for name in runs[0].get(part, ())
        for values in [[run[part][name] for run in runs]]
    }


def _dev_mean(summary: Mapping[str, Any]) -> float:
    return float(summary["dev"]["macro_f1"]["mean"])


def summarise(results: Mapping[str, Sequence[Sequence[Mapping[str, Any]]]]) -> dict[str, Any]:
    """`results` has the runs of each seed of each trial of each candidate. Only dev macro-F1 selects."""
    rows = []
    for name, trials in results.items():
        summaries = [
            {"settings": runs[0]["settings"], "dev": _spread(runs, "dev"), "test": _spread(runs, "test")}
            for runs in trials
        ]
        searched = [{**{key: s["settings"][key] for key in _SEARCHED}, "dev": s["dev"]} for s in summaries]
        rows.append({"name": name, **max(summaries, key=_dev_mean), "trials": searched})
    best = max(rows, key=_dev_mean)
    for row in rows:
        for name, spread in row["test"].items():
            spread["p_value"] = (
                None if row is best else _welch(spread["values"], best["test"][name]["values"])
            )
    return {"selected": best["name"], "results": rows}


def _welch(first: Sequence[float], second: Sequence[float]) -> float | None:
    with warnings.catch_warnings(action="ignore"):  # one seed, or equal scores, give NaN
        value = float(ttest_ind(first, second, equal_var=False).pvalue)
    return None if math.isnan(value) else value
