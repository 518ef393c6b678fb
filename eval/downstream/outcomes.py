"""What a run on a task gives, and how the runs of several seeds and sets of vectors are compared."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.eval.statistics import Outcome, paired_test
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors

# From a run's `units`, a row of figures for each item of the test, to its score under each row of weights.
Measure: TypeAlias = Callable[[Array, Array], Array]
Work: TypeAlias = Callable[[Vectors | str, DownstreamSettings], dict[str, Any]]  # of vectors or RANDOM
# Its `units`. It gets the last set of vectors, for the sake of its tokeniser.
Baseline: TypeAlias = Callable[[Vectors | str, DownstreamSettings], list[list[float]]]


@dataclass(frozen=True)
class Task:
    """The first of the `measures` is the score. `run` gives the `units`, and any facts about its training."""

    measures: Mapping[str, Measure]
    items: str  # what a unit is
    run: Work
    ingredients: object  # beside the vectors and the settings
    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    variants: Mapping[str, Work] = field(default_factory=dict)  # further rows, by what their names add


def ratio(above: int, below: int | None = None) -> Measure:
    """The sum of a column over that of another, or else its mean."""

    def measure(units: Array, weights: Array) -> Array:
        total = weights.sum(axis=1) if below is None else weights @ units[:, below]
        return np.asarray(weights @ units[:, above] / np.maximum(total, 1e-12))

    return measure


def _scores(measure: Measure, runs: Sequence[Array]) -> list[float]:
    with np.errstate(invalid="ignore", divide="ignore"):  # equal cosines have no correlation
        return [float(np.nan_to_num(measure(units, np.ones((1, len(units))))[0])) for units in runs]


def _means(task: Task, runs: Sequence[Array]) -> dict[str, float]:
    return {name: statistics.fmean(_scores(measure, runs)) for name, measure in task.measures.items()}


def _outcome(measure: Measure, runs: Sequence[Array], seed: int, number: int) -> Outcome:
    """A resample draws the test's items, alike for all sets, and the seeds of this one."""
    random = np.random.default_rng([seed, number])

    def statistic(weights: Array) -> Array:
        scores = np.array([measure(units, weights) for units in runs])
        return np.asarray(
            np.take_along_axis(scores, random.integers(len(runs), size=scores.shape), 0).mean(0)
        )

    outcome = Outcome(len(runs[0]), len(runs[0]), len(runs[0]), statistic, seed)
    outcome.score = statistics.fmean(_scores(measure, runs))
    return outcome


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value


def _compared(first: str, second: str, outcomes: Mapping[str, Outcome]) -> dict[str, Any]:
    test = map(_known, paired_test(outcomes[first], outcomes[second]))
    return {"first": first, "second": second} | dict(
        zip(("difference", "low", "high", "p_value"), test, strict=True)
    )


def summarise(
    task: Task,
    runs: Mapping[str, Sequence[Mapping[str, Any]]],
    plain: Mapping[str, list[list[float]]],
    seed: int,
) -> dict[str, Any]:
    """`runs` has, for each set of vectors, the run of each seed, and `plain` each baseline's units."""
    (title, measure), *_ = task.measures.items()
    results, outcomes = [], {}
    for number, (name, own) in enumerate(runs.items()):
        units = [np.array(run["units"], float) for run in own]
        outcome = outcomes[name] = _outcome(measure, units, seed, number)
        values, (low, high) = _scores(measure, units), outcome.interval()
        results.append(
            {
                "vectors": name,
                "score": outcome.score,
                "sd": statistics.stdev(values) if values[1:] else None,
                "low": _known(low),
                "high": _known(high),
                "values": values,
                "measures": _means(task, units),
                "runs": [{key: value for key, value in run.items() if key != "units"} for run in own],
            }
        )
    comparisons, baselines = [_compared(*names, outcomes) for names in combinations(outcomes, 2)], []
    for name, rows in plain.items():
        both = outcomes | {name: _outcome(measure, units := [np.array(rows, float)], seed, len(runs))}
        low, high = both[name].interval()
        figures = {
            "score": both[name].score,
            "low": _known(low),
            "high": _known(high),
            "measures": _means(task, units),
        }
        baselines.append(
            {"name": name, **figures, "comparisons": [_compared(name, each, both) for each in runs]}
        )
    items = {"unit": task.items, "items": outcome.units}
    return {"measure": title, **items, "results": results, "comparisons": comparisons, "baselines": baselines}
