"""The processes that train one SynGCN together, and the team of one that is the usual case."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from embedtool.errors import EmbedtoolError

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


def launched_ranks() -> int:
    """How many processes torchrun started, or 1 outside it."""
    if not all(name in os.environ for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")):
        return 1
    return int(os.environ["WORLD_SIZE"])


def launched_leader() -> bool:
    return launched_ranks() == 1 or int(os.environ["RANK"]) == 0


def lost_rank(what: str) -> EmbedtoolError:
    return EmbedtoolError(
        f"Rank {os.environ['RANK']} {what}: another rank failed, died or cannot be reached, or the job was "
        "cancelled. Earlier results are unchanged, and the same command resumes from the last checkpoint."
    )


@contextmanager
def joined(distributed: bool, device: str) -> Iterator[Team]:
    if not distributed or launched_ranks() == 1:
        yield Team()
        return
    from embedtool.graphs.syngcn.distributed.ranks import join_ranks

    with join_ranks(device) as team:
        yield team
