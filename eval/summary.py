"""What an evaluation comes to, in a few sentences."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from embedtool.eval.render import by_suite, points
from embedtool.eval.results import Evaluation, fair
from embedtool.eval.suites import SUITES
from embedtool.io.layout import CONTROLS, STAGES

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


class Summary(NamedTuple):
    best: str | None  # the set to use, if anything tells
    sentences: list[str]


def summary(evaluation: Evaluation) -> Summary:
    """Which set to use, and on what evidence. The corpus's own test counts as much as all suites together."""
    thin = {}
    for suite, scores in by_suite(evaluation).items():
        covered, total = min(score.covered - score.composed for score in scores), scores[0].total
        if covered < max(_FEWEST_ITEMS, _LEAST_SHARE * total):
            thin[suite] = f"{suite} ({covered:,} of {total:,} items)"
    general, own = _mean_gains(evaluation, set(thin)), evaluation.own and _mean_gains(evaluation.own, set())
    gains = {
        pair: _mean([each[pair] for each in (general, own or {}) if pair in each])
        for pair in general | (own or {})
    }
    best, sentences, grounds = None, [], []
    if own and evaluation.own:
        scores = [each for each in evaluation.own.results if each.vectors not in CONTROLS]
        found = ", ".join(f"{each.vectors} {points(each.score)}" for each in scores)
        grounds.append(f"{scores[0].total} abbreviations of the text that were held out ({found})")
    if general:
        counted = [suite for suite in by_suite(evaluation) if suite not in thin]
        has_edges = any(score.graph_share for score in evaluation.results)
        grounds.append(
            (", ".join(counted) if len(counted) < 6 else f"{len(counted)} suites")
            + " (general English)" * all(suite in SUITES for suite in counted)
            + ", without the pairs that were in the lexicon" * has_edges
        )
    if gains:
        best, advice = _advice(gains)
        sentences = [advice, *filter(None, (_over_control(gains, name) for name in CONTROLS))]
        sentences.append(f"These are means with 95% intervals, over {' and over '.join(grounds)}.")
    if thin:
        sentences.append(f"Coverage is too low to judge by {', '.join(thin.values())}.")
    return Summary(best, sentences)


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
    """Of the second set over the first, in both orders."""
    tests: dict[tuple[str, str], list[_Gain]] = {}
    for each in evaluation.comparisons:
        difference, low, high = fair(each, "difference", "low", "high")
        if each.suite not in thin and not math.isnan(difference + low + high):
            tests.setdefault((each.first, each.second), []).append(_Gain(difference, (high - low) / 2))
            tests.setdefault((each.second, each.first), []).append(_Gain(-difference, (high - low) / 2))
    return {pair: _mean(found) for pair, found in tests.items()}


def _mean(gains: list[_Gain]) -> _Gain:
    """Their errors are taken as independent."""
    means, margins = zip(*gains, strict=True)
    return _Gain(sum(means) / len(gains), math.hypot(*margins) / len(gains))


def _advice(gains: dict[tuple[str, str], _Gain]) -> tuple[str, str]:
    names = [
        name for name in dict.fromkeys(name for name, _ in gains) if (name, CONTROLS.get(name)) not in gains
    ]
    rivals = {
        name: {other: gains[other, name] for other in names if (other, name) in gains} for name in names
    }
    if not any(rivals.values()):
        return names[0], f"Only {names[0]} and its control were scored."
    best = max(names, key=lambda name: min((gain.mean for gain in rivals[name].values()), default=-1))
    are_stages = set(names) <= set(STAGES)
    if are_stages:  # each refines the one before, so only evidence goes against it
        unbeaten = [
            name for name in names if all(-each.mean <= each.margin for each in rivals[name].values())
        ]
        best = max(unbeaten or [best], key=STAGES.index)
    other, lead = min(rivals[best].items(), key=lambda rival: rival[1].mean)
    if lead.mean > lead.margin:
        return best, f"Use {best}. It scores highest, {lead} above {other}."
    if are_stages:
        side = "above" if lead.mean >= 0 else "below"
        return (
            best,
            f"Use {best}. No stage is surely better: it is {lead} {side} {other}, which may be chance.",
        )
    return best, f"Use {best} or {other}. The first leads by {lead}, which may be chance."


def _over_control(gains: dict[tuple[str, str], _Gain], control: str) -> str | None:
    if not (gain := gains.get((control, CONTROLS[control]))):
        return None
    change = f"gains {gain} over" if gain.mean >= 0 else f"loses {gain} to"
    doubt = " That may be chance." * (abs(gain.mean) <= gain.margin)
    return f"{CONTROLS[control]} {change} its control, which has its finishing steps but no graph.{doubt}"
