"""What the passages in which a word occurs say of it: a latent semantic analysis, in the vectors' own space.

Short contexts leave a rare word to its spelling, and in a small corpus they miss many related terms.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import (
    FEWEST_TO_CENTRE,
    Array,
    centred_units,
    rescaled,
    rotation_onto,
    row_norms,
    unit_rows,
)
from embedtool.compute.workers import thread_count, threaded_map
from embedtool.corpus.blocks import DROPPED, Block
from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import rows_in
from embedtool.corpus.phrases.terms import joinable
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.syngcn.parses import case_rules
from embedtool.graphs.syngcn.team import ALONE, Team
from embedtool.runs.recipe import digest
from embedtool.settings.fitting import passage_share
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_PASSAGE_WORDS = 100
_SAMPLED_WORDS, _HELD_SAMPLES = 3_000_000, 2  # a corpus of up to that many samples is read only once
_ITERATED_WORDS, _ITERATIONS = 8_000_000, (2, 5)  # so a small corpus, which depends on them most, gets more
_MOST_WEIGHT = 1.4  # of a topic, beside 1 for the vector
_RARE_COUNT, _RARE_SHARE = 20, 1.25e-6  # at the lower of the two, a word gets half of that for its rarity
_BURSTS = 0.1, 0.3  # shares of its expected passages that a word lacks, to get none of that and all
_ALIGNED_WORDS = 30_000
# While a corpus is open, its last analysis is kept by what it was of, since the control needs the same.
_analyses: WeakKeyDictionary[Corpus, tuple[str, Array, Array]] = WeakKeyDictionary()


class _Table(NamedTuple):
    words: Array  # those of a block
    counts: Array
    pmi: csr_array  # their positive pointwise mutual information with each of its passages, a row a passage


def with_passages(
    vectors: Vectors,
    start: Vectors,
    corpus: Corpus,
    trained: Array,
    settings: SynGCNSettings,
    team: Team = ALONE,
) -> Vectors:
    """Add each word's topic, as far as its occurrences are among those just `trained`.

    A start without counts comes from other text, where a word that is rare here may have been frequent.
    """
    if not settings.passage_weight or start.counts is None or len(vectors) < FEWEST_TO_CENTRE:
        return vectors
    counts, rules = np.maximum(vectors.counts_or_ranks, trained).clip(1), case_rules(start, settings)
    # The passages have a compound only where it is one token, though `trained` counts its parts too.
    compounds, as_read = [vectors.index[key] for key in joinable(vectors.words)], counts.copy()
    as_read[compounds] = vectors.counts_or_ranks[compounds].clip(1)
    topics, bursts = _topics(vectors, corpus, rules, as_read, settings, team)
    tokens = int(counts.sum())
    for_rarity = 1 / (1 + (counts / min(_RARE_COUNT, _RARE_SHARE * tokens)) ** 2)
    for_bursts = passage_share(tokens) * np.interp(bursts, _BURSTS, (0, 1))
    weights = settings.passage_weight * _MOST_WEIGHT * np.maximum(for_rarity, for_bursts)
    units = unit_rows(vectors.matrix)
    changes = unit_rows(units + weights.astype(np.float32)[:, None] * topics) - units
    mixed = unit_rows(units + (trained / counts).astype(np.float32)[:, None] * changes)
    mixed *= row_norms(vectors.matrix)[:, None]
    matrix = np.where(trained[:, None] > 0, mixed, vectors.matrix)
    return Vectors(vectors.words, matrix, vectors.counts, state=vectors.state)


def _topics(
    vectors: Vectors, corpus: Corpus, rules: Tokenizer, counts: Array, settings: SynGCNSettings, team: Team
) -> tuple[Array, Array]:
    """Unit rows, and how far each word keeps to few passages: only then does its topic say much."""
    key = digest([vectors.words, vectors.dim, repr(rules), counts.astype(np.float64), settings.seed])
    if team.size > 1 or corpus not in _analyses or _analyses[corpus][0] != key:
        _analyses[corpus] = key, *_analysis(vectors, corpus, rules, counts, settings, team)
    found, bursts = (each.copy() for each in _analyses[corpus][1:])
    units, is_met = centred_units(vectors.matrix), row_norms(found) > 0
    if is_met.sum() < FEWEST_TO_CENTRE:
        return np.zeros_like(units), np.zeros(len(units))
    bursts[~is_met] = np.median(bursts[is_met])
    met = vectors.by_frequency[is_met[vectors.by_frequency]]
    found[met], frequent = centred_units(found[met]), met[:_ALIGNED_WORDS]
    found = found @ rotation_onto(found[frequent], units[frequent])
    if not is_met.all():  # a phrase is read as its words, so its topic is predicted
        found[~is_met] = units[~is_met] @ np.linalg.lstsq(units[frequent], found[frequent])[0]
    return unit_rows(found), bursts


def _analysis(
    vectors: Vectors, corpus: Corpus, rules: Tokenizer, counts: Array, settings: SynGCNSettings, team: Team
) -> tuple[Array, Array]:
    """The topics on their own axes, and the bursts. Of the vectors it takes only the words and the size.

    They come from subspace iteration over a sample of the blocks, and then one pass over all. Each rank
    takes its share of the blocks.
    """
    shares, threads = counts / counts.sum(), thread_count(settings.threads)
    seen, size = np.zeros((2, len(vectors))), np.zeros(1)  # a word's occurrences and passages; all passages

    def tables(step: int) -> Iterator[_Table]:
        blocks = islice(
            rows_in(corpus, vectors.words, rules, vectors.index), team.rank, None, step * team.size
        )
        return threaded_map(lambda block: _associations(*block, shares), blocks, threads)

    def counted(table: _Table) -> _Table:
        seen[:, table.words] += table.counts, np.bincount(table.pmi.indices, minlength=len(table.words))
        size[0] += table.pmi.shape[0]
        return table

    def product(parts: Iterable[_Table], basis: Array) -> Array:
        total = np.zeros_like(basis)
        for words, part in threaded_map(
            lambda t: (t.words, t.pmi.T @ (t.pmi @ basis[t.words])), parts, threads
        ):
            total[words] += part
        return team.total(total)

    # A start from the vectors would hand on their spelling.
    found = np.random.default_rng(settings.seed).standard_normal(vectors.matrix.shape, np.float32)
    step = math.ceil(counts.sum() / _SAMPLED_WORDS)
    held = list(tables(1)) if step <= _HELD_SAMPLES else []
    sample = held[::step] or list(tables(step))
    for _ in range(int(np.clip(_ITERATED_WORDS // counts.sum(), *_ITERATIONS))):
        found = rescaled(product(sample, found), 0)
    found = rescaled(product(map(counted, held or tables(1)), found), 0.25)  # it has squared singular values
    seen, size = team.total(seen), team.total(size)
    expected = -size * np.expm1(-seen[0] / size.clip(1))
    return found, 1 - seen[1] / expected.clip(1e-9)


def _associations(block: Block, rows: Array, shares: Array) -> _Table:
    is_word = rows != DROPPED
    is_met = np.bincount(rows[is_word]) > 0
    words, columns = np.flatnonzero(is_met), (np.cumsum(is_met) - 1)[rows[is_word]]
    passages = _passages(block, is_word)
    lengths = np.bincount(passages)
    pmi = csr_array(
        (np.ones(len(columns), np.float32), (passages, columns)), shape=(len(lengths), len(words))
    )
    expected = np.repeat(lengths, np.diff(pmi.indptr)) * shares[words][pmi.indices]
    pmi.data = np.log(pmi.data / expected).clip(0).astype(np.float32)
    return _Table(words, np.bincount(columns), pmi)


def _passages(block: Block, is_word: Array) -> Array:
    """Each word's passage. None goes on into the next document."""
    before = np.append(0, np.cumsum(is_word))
    firsts = np.append(block.firsts, len(is_word))[[0, *(each.start for each in block.documents)]]
    starts = before[firsts]
    places = np.arange(before[-1]) - np.repeat(starts, np.diff(starts, append=before[-1]))
    passages: Array = np.cumsum(places % _PASSAGE_WORDS == 0) - 1
    return passages
