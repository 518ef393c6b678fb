"""Nearest neighbours of terms and of raw vectors."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.errors import EmbedtoolError

if TYPE_CHECKING:
    from embedtool.vectors.core import Vectors

Query: TypeAlias = str | Array | Iterable[str | Array] | Iterable[float]
Among: TypeAlias = int | Iterable[str] | None


def neighbours(
    vectors: "Vectors", queries: Iterable[Query], count: int, negative: Query, among: Among
) -> list[list[tuple[str, float]]]:
    """A query of zeros has no direction, and so no neighbours."""
    from embedtool.compute.search import nearest_rows  # numba is slow to import

    if count < 1:
        raise EmbedtoolError(f"The number of neighbours must be at least 1, not {count}.")
    away, shunned = _summed(vectors, negative)
    summed, rows = [_summed(vectors, query) for query in queries], _rows(vectors, among)
    if not summed:
        return []
    words, matrix = vectors.words, vectors.matrix
    wanted = count + len(shunned) + max(len(keys) for _, keys in summed)
    directions = np.array([vector - away for vector, _ in summed])
    best, cosines = nearest_rows(matrix if rows is None else matrix[rows], directions, wanted)
    best = best if rows is None else rows[best]
    answers = []
    for (_, keys), direction, *found in zip(summed, directions, best.tolist(), cosines.tolist(), strict=True):
        left_out, pairs = keys | shunned, zip(*found, strict=True) if direction.any() else ()
        answers.append([(words[row], cosine) for row, cosine in pairs if words[row] not in left_out][:count])
    return answers


def _summed(vectors: "Vectors", query: Any) -> tuple[Array, set[str]]:
    """The sum of its parts' unit vectors, and the keys that they are made of."""
    parts = [query] if isinstance(query, str) else list(query)
    if parts and isinstance(parts[0], Real):
        parts = [query]
    total, keys = np.zeros(vectors.dim, np.float32), set[str]()
    for part in parts:
        if isinstance(part, str):
            vector, own, _ = vectors.terms.require(part)
            keys.update(own)
        elif (vector := np.asarray(part, np.float32)).shape != total.shape or not np.isfinite(vector).all():
            raise EmbedtoolError(
                f"A query's vector needs {len(total)} finite numbers, and has {vector.shape}."
            )
        total += unit_rows(vector)
    return total, keys


def _rows(vectors: "Vectors", among: Among) -> Array | None:
    if among is None:
        return None
    if isinstance(among, int | Integral):
        rows = np.sort(vectors.by_frequency[: max(int(among), 0)])
    else:
        rows = vectors.terms.rows([among] if isinstance(among, str) else among)
    if not len(rows):
        raise EmbedtoolError("There is no word to look among. Give a number from 1, or terms that have keys.")
    return rows
