"""A benchmark in memory, and how its words are found among a set of vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, count

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.io.spelling import folded, plain
from embedtool.vectors import Vectors
from embedtool.vectors.terms import Terms

Pair = tuple[str, str]


@dataclass(frozen=True)
class Benchmark:
    """An item is a rated pair, a word to categorise, or a question (a, b, c, answer)."""

    name: str
    task: str
    items: Sequence[tuple[str, ...]]
    groups: Sequence[str] = ()  # each item's class, section or relation
    ratings: Sequence[float] = ()
    prototypes: dict[str, list[Pair]] = field(default_factory=dict)  # of each relation, in SemEval

    def subset(self, keep: Array) -> "Benchmark":
        rows = np.flatnonzero(keep).tolist()
        return replace(
            self,
            items=[self.items[row] for row in rows],
            groups=[self.groups[row] for row in rows] if self.groups else (),
            ratings=[self.ratings[row] for row in rows] if self.ratings else (),
        )

    def item_pairs(self) -> list[list[Pair]]:
        """For each item, the pairs of words whose edge in a lexicon would give its answer away."""
        if self.task == "categorization":
            return [[(item[0], group)] for item, group in zip(self.items, self.groups, strict=True)]
        return [list(zip(item[::2], item[1::2], strict=True)) for item in self.items]


def all_known(rows: Array) -> Array:
    """For each item's rows, whether every word has a vector."""
    return np.asarray((rows >= 0).all(axis=1))


class Lookup:
    """Case is folded as gensim does: of the keys that differ only in case, the first stands for all.

    A term with no key is composed, if it can be, and gets a row after the vectors' own.
    """

    def __init__(self, vectors: Vectors, keep_case: bool) -> None:
        self.vectors, self._terms = vectors, Terms(vectors, keep_case)
        self.fold: Callable[[str], str] = plain if keep_case else folded
        self._index: dict[str, int] = {}
        keys = (word if (key := self.fold(word)) == word else key for word in vectors.words)  # no copies
        firsts = map(self._index.setdefault, keys, count())
        self.first_variant = np.fromiter(firsts, np.int32, len(vectors))
        self._composed: list[Array] = []

    def row(self, word: str) -> int:
        """-1 for an unknown word."""
        if (key := self.fold(word)) not in self._index:
            self._index[key] = self._new_row(word)
        return self._index[key]

    def _new_row(self, word: str) -> int:
        if not (found := self._terms.find(word)):
            return -1
        if not found.is_composed:
            return self._index[self.fold(found.keys[0])]
        self._composed.append(found.vector)
        return len(self.vectors) + len(self._composed) - 1

    def rows(self, items: Iterable[Sequence[str]], width: int, limit: int | None = None) -> Array:
        """With a `limit`, only so many of the first keys are known, and nothing is composed."""
        rows = np.fromiter(map(cache(self.row), chain.from_iterable(items)), np.int64).reshape(-1, width)
        return rows if limit is None else np.where(rows < min(limit, len(self.vectors)), rows, -1)

    @cached_property
    def _mean(self) -> Array:
        mean: Array = self.vectors.matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
        return mean

    def units(self, rows: Array) -> Array:
        """Unit vectors, with the mean vector's for row -1."""
        size = len(self.vectors)
        vectors = self.vectors.matrix[np.minimum(rows, size - 1)]
        if (rows >= size).any():
            vectors[rows >= size] = [self._composed[row - size] for row in rows[rows >= size]]
        if (rows < 0).any():
            vectors[rows < 0] = self._mean
        return unit_rows(vectors)
