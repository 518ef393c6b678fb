"""Tag schemes, and the spans that tags stand for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

OUTSIDE = "O"
PLAIN, BIO, IOB1 = "plain", "BIO", "IOB1"
UNTYPED = "untyped"  # the type of a span whose tags are a bare B and I
_PREFIXES = {"B": "B", "S": "B", "U": "B", "I": "I", "E": "I", "L": "I"}
_LABEL = re.compile(r"([BIESUL])-(\S+?)(?::(-?\d{1,9}):(\w+))?(?::(For|Against|Support|Attack))?")


@dataclass(frozen=True)
class Span:
    """Tokens `start` up to `end`. `target` is the first token of the span that it supports or attacks."""

    start: int
    end: int
    type: str
    relation: str | None = None
    target: int | None = None


class Label(NamedTuple):
    prefix: str
    type: str = ""
    relation: str | None = None
    number: int | None = None

    @property
    def tag(self) -> str:
        return self.prefix if self.type in ("", UNTYPED) else f"{self.prefix}-{self.type}"


def parse_label(text: str) -> Label | None:
    """`O`, `B`, `B-Claim:For`, `I-Premise:-1:Support` and the like. Anything else gives None."""
    if match := _LABEL.fullmatch(text):
        return Label(_PREFIXES[match[1]], match[2], match[4] or match[5], int(match[3]) if match[3] else None)
    if text in _PREFIXES:
        return Label(_PREFIXES[text], UNTYPED)
    return Label(OUTSIDE) if text == OUTSIDE else None


def is_untyped(labels: Sequence[str]) -> bool:
    """Whether they are B, I and O with no type. Such letters are also among other sets of tags."""
    used = set(labels)
    letters = {*_PREFIXES, OUTSIDE, "b", "i", "o", "0"}  # as they may be mistyped
    is_bare = 10 * sum(label in letters for label in labels) > 9 * len(labels)
    has_types = any(map(_LABEL.fullmatch, used))
    return is_bare and not has_types and len(used & {"B", "I", OUTSIDE}) > 1


def marks_spans(labels: Sequence[str]) -> bool:
    """Whether labels are meant as B, I and O, even if some are mistyped."""
    parsed = [None if label in _PREFIXES else parse_label(label) for label in labels if label]
    return (
        is_untyped(labels)
        or 2 * sum(map(bool, parsed)) > len(parsed)
        or len({label for label in parsed if label and label.type}) > 1
    )


def openings(labels: Sequence[Label]) -> list[int]:
    """The places where a type begins, whatever the prefix says."""
    return [i for i, label in enumerate(labels) if label.type and (not i or labels[i - 1].type != label.type)]


def with_beginnings(labels: Sequence[Label]) -> list[Label]:
    """IOB1 as BIO: an I that continues nothing begins a span."""
    changed = list(labels)
    for place in openings(labels):
        changed[place] = labels[place]._replace(prefix="B")
    return changed


def find_spans(labels: Sequence[Label], absolute: bool = True) -> list[Span]:
    """A span runs from a B to the next B or O. A label's number counts tokens from 1, or else spans."""
    edges = [place for place, label in enumerate(labels) if label.prefix != "I"] + [len(labels)]
    spans = [
        Span(start, end, labels[start].type, labels[start].relation)
        for start, end in pairwise(edges)
        if labels[start].prefix == "B"
    ]
    for index, span in enumerate(spans):
        if (number := labels[span.start].number) is not None:
            by_distance = spans[index + number].start if 0 <= index + number < len(spans) else -1
            spans[index] = replace(span, target=number - 1 if absolute else by_distance)
    return spans


def parse_tags(tags: Iterable[str]) -> list[Label]:
    return [parse_label(tag) or Label(OUTSIDE) for tag in tags]


def tags_of(spans: Iterable[Span], length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for span in spans:
        first, rest = Label("B", span.type).tag, Label("I", span.type).tag
        tags[span.start : span.end] = [first] + [rest] * (span.end - span.start - 1)
    return tags
