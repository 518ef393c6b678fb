"""Training character n-grams at a fraction of fastText's cost.

A word's input is the mean of its own row and its n-grams' rows. fastText sums and updates those some
twenty rows for each pair of words. Here the mean is made once, in a ring of spare rows, just before the
word is needed. It is trained there, and each of its rows gets the whole change when it leaves.
N-grams that occur in the very same words would get the same changes, so they are one row that counts for all.
The most frequent take only a sample of their changes, which spares threads from fighting over them.
A frequent word keeps its mean in a slot of its own, and settles with its rows only now and then.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import WIDE, loader, prefetch, store
from embedtool.vectors.subwords import MOST_ROWS, own_ngrams

# A row is walked in stretches of so many floats, longest first. LLVM splits only powers of two well.
_LONG, _SHORT = 4 * WIDE, 2 * WIDE
_load_long, _load_short, _load_line = map(loader, (_LONG, _SHORT, WIDE))


_MOST_UPDATES = 1e-3  # of an n-gram's row, as a share of all the windows
_FEWEST_SETTLED, _LONGEST_PERIOD = 25, 32  # a word's settlements in an epoch, and its uses between two
_DRAWS = 64
_AHEAD = 6  # words


class Pieces(NamedTuple):
    offsets: Array  # of each word's n-grams
    rows: Array  # of the weights, where frequent n-grams come first; ascending for each word
    shares: Array  # of each n-gram in its word's input
    own_shares: Array  # of each word's own row
    cuts: Array  # the first row to update, for each of `_DRAWS` words in turn
    homes: Array  # the first row of each word's own slot, or 0
    periods: Array  # the mean number of its uses for each settlement
    slots: int  # of the ring, each of two rows: no fewer than the words that are trained at once


class _Swap(NamedTuple):
    """A word of -1 is none."""

    old: int  # leaves the slot
    new: int  # enters it, with a copy in the next row
    upcoming: int  # is prefetched
    slot: int
    cut: int


@inlined
def _swap_stretch(weights: Array, pieces: Pieces, swap: _Swap, column: int, load: Any, lanes: int) -> None:
    (old, new, upcoming, slot, cut), stride = swap, weights.shape[1]
    if old >= 0:
        change = load(weights, slot + column) - load(weights, slot + stride + column)
        store(weights, old * stride + column, load(weights, old * stride + column) + change)
        for piece in range(pieces.offsets[old + 1] - 1, pieces.offsets[old] - 1, -1):
            row = pieces.rows[np.uint64(piece)]
            if row < cut:
                break
            store(weights, row * stride + column, load(weights, row * stride + column) + change)
    if new >= 0:
        total = load(weights, new * stride + column) * pieces.own_shares[new]
        for piece in range(pieces.offsets[new], pieces.offsets[new + 1]):
            row, share = pieces.rows[np.uint64(piece)], pieces.shares[np.uint64(piece)]
            total += load(weights, row * stride + column) * share
        store(weights, slot + column, total)
        store(weights, slot + stride + column, total)
    if upcoming >= 0:
        for piece in range(pieces.offsets[upcoming + 1] - 1, pieces.offsets[upcoming] - 1, -1):
            row = pieces.rows[np.uint64(piece)]
            if row < cut:
                break
            for line in range(0, lanes, WIDE):
                prefetch(weights, row * stride + column + line)


@inlined
def _make_swap(weights: Array, pieces: Pieces, swap: _Swap) -> None:
    stride = weights.shape[1]
    for column in range(0, stride - _LONG + 1, _LONG):
        _swap_stretch(weights, pieces, swap, column, _load_long, _LONG)
    if stride & _SHORT:
        _swap_stretch(weights, pieces, swap, stride // _LONG * _LONG, _load_short, _SHORT)
    if stride & WIDE:
        _swap_stretch(weights, pieces, swap, stride - WIDE, _load_line, WIDE)


@inlined
def _word_at(pieces: Pieces, words: Array, position: int) -> int:
    """-1 unless it meets its rows there."""
    if not 0 <= position < len(words):
        return -1
    draw = position * 0x9E3779B9 & 0xFFFFFFFF
    return int(words[position]) if draw * pieces.periods[words[position]] >> 32 == 0 else -1


@inlined
def slide(weights: Array, pieces: Pieces, words: Array, ring: int, first: int, end: int) -> int:
    """Let the words from `first` to `end` enter, each in place of an earlier one. Gives the next to enter."""
    stride = weights.shape[1]
    for at in range(first, end):
        old, new = _word_at(pieces, words, at - pieces.slots), _word_at(pieces, words, at)
        upcoming, cut = _word_at(pieces, words, at + _AHEAD), pieces.cuts[at % _DRAWS]
        is_at_home = new >= 0 and pieces.homes[new] > 0
        old, slot = -1 if pieces.homes[old] else old, ring + 2 * stride * (at % pieces.slots)
        for turn in range(1 + is_at_home):
            if turn:
                old, upcoming, slot = new, -1, pieces.homes[new] * stride
            _make_swap(weights, pieces, _Swap(old, new if turn == is_at_home else -1, upcoming, slot, cut))
    return max(first, end)


@inlined
def input_place(words: Array, at: int, stride: int, ring: int, pieces: Pieces | None) -> int:
    """Of that word's input: its own row, or with n-grams its slot."""
    if pieces is None:
        return int(words[at] * stride)
    return int(pieces.homes[words[at]] * stride or ring + 2 * stride * (at % pieces.slots))


def make_pieces(words: list[str], trained: Array, first_row: int, slots: int) -> tuple[Pieces, int]:
    """Also the number of rows that they take, from `first_row` on. `trained` is how often each word is."""
    shares = _shared_ngrams(words)
    frequencies = (shares > 0).T @ (trained / trained.sum())
    order = np.argsort(-frequencies, kind="stable")
    rows = np.argsort(order).astype(np.int32)
    half = MOST_ROWS // 2  # only the rarer half of a full table is shared by several
    rows = np.where(rows < MOST_ROWS, rows, half + rows % half)
    shape = len(words), first_row + MOST_ROWS
    table = csr_array((shares.data, first_row + rows[shares.indices], shares.indptr), shape=shape, copy=True)
    table.sum_duplicates()
    draws = (np.random.default_rng(0).permutation(_DRAWS) + 0.5) / _DRAWS
    cuts = first_row + np.searchsorted(-frequencies[order], -_MOST_UPDATES / draws)
    offsets, places, own = (
        table.indptr.astype(np.int64),
        table.indices.astype(np.int32),
        1 - shares.sum(axis=1),
    )
    periods, taken = (
        (trained // _FEWEST_SETTLED).clip(1, _LONGEST_PERIOD).astype(np.int32),
        min(len(rows), MOST_ROWS),
    )
    ends = taken + 2 * np.cumsum(periods > 1)
    homes = (first_row + ends - 2) * (periods > 1)
    return Pieces(offsets, places, table.data, own, cuts, homes, periods, slots), int(ends[-1])


def _shared_ngrams(words: list[str]) -> csr_array:
    """Each word's shares of the groups of n-grams. Its own row stands for those that no other word has."""
    ngrams = own_ngrams(words)
    sizes, order = np.diff(ngrams.offsets), np.argsort(ngrams.hashes)
    owners = np.repeat(np.arange(len(words), dtype=np.int32), sizes)[order]
    _, firsts, counts = np.unique(ngrams.hashes[order], return_index=True, return_counts=True)
    marks = np.random.default_rng(0).integers(2**64, size=len(words), dtype=np.uint64)
    sums = np.add.reduceat(marks[owners], firsts)[counts > 1]  # alike for n-grams of the same words
    groups, numbers = np.unique(sums, return_inverse=True)
    owners, numbers = owners[np.repeat(counts > 1, counts)], np.repeat(numbers, counts[counts > 1])
    shares = (1 / (sizes + 1)).astype(np.float32)[owners]
    return csr_array((shares, (owners, numbers)), shape=(len(words), len(groups)))


@kernel
def compose(weights: Array, pieces: Pieces, spare: int, is_final: bool) -> None:
    """Let the words with slots settle. If it `is_final`, replace each word's own row by its input.

    `spare` is the first of two free rows.
    """
    stride = weights.shape[1]
    for word, home in enumerate(pieces.homes):
        if home or is_final:
            _make_swap(weights, pieces, _Swap(word if home else -1, word, -1, (home or spare) * stride, 0))
        for column in range(stride * is_final):
            weights[word, column] = weights[home or spare, column]
