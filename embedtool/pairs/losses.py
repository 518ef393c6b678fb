"""The ranker's losses, summed over a batch."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from embedtool.pairs.batch import Batch
from embedtool.pairs.examples import UNLABELLED
from embedtool.pairs.network import Output
from embedtool.settings.tasks import PairSettings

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


def total_loss(output: Output, batch: Batch, settings: PairSettings) -> Tensor:
    loss = ranking_loss(settings.loss, output.scores, batch.is_pair, batch.rivals)
    if settings.clause_losses:
        loss = loss + binary_cross_entropy_with_logits(output.roles, batch.roles, reduction="sum")
    for logits, gold in ((output.link_labels, batch.link_labels), (output.stances, batch.stances)):
        if logits.numel():
            loss = loss + cross_entropy(logits, gold, ignore_index=UNLABELLED, reduction="sum")
    return loss
