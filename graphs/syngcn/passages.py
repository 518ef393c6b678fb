"""What the passages in which a word occurs say of it: a latent semantic analysis, in the vectors' own space.

Short contexts leave a rare word to its spelling, and in a small corpus they miss many related terms.
"""

import math
from functools import reduce
from itertools import islice
from operator import iadd
from weakref import WeakKeyDictionary

import numpy as np

from embedtool.compute.arrays import (
    FEWEST_TO_CENTRE,
    Array,
    centred_units,
    rescaled,
    rotation_onto,
    row_norms,
    unit_rows,
)
from embedtool.compute.jit import kernel
from embedtool.compute.simd import AHEAD, fetch
from embedtool.compute.workers import thread_count, threaded_map
from embedtool.corpus.blocks import BREAK, DROPPED, Block
from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import rows_in
from embedtool.corpus.phrases.terms import joinable
from embedtool.corpus.spool import Records
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.syngcn.parses import case_rules
from embedtool.graphs.syngcn.team import ALONE, Team
from embedtool.runs.recipe import digest
from embedtool.settings.fitting import passage_share
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_PASSAGE_WORDS = 100
_SAMPLED_WORDS = 3_000_000
_MOST_THREADS = 4  # each of which has a matrix of its own
_ITERATED_WORDS, _ITERATIONS = 8_000_000, (2, 5)  # so a small corpus, which depends on them most, gets more
_MOST_WEIGHT = 1.4  # of a topic, beside 1 for the vector
_RARE_COUNT, _RARE_SHARE = 20, 1.25e-6  # at the lower of the two, a word gets half of that for its rarity
_BURSTS = 0.1, 0.3  # shares of its expected passages that a word lacks, to get none of that and all
_ALIGNED_WORDS = 30_000
# While a corpus is open, its last analysis is kept by what it was of, since the control needs the same.
_analyses: WeakKeyDictionary[Corpus, tuple[str, Array, Array]] = WeakKeyDictionary()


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
    shares, threads = counts / counts.sum(), min(thread_count(settings.threads), _MOST_THREADS)
    own = islice(rows_in(corpus, vectors.words, rules, vectors.index), team.rank, None, team.size)
    blocks = Records.of(threaded_map(lambda block: _passages(*block).tobytes(), own, 1))

    def product(basis: Array, step: int) -> tuple[Array, Array]:
        def share(thread: int) -> tuple[Array, Array]:
            total, seen = np.zeros_like(basis), np.zeros((len(basis) + 1, 2))
            for number in range(thread * step, len(blocks), threads * step):
                add_product(np.frombuffer(blocks[number], np.int32), shares, basis, total, seen)
            return total, seen

        totals, seen = zip(*threaded_map(share, range(threads), threads), strict=True)
        return team.total(reduce(iadd, totals)), team.total(reduce(iadd, seen))

    # A start from the vectors would hand on their spelling.
    found = np.random.default_rng(settings.seed).standard_normal(vectors.matrix.shape, np.float32)
    for _ in range(int(np.clip(_ITERATED_WORDS // counts.sum(), *_ITERATIONS))):
        found = rescaled(product(found, math.ceil(counts.sum() / _SAMPLED_WORDS))[0], 0)
    found, seen = product(found, 1)
    size = seen[BREAK, 1]
    expected = -size * np.expm1(-seen[:BREAK, 0] / max(size, 1))
    return rescaled(found, 0.25), 1 - seen[:BREAK, 1] / expected.clip(1e-9)  # it has squared singular values


def _passages(block: Block, rows: Array) -> Array:
    """The words' rows, with BREAK after each passage. None goes on into the next document."""
    before = np.append(0, np.cumsum(rows != DROPPED))
    starts = before[np.append(block.firsts, len(rows))[[0, *(each.start for each in block.documents)]]]
    places = np.arange(before[-1]) - np.repeat(starts, np.diff(starts, append=before[-1]))
    ends = np.append(np.flatnonzero(places % _PASSAGE_WORDS == 0), before[-1])[1:]
    return np.insert(rows[rows != DROPPED], ends, BREAK)


@kernel
def add_product(rows: Array, shares: Array, basis: Array, total: Array, seen: Array) -> None:
    """total += Pᵀ P basis, where P has each passage's positive pointwise mutual information with each word.

    `seen` counts each word's occurrences and passages, and in its last row all passages.
    """
    counts, words = np.zeros(len(basis), np.int32), np.zeros(_PASSAGE_WORDS + 1, np.int32)
    pmi, topic = np.zeros(_PASSAGE_WORDS, np.float32), np.zeros(basis.shape[1], np.float32)
    length = distinct = 0
    for word in rows:
        if word != BREAK:
            words[distinct], length = word, length + 1
            distinct += counts[word] == 0
            counts[word] += 1
            continue
        for slot in range(distinct):
            fetch(basis, words, slot + AHEAD)
            fetch(total, words, slot)
            row, count = basis[words[slot]], counts[words[slot]]
            pmi[slot] = weight = np.float32(max(np.log(count / length / shares[words[slot]]), 0))
            for column in range(len(topic)):
                topic[column] += weight * row[column]
        for slot in range(distinct):
            row, weight = total[words[slot]], pmi[slot]
            for column in range(len(topic)):
                row[column] += weight * topic[column]
            seen[words[slot], 0] += counts[words[slot]]
            seen[words[slot], 1] += 1
            counts[words[slot]] = 0
        seen[BREAK, 1] += 1
        topic[:], length, distinct = 0, 0, 0
