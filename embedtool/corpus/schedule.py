"""The order in which a trainer visits a corpus.

A large corpus is shuffled in two steps: its stretches are dealt into parts, and then a part's spans are
shuffled. So the order fits in memory, reading stays within what the disk's cache can hold, and an epoch has
places to save at.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedtool.compute.arrays import Array, ranges

PART_TOKENS = 1 << 25
_STRETCHES_A_PART = 512


@dataclass(frozen=True)
class Job:
    spans: Array
    done: float  # the share of the epoch that comes before it
    seed: int


class Schedule:
    """`spans` has (start, end) rows. They may be one `rank`'s share of a corpus of `tokens`."""

    def __init__(self, spans: Array, tokens: int, job_spans: int, seed: int, rank: int = 0) -> None:
        self.parts = -(-tokens // PART_TOKENS)
        self._spans, self._job_spans, self._seed, self._rank = spans, job_spans, seed, rank

    def jobs(self, epoch: int, part: int) -> Iterator[Job]:
        bounds = np.arange(self.parts * _STRETCHES_A_PART + 1) * len(self._spans)
        bounds //= self.parts * _STRETCHES_A_PART
        dealt = np.random.default_rng([self._seed, epoch]).permutation(len(bounds) - 1)
        stretches = np.sort(dealt.reshape(self.parts, -1)[part])
        random = np.random.default_rng([self._seed, epoch, part, self._rank])
        spans = random.permutation(self._spans[ranges(bounds[stretches], np.diff(bounds)[stretches])])
        for first in range(0, len(spans), self._job_spans):
            done = (part + first / len(spans)) / self.parts
            yield Job(spans[first : first + self._job_spans], done, int(random.integers(1 << 62)))
