"""Several documents as one set of tensors."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from embedtool.neural.characters import CharacterCNN, Spellings
from embedtool.pairs.examples import Example

_JOINED = ("word_ids", "types", "features", "is_pair", "link_labels", "roles", "stances")


class Batch(NamedTuple):
    """The rows of the examples follow one another, and `candidates` counts segments across them."""

    spellings: Spellings | None
    sizes: list[int]
    mask: Tensor  # (documents, most segments): which are real
    rivals: list[int]  # the sizes of the runs of candidates that compete with one another
    candidates: Tensor
    word_ids: Tensor
    types: Tensor
    features: Tensor
    is_pair: Tensor
    link_labels: Tensor
    roles: Tensor
    stances: Tensor


def collate(examples: Sequence[Example], characters: CharacterCNN | None, are_links: bool) -> Batch:
    """A premise's possible targets compete, or else all the candidates of a document."""
    counts = [len(example.sizes) for example in examples]
    if are_links:
        rivals = [n for e in examples for n in e.candidates[:, 0].unique(return_counts=True)[1].tolist()]
    else:
        rivals = [len(example.candidates) for example in examples]
    return Batch(
        characters.spell(t for e in examples for t in e.tokens) if characters else None,
        [size for example in examples for size in example.sizes],
        torch.arange(max(counts)) < torch.tensor(counts)[:, None],
        rivals,
        torch.cat([e.candidates + s for e, s in zip(examples, accumulate(counts, initial=0), strict=False)]),
        **{name: torch.cat([getattr(example, name) for example in examples]) for name in _JOINED},
    )
