"""The rows that training starts from: a latent semantic analysis, or the last result of a run that grows."""

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, rescaled, row_norms, unit_rows
from embedtool.texts.vocabulary import Vocabulary
from embedtool.vectors import Vectors

_ITERATIONS = 2
_EVENING = 0.5  # a row is divided by this power of its length, which LSA leaves tiny for a rare stem


def inverse_frequencies(bags: csr_array) -> Array:
    passages = np.bincount(bags.indices, minlength=bags.shape[1])
    return np.asarray(np.log((bags.shape[0] + 1) / (passages + 0.5)), np.float32)


def tf_idf(bags: csr_array, weights: Array) -> csr_array:
    """With logarithmic counts, and rows of length 1."""
    found = csr_array((np.log1p(bags.data) * weights[bags.indices], bags.indices, bags.indptr), bags.shape)
    found.data /= np.repeat(np.sqrt((found * found).sum(axis=1)), np.diff(found.indptr))
    return found


def latent_rows(matrix: csr_array, dim: int, random: np.random.Generator) -> Array:
    """Each stem's place on the first singular vectors, by subspace iteration. Any others are random."""
    rank = min(dim, *matrix.shape)
    basis = random.standard_normal((matrix.shape[0], rank), np.float32)
    for _ in range(_ITERATIONS):
        basis = matrix.T @ basis  # in steps, so that no more than two are held
        basis = matrix @ basis
        basis = rescaled(basis, 0)
    basis = matrix.T @ basis
    rows = rescaled(basis, 0)
    lengths = row_norms(rows)
    rows /= (lengths**_EVENING + 1e-9)[:, None]
    usual = np.float32(
        (np.median(lengths[lengths > 0]) if lengths.any() else 1) ** (1 - _EVENING) / rank**0.5
    )
    rows[lengths == 0] = usual * random.standard_normal((np.count_nonzero(lengths == 0), rank), np.float32)
    spare = usual * random.standard_normal((len(rows), dim - rank), np.float32)
    return np.hstack([rows, spare]) if dim > rank else rows


def usual_length(table: Array, weights: Array, counts: Array) -> float:
    """Of the rows that make up most of a text's vector."""
    shares = counts * weights.astype(np.float64) ** 2
    return float(np.sqrt(shares @ row_norms(table) ** 2 / max(shares.sum(), 1e-12))) or 1


def carried_rows(
    last: Vectors, vocabulary: Vocabulary, matrix: csr_array, weights: Array, random: np.random.Generator
) -> Array:
    """The stems' rows that, weighted, sum to about those of `last`. Its keys are the first ones.

    A new stem starts from its passages, and from a random direction that is its own.
    """
    table, is_known = np.zeros((len(weights), last.dim), np.float32), np.zeros(len(weights), bool)
    parts, own = vocabulary.bags(vocabulary.parts)[: len(last)], vocabulary.own_stems[: len(last)]
    is_simple = vocabulary.parts.lengths[: len(last)] == 1
    for keys in (np.flatnonzero(is_simple)[::-1], np.flatnonzero(~is_simple)[::-1]):
        keys = keys[~is_known[own[keys]]]
        table[own[keys]], is_known[own[keys]] = last.matrix[keys] - parts[keys] @ table, True
    passages = unit_rows(matrix @ table)
    topics = unit_rows(matrix.T[~is_known] @ (passages - passages.mean(axis=0)))
    table /= weights[:, None]
    length = np.median(row_norms(table[is_known]))
    table[~is_known] = length * unit_rows(
        topics + unit_rows(random.standard_normal(topics.shape, np.float32))
    )
    return table
