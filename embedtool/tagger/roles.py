"""Types of spans, chosen by their roles in arguments.

An argument is a span that links to no other, with all that lead to it. A role is a span's type and its
place there: the head, or before or after it, and whether it opens or closes the argument. A CRF over roles
knows what one over tokens cannot: that premises come with one claim, mostly their first or last span.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from embedtool.annotations.labels import Span
from embedtool.neural.dropout import dropped
from embedtool.tagger.crf import crf_loss, marginals

MOST_ROLES = 64
_MARKS = 3  # characters before the type, in a role's name
_PACE = 3  # of the transitions, which have far to go
_UNSEEN = 0.05  # the count of a transition that training lacks


def roles_of(spans: Sequence[Span]) -> list[str]:
    """Each is three marks and then the type, such as `>.]Premise` for the last span, after the head."""
    targets, heads = {span.start: span.target for span in spans}, []
    for span in spans:
        path = [span.start]
        while (target := targets[path[-1]]) is not None and target in targets and target not in path:
            path.append(target)
        heads.append(path[-1])
    first, last = dict(zip(heads[::-1], spans[::-1], strict=True)), dict(zip(heads, spans, strict=True))
    return [
        "<=>"[(span.start >= head) + (span.start > head)]
        + ".["[span == first[head]]
        + ".]"[span == last[head]]
        + span.type
        for span, head in zip(spans, heads, strict=True)
    ]


class Roles(nn.Module):
    def __init__(self, roles: Sequence[str], features: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.types = dropout, sorted({role[_MARKS:] for role in roles})
        self._kinds = torch.tensor([self.types.index(role[_MARKS:]) for role in roles])
        self.hidden, self.output = nn.Linear(4 * features, hidden), nn.Linear(hidden, len(roles))
        self.transitions = nn.Parameter(torch.zeros(len(roles) + 1, len(roles) + 1))

    def count(self, sequences: Sequence[Sequence[int]]) -> None:
        """Start the transitions at their frequencies."""
        counts, edge = torch.full_like(self.transitions, _UNSEEN), len(self._kinds)
        for roles in filter(None, sequences):
            for pair in pairwise([edge, *roles, edge]):
                counts[pair] += 1
        self.transitions.data = (counts / counts.sum(dim=1, keepdim=True)).log() / _PACE

    def forward(self, tokens: Tensor, context: Tensor, bounds: Tensor) -> Tensor:
        """The scores of the roles. `bounds` is (batch, spans, 2), and its padding is zeros."""
        rows = torch.arange(len(bounds), device=bounds.device)[:, None]
        starts, ends = bounds.unbind(dim=2)
        sums = nn.functional.pad(tokens.cumsum(dim=1), (0, 0, 1, 0))
        whole = (sums[rows, ends] - sums[rows, starts]) * (ends - starts).clamp(min=1).rsqrt()[..., None]
        parts = [whole, 2 * tokens[rows, starts], 2 * tokens[rows, ends - 1], context[rows, starts]]
        hidden = self.hidden(torch.cat(parts, dim=2)).tanh()
        scores: Tensor = self.output(dropped(hidden, self.dropout * self.training))
        return scores

    def loss(self, scores: Tensor, gold: Tensor, mask: Tensor) -> Tensor:
        has_spans = mask.any(dim=1)
        whole = crf_loss(scores[has_spans], _PACE * self.transitions, gold[has_spans], mask[has_spans])
        return whole + nn.functional.cross_entropy(scores[mask], gold[mask], reduction="sum")

    def likeliest_types(self, scores: Tensor) -> list[str]:
        """Of one sequence's spans. A type's chance is the sum of its roles'."""
        chances = marginals(scores, _PACE * self.transitions)
        totals = chances.new_zeros(len(chances), len(self.types)).index_add(1, self._kinds, chances)
        return [self.types[kind] for kind in totals.argmax(dim=1).tolist()]
