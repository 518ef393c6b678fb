"""The ranker's losses, summed over a batch."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from embedtool.pairs.examples import UNLABELLED, Example
from embedtool.pairs.network import Output
from embedtool.pairs.settings import PairSettings

MARGIN = 2.0


def ranking_loss(kind: str | None, scores: Tensor, is_pair: Tensor, groups: list[int]) -> Tensor:
    """`groups` has the sizes of the runs of candidates that compete with one another."""
    if kind == "cross-entropy" or not groups:
        return binary_cross_entropy_with_logits(scores, is_pair.float(), reduction="sum")
    rows, columns = pad_sequence(list(is_pair.split(groups)), batch_first=True).nonzero().T
    table, wrong = (
        pad_sequence(list(values.split(groups)), batch_first=True, padding_value=-1e4)
        for values in (scores, scores.masked_fill(is_pair, -1e4))
    )
    ahead = wrong[rows] - table[rows, columns, None]  # (right pairs, their wrong rivals)
    if kind == "margin":
        return (ahead + MARGIN).relu().sum()
    return torch.nn.functional.softplus(ahead.logsumexp(dim=1)).sum()


def total_loss(output: Output, batch: Sequence[Example], settings: PairSettings, are_links: bool) -> Tensor:
    """A premise's possible targets compete, or else all the candidates of a document."""

    def gold(name: str) -> Tensor:
        return torch.cat([getattr(example, name) for example in batch]).to(output.scores.device)

    if are_links:
        groups = [n for e in batch for n in e.candidates[:, 0].unique(return_counts=True)[1].tolist()]
    else:
        groups = [len(example.candidates) for example in batch]
    loss = ranking_loss(settings.loss, output.scores, gold("is_pair"), groups)
    if settings.clause_losses:
        loss = loss + binary_cross_entropy_with_logits(output.roles, gold("roles"), reduction="sum")
    for name in ("link_labels", "stances"):
        if (logits := getattr(output, name)).numel():
            loss = loss + cross_entropy(logits, gold(name), ignore_index=UNLABELLED, reduction="sum")
    return loss
