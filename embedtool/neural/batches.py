"""Batches for prediction."""

from collections.abc import Iterator, Sequence


def bounded_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Examples of about one length. With its padding, a batch of several is at most `budget` long."""
    order = sorted(range(len(lengths)), key=lambda number: -lengths[number])
    first = 0
    while first < len(order):
        size = max(budget // lengths[order[first]], 1)
        yield order[first : first + size]
        first += size
