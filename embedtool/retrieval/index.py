"""The passages of some documents, with their vectors and their stems."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from embedtool.compute.arrays import Array, as_json, unit_rows
from embedtool.corpus.passages import Owner
from embedtool.corpus.spool import Spool
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.retrieval.lexical import Lexical
from embedtool.vectors import Vectors

_SCORES_AT_ONCE = 1 << 23


class Hit(NamedTuple):
    id: str
    score: float
    passage: str


class Scores(NamedTuple):
    """Of one query, for each passage."""

    cosines: Array
    bm25: Array
    known: float = 1  # how much of the query the vectors know, which is the weight of their cosines


def fused(scores: Scores) -> Array:
    """The mean of the two, each from 0 for the mean passage to 1 for the best.

    Standard scores do as well on small collections, but on large ones BM25's grow without bound.
    """
    if not scores.cosines.any():
        return np.asarray(scores.bm25 / (scores.bm25.max(initial=0) or 1))
    cosines, bm25 = (
        (each - each.mean()) / (each.max() - each.mean()) if np.ptp(each) > 1e-6 else np.sign(each)
        for each in (scores.cosines, scores.bm25)
    )
    return np.asarray((scores.known * cosines + bm25) / (scores.known + 1))


Method: TypeAlias = Callable[[Scores], Array]
METHODS: dict[str, Method] = {"vectors": lambda s: s.cosines, "BM25": lambda s: s.bm25, "fused": fused}


class Index:
    def __init__(self, arrays: Mapping[str, Array], vectors: Vectors, lexical: Lexical | None = None) -> None:
        self._arrays, self._vectors, self._owners = arrays, vectors, arrays["owners"]
        self.ids: list[str] = json.loads(arrays["ids"].tobytes())
        self._matrix = arrays["matrix"].reshape(-1, vectors.dim)
        self._lexical = lexical or Lexical(vectors.tokenizer or Tokenizer()).restore(arrays, len(self))

    @classmethod
    def of(cls, passages: Iterable[tuple[Owner, str]], vectors: Vectors) -> "Index":
        numbers, text, matrix = defaultdict[Owner, int](count().__next__), Spool(np.uint8), Spool(np.float32)
        owners, bounds = list[int](), [0]

        def texts() -> Iterator[str]:
            for owner, passage in passages:
                text.append(np.frombuffer(passage.encode(errors="replace"), np.uint8))
                owners.append(numbers[owner])
                bounds.append(text.size)
                yield passage

        for rows in vectors.embedder.batches(texts()):
            matrix.append(rows.ravel())
        arrays = {"text": text.mapped(), "bounds": np.array(bounds), "matrix": matrix.mapped()}
        arrays |= {"owners": np.array(owners, np.int32), "ids": as_json([owner.id for owner in numbers])}
        lexical = Lexical(vectors.tokenizer or Tokenizer())
        index = cls(arrays, vectors, lexical)
        lexical.index(map(index.passage, range(len(index))))
        return index

    def arrays(self) -> dict[str, Array]:
        return {**self._arrays, **self._lexical.arrays()}

    def __len__(self) -> int:
        return len(self._owners)

    def passage(self, number: int) -> str:
        start, end = self._arrays["bounds"][number : number + 2]
        return self._arrays["text"][start:end].tobytes().decode()

    def scores(self, queries: Sequence[str]) -> Iterator[Scores]:
        step = _SCORES_AT_ONCE // max(len(self), 1) + 1
        for some in (queries[first : first + step] for first in range(0, len(queries), step)):
            for query, cosines in zip(some, self._vectors.embed(some) @ self._matrix.T, strict=True):
                known = self._lexical.share_of(query, self._vectors.embedder.keys.knows)
                yield Scores(cosines, self._lexical.scores(self._lexical.terms(query)), known)

    def search(self, queries: Sequence[str], count: int) -> Iterator[list[Hit]]:
        return (self.hits(fused(scores), count) for scores in self.scores(queries))

    def like(self, id: str, count: int) -> list[Hit]:
        """The query is the whole document, with each of its stems once."""
        is_own = np.isin(self._owners, [number for number, each in enumerate(self.ids) if each == id])
        own = np.flatnonzero(is_own).tolist()
        terms = sorted({term for number in own for term in self._lexical.terms(self.passage(number))})
        scores = Scores(self._matrix @ unit_rows(self._matrix[own].sum(0)), self._lexical.scores(terms))
        others = np.zeros(len(self), np.float32)
        if len(own) < len(self):
            others[~is_own] = fused(Scores(scores.cosines[~is_own], scores.bm25[~is_own]))
        return self.hits(others, count)

    def best(self, scores: Array, count: int) -> Array:
        """The best passage of each of the best documents, in order. Of equal ones the earlier wins."""
        size = count
        while True:
            size = min(4 * size, len(self))
            top = np.flatnonzero(scores >= np.partition(scores, -size)[-size])
            top = top[np.argsort(-scores[top], kind="stable")]
            firsts = np.sort(np.unique(self._owners[top], return_index=True)[1])
            if len(firsts) >= count or size == len(self):
                return np.asarray(top[firsts[:count]])

    def id_of(self, passage: int) -> str:
        return self.ids[int(self._owners[passage])]

    def hits(self, scores: Array, count: int) -> list[Hit]:
        found = self.best(scores, count).tolist() if scores.any() else []
        return [
            Hit(self.id_of(each), float(scores[each]), self.passage(each)) for each in found if scores[each]
        ]
