"""Subsampling and negative sampling, shared by word2vec and SynGCN."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel

_RANGE = 1 << 32
_FEWEST_TO_HALVE = 4_000


def keep_thresholds(counts: Array, sample: float) -> Array:
    """A word is kept when 32 random bits are below its threshold. A `sample` of 0 keeps every word."""
    if not sample:
        return np.full(len(counts), _RANGE, np.int64)
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    thresholds: Array = (np.minimum(np.sqrt(ratio) + ratio, 1) * _RANGE).astype(np.int64)
    return thresholds


def negative_tables(counts: Array, parts: int) -> list[Array]:
    """Tables for `draw` that, used equally often, give words in proportion to count^0.75.

    Each holds an equal share of the probability, and frequent and rare words alike.
    """
    words = np.argsort(np.arange(len(counts)) % parts, kind="stable")
    bounds = np.append(0, np.cumsum(counts[words] ** 0.75))
    bounds *= parts / bounds[-1]
    tables = []
    for part in range(parts):
        shares = np.diff(np.clip(bounds, part, part + 1))
        present = shares > 0
        tables.append(_alias_table(words[present], shares[present] * present.sum()))
    return tables


class NegativeSource:
    """Lets threads draw their negatives from two halves of the vocabulary.

    Negatives are most of the rows that training writes, and moving a row between two cores' caches
    costs more than updating it. More parts would spare more cores that cost, but the vectors get worse
    as a job's negatives come from fewer words. A thread that gets ahead helps with the other half.
    """

    def __init__(self, counts: Array, threads: int) -> None:
        self._tables = negative_tables(counts, 2 if threads > 1 and len(counts) >= _FEWEST_TO_HALVE else 1)
        self._uses = [0] * len(self._tables)

    def draw(self, count: int, seed: int, thread: int) -> Array:
        uses, part = self._uses, thread % len(self._tables)
        behind = min(range(len(uses)), key=uses.__getitem__)
        if uses[part] > uses[behind] + 2:
            part = behind
        uses[part] += 1
        return draw(self._tables[part], count, seed)


@kernel
def _alias_table(words: Array, shares: Array) -> Array:
    """Walker's method. A row is (threshold, the word at or above it, the word below it)."""
    table = np.zeros((len(shares), 3), np.uint32)
    for word in range(len(shares)):  # numba takes seconds to compile an assignment to a slice
        table[word, 1] = table[word, 2] = words[word]
    small = [word for word in range(len(shares)) if shares[word] < 1]
    large = [word for word in range(len(shares)) if shares[word] >= 1]
    while small and large:
        word, alias = small.pop(), large[-1]
        table[word, 0], table[word, 1] = shares[word] * (_RANGE - 1), words[alias]
        shares[alias] -= 1 - shares[word]
        if shares[alias] < 1:
            small.append(large.pop())
    return table


@inlined
def random_bits(seed: int, counter: int) -> tuple[int, int]:
    """Two independent 32-bit numbers: SplitMix64's output number `counter` from `seed`."""
    bits = np.uint64(seed) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return int(np.int64(bits >> np.uint64(32))), int(np.int64(bits & np.uint64(_RANGE - 1)))


@kernel
def draw(table: Array, count: int, seed: int) -> Array:
    words = np.empty(count, np.int32)
    for position in range(count):
        high, low = random_bits(seed, position)
        row = (high * len(table)) >> 32
        words[position] = table[row, 1 + (low < table[row, 0])]
    return words
