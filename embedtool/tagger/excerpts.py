"""Excerpts of long training documents, so that a tagger does not lean on the shape of a whole one."""

from itertools import pairwise
from random import Random

from embedtool.annotations.document import SENTENCE_ENDS, Document

_AT_AN_ARGUMENT, _ELSEWHERE = 0.85, 0.15  # the chances of a cut between two sentences


def excerpts(document: Document, random: Random) -> list[slice]:
    """Its paragraphs. If it marks none, runs of sentences that mostly end where its linked spans do."""
    if len(paragraphs := document.sequences("paragraph")) > 1:
        return paragraphs
    tokens, ends = document.tokens, {span.start: span.end for span in document.spans}
    links = [
        (min(span.start, span.target), max(span.end, ends[span.target]))
        for span in document.spans
        if span.target is not None and span.target in ends
    ]
    bounds = [
        0,
        *(place for place in range(1, len(tokens)) if tokens[place - 1] in SENTENCE_ENDS),
        len(tokens),
    ]
    cuts = [0]
    for before, place, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        if not any(start < place < end for start, end in [*links, *ends.items()]):
            is_edge = any(before < end <= place or place <= start < after for start, end in links)
            cuts += [place] * (random.random() < (_AT_AN_ARGUMENT if is_edge else _ELSEWHERE))
    return [slice(*pair) for pair in pairwise([*cuts, len(tokens)])] if cuts[1:] else []
