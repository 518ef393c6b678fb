"""Tagged documents as one HTML page."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from embedtool.annotations.document import Document
from embedtool.annotations.labels import Span, parse_tags
from embedtool.io.terminal import printable

_COLOURS = ("#e69f00", "#cc3311", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#882255", "#999933")


def to_html(documents: Sequence[Document], tags: Sequence[str], has_spans: bool) -> str:
    types = sorted({label.type for label in parse_tags(tags) if label.type} if has_spans else tags)
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "\n".join(map(printable, str(value).replace("\t", " ").split("\n"))),
    )
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        colours={name: _COLOURS[number % len(_COLOURS)] for number, name in enumerate(types)},
        documents=[(each.name, _stretches(each, each.marked(has_spans)), _tree(each)) for each in documents],
        has_attention=any(each.attention for each in documents),
    )


def _stretches(document: Document, spans: Sequence[Span]) -> list[tuple[str | None, list[dict[str, Any]]]]:
    """The type (or None) and the words of each span, and of the text between spans."""
    owners = {place: span for span in spans for place in range(span.start, span.end)}
    words: list[dict[str, Any]] = [
        {
            "before": document.text[document.offsets[i - 1][1] if i else start : start],
            "text": document.text[start:end],
        }
        for i, (start, end) in enumerate(document.offsets)
    ]
    if document.attention:
        strengths = np.abs(document.attention)
        shades = (strengths - strengths.min()) / max(np.ptp(strengths), 1e-6)
        for word, scale, shade in zip(words, document.attention, shades, strict=True):
            word.update(attention=f"{scale:.3f}", shade=f"{0.3 * shade:.2f}")
    return [
        (span.type if span else None, [words[place] for place in places])
        for span, places in groupby(range(len(words)), owners.get)
    ]


def _tree(document: Document) -> list[dict[str, Any]]:
    """The argument from its roots down, as rows with a depth. Stances hang below the major claims."""
    if not any(span.relation for span in document.spans):
        return []
    thesis = next((span.start for span in reversed(document.spans) if span.type == "MajorClaim"), None)
    children: dict[int | None, list[Span]] = {}
    for span in document.spans:
        parent = thesis if span.target is None and span.relation and span.start != thesis else span.target
        children.setdefault(parent, []).append(span)
    rows: list[dict[str, Any]] = []
    waiting = [(span, 0) for span in reversed(children.get(None, []))]
    while waiting:
        span, depth = waiting.pop()
        text = " ".join(document.text[slice(*document.characters(span))].split())
        rows.append({"type": span.type, "relation": span.relation, "text": text, "depth": depth})
        waiting += [(child, depth + 1) for child in reversed(children.get(span.start, []))]
    return rows
