"""A second task in training: where each span's target lies, and how the two are related.

A claim is what premises point at, so the network that knows the links types the spans better.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from embedtool.annotations.document import Document

_BACK, _AHEAD = 4, 2  # spans. A target that is further away counts as this far
_DISTANCES = _BACK + _AHEAD + 2  # with 0 for no target
_DISTANCE_LOSS, _RELATION_LOSS = 0.5, 0.25  # beside 1 for the token's tag


def relation_names(documents: Sequence[Document]) -> list[str]:
    return sorted({span.relation for document in documents for span in document.spans if span.relation})


def relation_labels(document: Document, names: list[str]) -> Tensor:
    """(tokens, 2): the classes of the distance and of the relation of each token's span."""
    labels = torch.zeros(len(document.offsets), 2, dtype=torch.long)
    numbers = {span.start: number for number, span in enumerate(document.spans)}
    for number, span in enumerate(document.spans):
        if span.target is not None and span.target in numbers:
            distance = min(max(numbers[span.target] - number, -_BACK), _AHEAD)
            labels[span.start : span.end, 0] = 1 + _BACK + distance
        if span.relation:
            labels[span.start : span.end, 1] = 1 + names.index(span.relation)
    return labels


class RelationLoss(nn.Module):
    def __init__(self, features: int, relations: int) -> None:
        super().__init__()
        self.output = nn.Linear(features, _DISTANCES + 1 + relations)

    def forward(self, states: Tensor, labels: Tensor) -> Tensor:
        """Summed over the tokens."""
        scores, loss = self.output(states), nn.CrossEntropyLoss(reduction="sum")
        distance: Tensor = loss(scores[:, :_DISTANCES], labels[:, 0])
        relation: Tensor = loss(scores[:, _DISTANCES:], labels[:, 1])
        return _DISTANCE_LOSS * distance + _RELATION_LOSS * relation
