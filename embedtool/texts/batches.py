"""What a step trains on: short spans, each with the text that it should find."""

from collections.abc import Iterator

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.compute.search import nearest_rows

BATCH = 512
_SHORTEST_SPAN, _LONGEST_SPAN = 2, 12  # stems, as in a typed query
_NEIGHBOURS, _AMONG = 5, 16_000  # a passage's nearest, among so many that stand together
_COMPARED = 20_000**2  # pairs, beyond which the groups are smaller
_NEIGHBOUR_SHARE, _SHORT = 0.3, 5  # of the answers: this share, plus that many stems over the passage's


def whole(bounds: Array, numbers: Array) -> Array:
    """Those sequences as texts with no gap."""
    starts = bounds[numbers]
    return np.column_stack([starts, bounds[numbers + 1], starts, starts])


def spans_of(texts: Array, random: np.random.Generator) -> Array:
    """A span of each, which leaves some of it out unless it is one stem."""
    starts, lengths = texts[:, 0], texts[:, 1] - texts[:, 0]
    sizes = np.minimum(random.integers(_SHORTEST_SPAN, _LONGEST_SPAN + 1, len(texts)), (lengths - 1).clip(1))
    starts = starts + random.integers(lengths - sizes + 1)
    return np.column_stack([starts, starts + sizes, starts, starts])


def neighbours_of(vectors: Array) -> Array:
    """Each row's nearest others."""
    groups = np.array_split(
        np.arange(len(vectors)), len(vectors) // min(_AMONG, _COMPARED // len(vectors)) + 1
    )
    count = min(_NEIGHBOURS, len(vectors) // 4) + 1
    found = [group[nearest_rows(vectors[group], unit_rows(vectors[group]), count)[0]] for group in groups]
    return np.concatenate(found)[:, min(count - 1, 1) :]


def batches(
    passages: Array, neighbours: Array, pairs: Array, random: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Queries and answers. A span's answer is the rest of its passage, or a passage like it.

    Without the second kind, the vectors would only learn to tell all passages apart, and no topics.
    `pairs` has the user's own queries and answers, which make up at most a third of a batch.
    """
    while True:
        drawn = random.choice(len(passages), min(BATCH, len(passages)), replace=False)
        answers = passages[drawn]
        lengths = answers[:, 1] - answers[:, 0]
        queries = spans_of(answers, random)
        answers[:, 2:] = queries[:, :2]
        is_other = (random.random(len(drawn)) < _NEIGHBOUR_SHARE + _SHORT / lengths) | (lengths == 1)
        others = neighbours[drawn, random.integers(neighbours.shape[1], size=len(drawn))]
        answers[is_other] = passages[others[is_other]]
        given = pairs[random.choice(len(pairs), min(len(pairs), BATCH // 2), replace=False)]
        yield np.concatenate([queries, given[:, 0]]), np.concatenate([answers, given[:, 1]])
