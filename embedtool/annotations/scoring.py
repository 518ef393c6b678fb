"""Scores of tokens, components and relations (Eger et al. 2017)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from embedtool.annotations.document import Document
from embedtool.annotations.labelled import Labelled
from embedtool.annotations.labels import Span
from embedtool.errors import EmbedtoolError, quoted

Item = TypeVar("Item")
Match = Callable[[Span, Span], bool]


class _Relation(NamedTuple):
    source: Span
    target: Span | None  # None is the root
    is_dangling: bool


def _overlap(first: Span, second: Span) -> float:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared / max(first.end - first.start, second.end - second.start)


_LEVELS: dict[str, Match] = {
    "exact": lambda first, second: _overlap(first, second) == 1,
    "half": lambda first, second: _overlap(first, second) > 0.5,
}


def token_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    """Macro-F1 is the mean over the tags that either side uses. The confusion matrix has gold rows."""
    both = [[tag for document in side for tag in document.tags] for side in (gold, predicted)]
    tags = sorted({*both[0], *both[1]})
    numbers = {tag: number for number, tag in enumerate(tags)}
    confusion = np.zeros((len(tags), len(tags)), np.int64)
    np.add.at(confusion, tuple([numbers[tag] for tag in side] for side in both), 1)
    right, support, chosen = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = 2 * right / (support + chosen)
    columns = {
        "precision": right / np.maximum(chosen, 1),
        "recall": right / np.maximum(support, 1),
        "f1": f1,
        "support": support,
    }
    return {
        "tokens": int(support.sum()),
        "accuracy": float(right.sum() / support.sum()),
        "macro_f1": float(f1.mean()),
        "classes": {
            tag: {name: values[i].item() for name, values in columns.items()} for tag, i in numbers.items()
        },
        "confusion": {"tags": tags, "matrix": confusion.tolist()},
    }


def all_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    spans = [(first.spans, second.spans) for first, second in zip(gold, predicted, strict=True)]
    relations = [(_relations(first), _relations(second)) for first, second in spans]
    return {
        **token_scores(gold, predicted),
        "component_f1": {name: _counts(spans, _same_component, match) for name, match in _LEVELS.items()},
        "relation_f1": {name: _counts(relations, _same_relation, match) for name, match in _LEVELS.items()},
        "has_relations": all(
            any(span.relation for document in side for span in document.spans) for side in (gold, predicted)
        ),
    }


def document_counts(gold: Document, predicted: Document) -> list[int]:
    """The right tags and all tags, and the numerator and denominator of the F1 of exact spans."""
    wanted, found = ({(span.start, span.end, span.type) for span in each.spans} for each in (gold, predicted))
    right = sum(first == second for first, second in zip(gold.tags, predicted.tags, strict=True))
    return [right, len(gold.tags), 2 * len(wanted & found), len(wanted) + len(found)]


def _relations(spans: Sequence[Span]) -> list[_Relation]:
    """A premise goes to its target, a claim to the last major claim, and any other span to the root."""
    by_start = {span.start: span for span in spans}
    thesis = next((span for span in reversed(spans) if span.type == "MajorClaim"), None)
    return [
        _Relation(span, thesis if span.type == "Claim" else None, False)
        if span.target is None
        else _Relation(span, by_start.get(span.target), span.target not in by_start)
        for span in spans
    ]


def _same_component(first: Span, second: Span, match: Match) -> bool:
    return first.type == second.type and match(first, second)


def _same_relation(first: _Relation, second: _Relation, match: Match) -> bool:
    if first.is_dangling or second.is_dangling or first.source.relation != second.source.relation:
        return False
    targets_agree = (
        match(first.target, second.target)
        if first.target and second.target
        else first.target is second.target
    )
    return targets_agree and _same_component(first.source, second.source, match)


def _counts(
    documents: Sequence[tuple[Sequence[Item], Sequence[Item]]],
    same: Callable[[Item, Item, Match], bool],
    match: Match,
) -> dict[str, float]:
    """Spans never overlap and a match shares over half of both, so an item has at most one."""
    tp = sum(any(same(one, other, match) for other in found) for gold, found in documents for one in gold)
    fn, fp = (sum(len(pair[side]) for pair in documents) - tp for side in range(2))
    return {"tp": tp, "fp": fp, "fn": fn, "f1": 2 * tp / max(2 * tp + fp + fn, 1)}


def check_aligned(gold: Labelled, predicted: Labelled) -> None:
    remedy = "Both must have the same tokens in the same sequences."
    for first, second in zip(gold.documents, predicted.documents, strict=False):
        ours, theirs = first.tokens, second.tokens
        if ours != theirs:
            pairs = enumerate(zip([*ours, None], [*theirs, None], strict=False))
            place = next(place for place, (one, other) in pairs if one != other)
            raise EmbedtoolError(
                f"{_token_at(predicted, second, place)}, but {_token_at(gold, first, place)}. {remedy}"
            )
    if len(gold.documents) != len(predicted.documents):
        raise EmbedtoolError(
            f"{gold.name} has {len(gold.documents):,} sequences, but {predicted.name} has "
            f"{len(predicted.documents):,}. {remedy}"
        )


def _token_at(data: Labelled, document: Document, place: int) -> str:
    token = quoted(document.tokens[place]) if place < len(document.offsets) else "the end of a sequence"
    where = f"line {document.lines[0] + place}" if document.lines else f"token {place + 1} of {document.name}"
    if place < len(document.lines):
        where = f"line {document.lines[place]}"
    return f"{data.name}, {where} has {token}"
