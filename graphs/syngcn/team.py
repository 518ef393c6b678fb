"""The processes that train one SynGCN together, and the team of one that is the usual case."""

from typing import TypeVar

from embedtool.compute.arrays import Array

Value = TypeVar("Value")


class Team:
    """Every rank must call the same methods in the same order. Rank 0 leads: it alone writes."""

    rank, size = 0, 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def announce(self, value: Value) -> Value:
        """Rank 0's `value`, on every rank."""
        return value

    def total(self, array: Array) -> Array:
        """The sum of the ranks' arrays, in place."""
        return array


ALONE = Team()
