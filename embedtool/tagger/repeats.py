"""Where else in its sequence a word occurs. A thesis repeats the title, and the ending repeats both."""

import math
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

FEATURES = 6
_SHORTEST, _STEM = 4, 5  # letters: shorter words are mostly function words
_TITLE, _NEAR = 15, 80  # tokens
_ENDING = 0.87  # share of the sequence that comes before its ending
_SCALE = 2.0  # a word vector's features have a variance of 1


def repeats(tokens: Sequence[str]) -> Tensor:
    """For each token's stem: its count, and if it is also in the title, the ending, earlier, and nearby."""
    places = defaultdict(list)
    for place, token in enumerate(tokens):
        if len(token) >= _SHORTEST:
            places[token.lower()[:_STEM]].append(place)
    rows: list[Sequence[float]] = [[0.0] * FEATURES] * len(tokens)
    for found in places.values():
        for place, before, after in zip(found, [-math.inf, *found], [*found[1:], math.inf], strict=False):
            is_first, is_last = place == found[0], place == found[-1]
            rows[place] = [
                math.log(len(found)),
                (after if is_first else found[0]) < _TITLE,
                (before if is_last else found[-1]) >= _ENDING * len(tokens),
                not is_first,
                place - before <= _NEAR,
                after - place <= _NEAR,
            ]
    return _SCALE * torch.tensor(rows)
