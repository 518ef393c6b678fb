"""Adding text to a corpus: telling the new from what it has, and choosing what to train on again."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array, ranges
from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import rows_in
from embedtool.corpus.tokenizer import Tokenizer

_MOSTLY = 0.5  # a file that shares less of its text with another only repeats headings and the like
_ODD = np.uint64(0x9E3779B97F4A7C15)  # the base of a hash of a sequence


class _Sentences(NamedTuple):
    hashes: Array
    lengths: Array
    sources: Array

    def mostly(self, is_marked: Array, among: Array | bool = True) -> Array:
        """For each sentence, whether most of its source's text is marked."""
        sizes = self.lengths * among
        shares = np.bincount(self.sources, sizes * is_marked) > _MOSTLY * np.bincount(self.sources, sizes)
        return np.asarray(shares[self.sources])


def _sentences(corpus: Corpus) -> _Sentences:
    parts, source = [(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, np.int64))], 0
    for block, forms in corpus.mapped(lambda forms: np.fromiter(map(hash, forms), np.int64) | 1):
        powers = np.cumprod(np.full(block.lengths.max(initial=0), _ODD))
        terms = forms.view(np.uint64) * powers[ranges(0 * block.lengths, block.lengths)]
        owners = np.array([source, *(each.source for each in block.documents)])
        starts = np.searchsorted([each.start for each in block.documents], range(len(block.lengths)), "right")
        parts.append((np.add.reduceat(terms, block.firsts), block.lengths, owners[starts]))
        source = owners[-1]
    return _Sentences(*map(np.concatenate, zip(*parts, strict=True)))


def _is_repeat(own: Array, other: Array) -> Array:
    """A sentence may be common. So it shows a repeat only if both have it once, or with its neighbour."""
    single = np.intersect1d(
        *(kinds[n == 1] for kinds, n in (np.unique_counts(each) for each in (own, other)))
    )
    found = np.isin(own, single)
    is_pair = np.isin(own[:-1] * _ODD ^ own[1:], other[:-1] * _ODD ^ other[1:])
    found[1:] |= is_pair
    found[:-1] |= is_pair
    return found


def _matched(hashes: Array, available: Array) -> Array:
    """The first occurrences of each hash, as many as are `available`."""
    order, available = np.argsort(hashes, kind="stable"), np.sort(available)
    ordered, found = hashes[order], np.empty(len(hashes), bool)
    supply = np.searchsorted(available, ordered, "right") - np.searchsorted(available, ordered)
    found[order] = np.arange(len(ordered)) - np.searchsorted(ordered, ordered) < supply
    return found


def unseen(corpus: Corpus, earlier: Corpus) -> Corpus:
    """Without the earlier files that it contains, and without what its own files copy from earlier ones.

    Any other sentence that the two share counts again, as it would if they were read together.
    """
    new, old = _sentences(corpus), _sentences(earlier)
    is_contained = old.mostly(_is_repeat(old.hashes, new.hashes))
    is_seen = _matched(new.hashes, old.hashes[is_contained])
    rest = old.hashes[~is_contained]
    is_copy = ~is_seen & new.mostly(_is_repeat(new.hashes, rest), among=~is_seen)
    is_seen[is_copy] = _matched(new.hashes[is_copy], rest)
    return corpus.select(~is_seen) if is_seen.any() else corpus


def having(
    corpus: Corpus, runs: Iterable[tuple[str, ...]], tokenizer: Tokenizer, known: Collection[str]
) -> Corpus:
    """The sentences in which one of these runs of words occurs."""
    runs = list(runs)
    rows = {word: row for row, word in enumerate(dict.fromkeys(word for run in runs for word in run))}
    wanted = {
        length: _hashes(np.array([[rows[word] for word in run] for run in runs if len(run) == length]))
        for length in set(map(len, runs))
    }
    found = [np.zeros(0, bool)]
    for block, ids in rows_in(corpus, list(rows), tokenizer, known):
        starts = np.zeros(len(ids), bool)
        for length, hashes in wanted.items():
            places = np.flatnonzero(ids[: max(len(ids) - length + 1, 0)] >= 0)
            places = places[ids[places + length - 1] >= 0]
            starts[places] |= np.isin(_hashes(ids[places[:, None] + np.arange(length)]), hashes)
        found.append(np.logical_or.reduceat(starts, block.firsts))
    return corpus.select(np.concatenate(found))


def _hashes(runs: Array) -> Array:
    return np.asarray(runs.astype(np.uint64) @ np.cumprod(np.full(runs.shape[1], _ODD)))
