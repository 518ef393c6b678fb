"""The rows with the highest cosines, exactly. Nothing is cached, so a matrix may change or stay on disk."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.resources import usable_cores
from embedtool.compute.simd import LANES, load, preload, total, zeros
from embedtool.compute.workers import one_core_each

_SCORES, _MOST_QUERIES = 1 << 20, 1024  # at a time, so that a block's scores stay in the cache
_A_THREAD = 2_000_000  # numbers, below which starting one costs more than it saves
_STRETCH, _AHEAD = 500_000, 2048  # numbers
_SKIPPED = 64  # scores that are passed over together
_WITNESSES, _AMONG = 11, 20_000  # a word's nearest, among the most frequent words
_cores = cache(usable_cores)


def nearest_rows(matrix: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """For each query, `count` rows and their cosines, best first. Of equal ones the earlier row wins."""
    queries, count = unit_rows(queries.astype(np.float32)), min(count, len(matrix))
    if len(queries) == 1:
        cosines = _one_query(matrix, queries[0])
        rows = np.flatnonzero(cosines >= np.partition(cosines, -count)[-count])
        rows = rows[np.argsort(-cosines[rows], kind="stable")[:count]]
        return rows[None], cosines[rows][None]
    parts = np.array_split(queries, len(queries) // _MOST_QUERIES + 1)
    work = partial(_many, matrix, count)
    found = one_core_each(work, parts, _cores()) if len(parts) >= _cores() else map(work, parts)
    rows, cosines = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((rows, -cosines))
    return np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)


def witnesses_of(units: Array, rows: Array, by_frequency: Array) -> Array:
    """(words, witnesses): each of `rows` has its nearest frequent words, which show its sense in the text."""
    frequent = by_frequency[:_AMONG]
    witnesses = np.zeros((len(units), min(_WITNESSES, len(frequent))), np.int32)
    witnesses[rows] = frequent[nearest_rows(units[frequent], units[rows], _WITNESSES)[0]]
    return witnesses


def agreement(units: Array, witnesses: Array, others: Array, quantile: float) -> Array:
    """That quantile of the cosines of each of `others` with its row of `witnesses`."""
    blocks = np.array_split(np.arange(len(others)), len(others) // _MOST_QUERIES + 1)
    cosines = [np.einsum("ekd,ed->ek", units[witnesses[block]], units[others[block]]) for block in blocks]
    found: Array = np.quantile(np.concatenate(cosines), quantile, axis=1)
    return found


def _one_query(matrix: Array, query: Array) -> Array:
    """Threads take stretches as they come to them, so one that starts late holds nothing up."""
    cosines, padded = np.empty(len(matrix), np.float32), np.zeros((2, -(-len(query) // LANES) * LANES), "f4")
    padded[0, : len(query)], padded[1, : len(query)] = query, 1
    end, step = max(len(matrix) - LANES, 0), _STRETCH // len(query) + 1
    starts, helpers = iter(range(0, end, step)), min(matrix.size // _A_THREAD, _cores() - 1)

    def work() -> None:
        for start in starts:
            _cosines(matrix, padded, start, min(start + step, end), cosines)

    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        for _ in range(helpers):
            pool.submit(work)
        work()
        rest = np.pad(matrix[end:], ((0, LANES), (0, 0)))
        _cosines(rest, padded, 0, len(matrix) - end, cosines[end:])
    return cosines


@kernel
def _cosines(matrix: Array, padded: Array, start: int, end: int, found: Array) -> None:
    """A row's length comes with its product, in the one pass over memory.

    `padded` has the query and a mask of its columns, since the last load of a row reaches beyond it.
    """
    dim, width = matrix.shape[1], padded.shape[1]
    for row in range(start, end):
        products = squares = zeros()
        for column in range(0, width, LANES):
            preload(matrix, row * dim + column + _AHEAD)
            values = load(matrix, row * dim + column) * load(padded, width + column)
            products, squares = products + values * load(padded, column), squares + values * values
        square = total(squares)
        found[row] = total(products) / np.sqrt(square) if square > 0 else 0


def _many(matrix: Array, count: int, queries: Array) -> tuple[Array, Array]:
    rows, best = np.zeros((len(queries), count), np.int64), np.full((len(queries), count), -2, np.float32)
    size = min(_SCORES // max(len(queries), 1), 8192)
    scores = np.empty(len(queries) * size, np.float32)
    for first in range(0, len(matrix), size):
        block = matrix[first : first + size]
        products = scores[: len(queries) * len(block)].reshape(len(queries), len(block))
        np.matmul(queries, block.T, out=products)
        _keep_best(products, block, first, best, rows)
    return rows, best


@kernel
def _keep_best(products: Array, block: Array, first: int, best: Array, rows: Array) -> None:
    """Each query's `best` and `rows` are a heap, with the worst on top."""
    scales = np.zeros(len(block), np.float32)
    for row in range(len(block)):
        square = np.float32(0)
        for column in range(block.shape[1]):
            square += block[row, column] * block[row, column]
        scales[row] = 1 / np.sqrt(square) if square > 0 else 0
    for query in range(len(products)):
        own, heap, places = products[query], best[query], rows[query]
        for start in range(0, len(block), _SKIPPED):
            _offer(own, scales, start, first, heap, places)


@inlined
def _offer(own: Array, scales: Array, start: int, first: int, heap: Array, places: Array) -> None:
    end, floor, count, better = min(start + _SKIPPED, len(own)), heap[0], len(heap), False
    for row in range(start, end):
        better |= own[np.uint64(row)] * scales[np.uint64(row)] > floor
    for row in range(start, end if better else start):
        cosine = own[row] * scales[row]
        if cosine <= heap[0]:
            continue
        at, child = 0, 1
        while child < count:
            other = min(child + 1, count - 1)
            if heap[other] < heap[child] or (heap[other] == heap[child] and places[other] > places[child]):
                child = other
            if heap[child] >= cosine:
                break
            heap[at], places[at], at = heap[child], places[child], child
            child = 2 * at + 1
        heap[at], places[at] = cosine, first + row
