"""What an evaluation comes to, in a few sentences."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from embedtool.eval.render import by_suite, points
from embedtool.eval.results import Evaluation, fair
from embedtool.eval.suites import SUITES
from embedtool.io.layout import CONTROLS

_FEWEST_ITEMS, _LEAST_SHARE = 20, 0.25  # that a suite must have covered, to count


class _Gain(NamedTuple):
    """A mean over suites, and half the width of its 95% interval."""

    mean: float
    margin: float

    def __str__(self) -> str:
        return f"{points(abs(self.mean))} ± {points(self.margin)} points"


def tested_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Each two sets, except that a control is tested only against its stage."""
    bound = {name: CONTROLS[name] for name in names if CONTROLS.get(name) in names}
    return [
        (first, second)
        for first, second in combinations(names, 2)
        if not bound.keys() & {first, second} or second == bound.get(first) or first == bound.get(second)
    ]


def summary(evaluation: Evaluation) -> list[str]:
    """Which set to use, what each stage gained over its control, and where the suites can say nothing."""
    thin = {}
    for suite, scores in by_suite(evaluation).items():
        covered, total = min(score.covered - score.composed for score in scores), scores[0].total
        if covered < max(_FEWEST_ITEMS, _LEAST_SHARE * total):
            thin[suite] = f"{suite} ({covered:,} of {total:,} items)"
    gains = _mean_gains(evaluation, set(thin))
    sentences = []
    if gains:
        sentences = [_advice(gains), *filter(None, (_over_control(gains, name) for name in CONTROLS))]
        counted = [suite for suite in by_suite(evaluation) if suite not in thin]
        has_edges = any(score.graph_share for score in evaluation.results)
        sentences.append(
            f"These are means over {', '.join(counted) if len(counted) < 6 else f'{len(counted)} suites'}"
            f"{', without the pairs that were in the lexicon' * has_edges}, with 95% intervals."
            + " They test general English: for a domain, add rated pairs of its own with --suite."
            * all(suite in SUITES for suite in counted)
        )
    if thin:
        sentences.append(f"Coverage is too low to judge by {', '.join(thin.values())}.")
    return sentences


def span_summary(record: Mapping[str, Any]) -> list[str]:
    """How the text vectors of that record did on the spans that were held out of their training."""
    if not (test := record.get("held_out")):
        return []
    mrr = {name: points(score) for name, score in test["mrr"].items()}
    lead = _Gain(test["mrr"]["fused"] - test["mrr"]["BM25"], test["margins"]["fused"])
    return [
        f"In finding the passages of {test['spans']} held-out spans among {test['passages']:,}, the text "
        f"vectors have a mean reciprocal rank of {mrr['vectors']}, and BM25 {mrr['BM25']}. Search uses both, "
        f"and has {mrr['fused']}, which is {lead} {'above' if lead.mean >= 0 else 'below'} BM25."
    ]


def _mean_gains(evaluation: Evaluation, thin: set[str]) -> dict[tuple[str, str], _Gain]:
    """Of the second set over the first, in both orders. The suites' errors are taken as independent."""
    tests: dict[tuple[str, str], list[list[float]]] = {}
    for each in evaluation.comparisons:
        if each.suite not in thin and not math.isnan(sum(test := fair(each, "difference", "low", "high"))):
            tests.setdefault((each.first, each.second), []).append(test)
    gains = {}
    for (first, second), found in tests.items():
        mean = sum(difference for difference, _, _ in found) / len(found)
        margin = math.hypot(*((high - low) / 2 for _, low, high in found)) / len(found)
        gains[first, second], gains[second, first] = _Gain(mean, margin), _Gain(-mean, margin)
    return gains


def _advice(gains: dict[tuple[str, str], _Gain]) -> str:
    names = [
        name for name in dict.fromkeys(name for name, _ in gains) if (name, CONTROLS.get(name)) not in gains
    ]
    rivals = {
        name: {other: gains[other, name] for other in names if (other, name) in gains} for name in names
    }
    if not any(rivals.values()):
        return f"Only {names[0]} and its control were scored."
    best = max(names, key=lambda name: min((gain.mean for gain in rivals[name].values()), default=-1))
    other, lead = min(rivals[best].items(), key=lambda rival: rival[1].mean)
    if lead.mean > lead.margin:
        return f"Use {best}. It scores highest, {lead} above {other}."
    return f"Use {best} or {other}. The first leads by {lead}, which may be chance."


def _over_control(gains: dict[tuple[str, str], _Gain], control: str) -> str | None:
    if not (gain := gains.get((control, CONTROLS[control]))):
        return None
    change = f"gains {gain} over" if gain.mean >= 0 else f"loses {gain} to"
    doubt = " That may be chance." * (abs(gain.mean) <= gain.margin)
    return f"{CONTROLS[control]} {change} its control, which has its finishing steps but no graph.{doubt}"
