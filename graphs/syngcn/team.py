"""The processes that train one SynGCN together, and the team of one that is the usual case."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Value = TypeVar("Value")


class Team:
    """Every rank must call the same methods in the same order. Rank 0 leads: it alone writes."""

    rank, size = 0, 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def announce(self, value: Value, speaker: int = 0) -> Value:
        """The speaker's `value`, on every rank."""
        return value

    def in_turn(self, values: Iterable[Value]) -> Iterator[Value]:
        """The values of rank 0, then those of rank 1 and so on, one at a time, on every rank."""
        for speaker in range(self.size):
            own = iter(values if speaker == self.rank else ())
            while (value := self.announce(next(own, None), speaker)) is not None:
                yield value
