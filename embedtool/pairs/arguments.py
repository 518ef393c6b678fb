"""Essays as the ranker's documents, whose segments are argument components, and back."""

from collections.abc import Sequence
from dataclasses import replace

from embedtool.annotations.document import Document
from embedtool.annotations.labels import Span
from embedtool.annotations.segmented import Segmented
from embedtool.errors import EmbedtoolError
from embedtool.pairs.examples import Inventory

_LEAD_IN = 12  # tokens before a component, which hold cues such as "because" and "Secondly"
_BOUNDARY = "<component>"


def span_groups(document: Document, unit: str) -> list[tuple[int, list[Span]]]:
    """The first token and the spans of each sequence that has any."""
    groups = [
        (part.start, [span for span in document.spans if part.start <= span.start < part.stop])
        for part in document.sequences(unit)
    ]
    return [(start, spans) for start, spans in groups if spans]


def check_targets(name: str, documents: Sequence[Document]) -> None:
    for document in documents:
        starts = {span.start for span in document.spans}
        for span in document.spans:
            if span.target is not None and (span.target not in starts or span.target == span.start):
                where = f"line {document.lines[span.start]}" if document.lines else document.name
                raise EmbedtoolError(
                    f"{name}, {where}: the link of this {span.type} names no other component. Its number "
                    "is a distance in components in .dat, and the target's first token in .abs."
                )


def links_stay_in_paragraphs(documents: Sequence[Document]) -> bool:
    return all(
        span.target in (None, *(other.start for other in spans))
        for document in documents
        for _, spans in span_groups(document, "paragraph")
        for span in spans
    )


def to_segmented(document: Document, unit: str) -> list[Segmented]:
    tokens, found = document.tokens, []
    for start, spans in span_groups(document, unit):
        places = {span.start: place for place, span in enumerate(spans)}
        segments = [
            [*tokens[max(end, span.start - _LEAD_IN) : span.start], _BOUNDARY, *tokens[span.start : span.end]]
            for end, span in zip([start, *(span.end for span in spans)], spans, strict=False)
        ]
        labelled = [(place, span.target, span.relation) for place, span in enumerate(spans) if span.relation]
        pairs = {(i, places[to]): label for i, to, label in labelled if to is not None and to in places}
        stances = {i: label for i, to, label in labelled if to is None}
        found.append(Segmented(document.name, segments, pairs, [span.type for span in spans], stances))
    return found


def with_links(document: Document, parts: Sequence[Segmented], inventory: Inventory) -> Document:
    """`parts` are the predictions for `to_segmented(document)`.

    A premise that its sequence gives no target points to the nearest span of a type that has no link.
    """
    roots, linked = [span for span in document.spans if span.type not in inventory.targets], []
    for (_, spans), part in zip(span_groups(document, inventory.unit), parts, strict=True):
        links = {source: (label, spans[target].start) for (source, target), label in part.pairs.items()}
        for place, span in enumerate(spans):
            relation, target = links.get(place, (part.stances.get(place), None))
            if target is None and roots and (allowed := inventory.targets.get(span.type)):
                _, _, target = min((r.type not in allowed, abs(r.start - span.start), r.start) for r in roots)
                relation = inventory.link_labels[0]
            linked.append(replace(span, relation=relation, target=target))
    return replace(document, spans=linked)
