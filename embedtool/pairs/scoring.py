"""Scores of emotion-cause pairs, and of argument links."""

from collections.abc import Callable, Sequence
from typing import Any

from embedtool.annotations.document import Document
from embedtool.annotations.scoring import all_scores
from embedtool.annotations.segmented import Segmented
from embedtool.errors import EmbedtoolError, quoted
from embedtool.pairs.arguments import span_groups

PARTS = {"pair": slice(2), "emotion": slice(1), "cause": slice(1, 2)}
_SUBSETS: dict[str, Callable[[int], bool]] = {"one_pair": lambda n: n == 1, "several_pairs": lambda n: n > 1}


def _counts(gold: set[Any], found: set[Any]) -> dict[str, float]:
    tp = len(gold & found)
    return {
        "precision": tp / max(len(found), 1),
        "recall": tp / max(len(gold), 1),
        "f1": 2 * tp / max(len(gold) + len(found), 1),
        "tp": tp,
        "fp": len(found) - tp,
        "fn": len(gold) - tp,
    }


def pair_scores(gold: Sequence[Segmented], predicted: Sequence[Segmented]) -> dict[str, Any]:
    """Counts are pooled over documents. An emotion or a cause is a clause that some pair names as such."""

    def over(places: Sequence[int]) -> dict[str, Any]:
        scores = {
            name: _counts(
                *({(i, p[part]) for i in places for p in side[i].pairs} for side in (gold, predicted))
            )
            for name, part in PARTS.items()
        }
        return {"documents": len(places), **scores}

    subsets = {
        name: over([place for place, document in enumerate(gold) if holds(len(document.pairs))])
        for name, holds in _SUBSETS.items()
    }
    return {**over(range(len(gold))), **subsets}


def matched(gold: Sequence[Segmented], predicted: Sequence[Segmented]) -> list[Segmented]:
    """The predictions in the order of the gold documents, found by their IDs."""
    remedy = "Both files must have the same documents."
    waiting: dict[str, list[Segmented]] = {}
    for document in predicted:
        waiting.setdefault(document.name, []).append(document)
    found = []
    for document in gold:
        name = f"{document.place}: document {quoted(document.name)}"
        if not waiting.get(document.name):
            raise EmbedtoolError(f"{name} is not among the predictions. {remedy}")
        found.append(other := waiting[document.name].pop(0))
        if len(other.segments) != len(document.segments):
            raise EmbedtoolError(f"{name} has another number of clauses at {other.place}. {remedy}")
    if extra := next((rest[0] for rest in waiting.values() if rest), None):
        raise EmbedtoolError(f"{extra.place}: document {quoted(extra.name)} has no gold pairs. {remedy}")
    return found


def link_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Any]:
    """`pair` scores targets without their labels. The baselines are rules applied to the gold components."""

    def links(documents: Sequence[Document]) -> set[tuple[int, int, int | None]]:
        return {
            (i, s.start, s.target) for i, d in enumerate(documents) for s in d.spans if s.target is not None
        }

    previous, first_claim = set(), set()
    for number, document in enumerate(gold):
        for before, span in zip(document.spans, document.spans[1:], strict=False):
            if span.target is not None:
                previous.add((number, span.start, before.start))
        for _, spans in span_groups(document, "paragraph"):
            claim = next((span.start for span in spans if span.type == "Claim"), None)
            first_claim |= {(number, span.start, claim) for span in spans if span.target is not None}
    right = links(gold)
    return {
        "documents": len(gold),
        "pair": _counts(right, links(predicted)),
        "baselines": {
            "previous_component": _counts(right, previous),
            "first_claim": _counts(right, first_claim),
        },
        "relation_f1": all_scores(gold, predicted)["relation_f1"],
    }
