"""What an evaluation gives. Scores are fractions, and NaN where there was too little to score."""

import math
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Score:
    """One set of vectors on one suite."""

    vectors: str
    suite: str
    task: str
    score: float
    low: float  # of the 95% interval
    high: float
    covered: int
    total: int
    oov: str
    composed: int = 0  # items that are covered by a vector made of words or n-grams
    score_without_composed: float | None = None
    common_score: float | None = None  # on the items that every set of vectors covers
    common_items: int | None = None
    graph_share: float | None = None  # of the covered items that were edges of this set's lexicon
    score_outside_graph: float | None = None
    low_outside_graph: float | None = None
    high_outside_graph: float | None = None
    details: dict[str, Any] = field(default_factory=dict)  # what only this task has, such as `sections`


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`second` less `first`, on the items that every set of vectors covers."""

    suite: str
    first: str
    second: str
    items: int
    difference: float
    low: float
    high: float
    p_value: float
    # The same without the items that were edges of a lexicon, if any set has one.
    difference_outside_graph: float | None = None
    low_outside_graph: float | None = None
    high_outside_graph: float | None = None
    p_value_outside_graph: float | None = None


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    results: list[Score]
    comparisons: list[Comparison]
    missing: dict[str, str]  # the suites that could not be had, and why
    own: "Evaluation | None" = None  # on the abbreviations of the corpus that SemGCN was not given

    def score(self, suite: str, vectors: str | None = None) -> float:
        """The score on `suite` of the named set of vectors, or else of the last."""
        scores = [r.score for r in self.results if r.suite == suite and vectors in (None, r.vectors)]
        if not scores:
            raise KeyError((suite, vectors))
        return scores[-1]

    def to_dict(self) -> dict[str, Any]:
        """As `embedtool eval --json` prints it: `details` merged into each result, and None for NaN."""
        plain = asdict(replace(self, own=None))
        plain["own"] = self.own and self.own.to_dict()
        for result in plain["results"]:
            result.update(result.pop("details"))
        return {key: _without_nan(value) for key, value in plain.items()}

    @classmethod
    def _from_dict(cls, plain: dict[str, Any]) -> "Evaluation":
        has_graph = any(result.get("graph_share") is not None for result in plain["results"])

        def restore(kind: Any, values: dict[str, Any]) -> Any:
            known = {
                f.name: math.nan if values[f.name] is None and f.type is float else values[f.name]
                for f in fields(kind)
                if f.name in values
            }
            known |= {
                name: math.nan for name in known if has_graph and "outside" in name and known[name] is None
            }
            details = {key: value for key, value in values.items() if key not in known}
            return kind(**known, **({"details": details} if details else {}))

        return cls(
            results=[restore(Score, result) for result in plain["results"]],
            comparisons=[restore(Comparison, comparison) for comparison in plain["comparisons"]],
            missing=plain["missing"],
            own=plain.get("own") and cls._from_dict(plain["own"]),
        )


def fair(result: Score | Comparison, *names: str) -> list[float]:
    """Those figures, without the items that a lexicon gave away."""
    found = (getattr(result, f"{name}_outside_graph") for name in names)
    return [
        getattr(result, name) if value is None else value for name, value in zip(names, found, strict=True)
    ]


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
