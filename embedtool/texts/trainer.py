"""From passages to text vectors."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from embedtool.compute.arrays import Array, as_json, row_norms, unit_rows
from embedtool.compute.resources import check_memory
from embedtool.compute.workers import racing_steps
from embedtool.corpus.stems import Sequences
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.io.progress import progress
from embedtool.settings.stages import TextVectorSettings
from embedtool.texts import start
from embedtool.texts.batches import batches, neighbours_of, whole
from embedtool.texts.step import Learner
from embedtool.texts.vocabulary import Vocabulary
from embedtool.vectors import Vectors
from embedtool.vectors.texts.weighing import Weighing

_RATE = 0.3
_STEPS, _MOST_STEPS = 0.7, 800  # the first is times the square root of the number of stems in the passages
_GROWING_RATE, _GROWING_STEPS = 6, 0.3  # times those. Most stems of a run that grows are held still
_LOSSES = 20  # that are recorded
_TURNED_AT_ONCE = 10_000  # rows


def _steps_for(counts: Array) -> float:
    return float(min(_STEPS * counts.sum() ** 0.5, _MOST_STEPS))


class Trainer:
    """A table has a row for each stem, which `weights` scale."""

    def __init__(
        self,
        passages: Sequence[str],
        others: Sequence[str],
        rules: Tokenizer,
        settings: TextVectorSettings,
        earlier: Sequence[str] = (),
    ) -> None:
        """The `others` are texts whose words get rows, but from which no span is drawn."""
        self.rules, self.settings, self.random = rules, settings, np.random.default_rng(settings.seed)
        self.vocabulary = vocabulary = Vocabulary(chain(passages, others), rules, earlier)
        ids, bounds = vocabulary.texts
        self.texts = whole(bounds, np.arange(len(bounds) - 1))
        self.passages = np.flatnonzero(vocabulary.texts.lengths[: len(passages)])
        if not len(self.passages):
            raise EmbedtoolError("The documents have no words to train text vectors on. Check the corpus.")
        check_memory(4 * settings.dim * (3 * len(vocabulary.keys) + 8 * settings.dim), "The text vectors")
        self.bags = vocabulary.bags(Sequences(ids[: bounds[len(passages)]], bounds[: len(passages) + 1]))
        self.bags = self.bags[self.passages]
        self.weights, self.losses = start.inverse_frequencies(self.bags), list[float]()

    def fit(self, pairs: Array) -> Array:
        """The weighted rows. `pairs` has numbers of texts."""
        table = start.latent_rows(start.tf_idf(self.bags, self.weights), self.settings.dim, self.random)
        table /= start.usual_length(table, self.weights, self.vocabulary.counts)
        self._contrast(table, np.ones(len(table)), pairs, _steps_for(self.vocabulary.counts))
        table *= self.weights[:, None]
        return table

    def grown(self, last: Vectors, first_added: int) -> Vectors:
        """A stem moves as far as its occurrences are in the added passages, so the space stays as it is."""
        vocabulary, matrix = self.vocabulary, start.tf_idf(self.bags, self.weights)
        added, earlier = self.bags[self.passages >= first_added].sum(axis=0), np.zeros(len(self.weights))
        np.maximum.at(earlier, vocabulary.own_stems[: len(last)], last.counts_or_ranks)
        table = start.carried_rows(last, vocabulary, matrix, self.weights, self.random)
        table /= (length := start.usual_length(table, self.weights, vocabulary.counts))
        before = vocabulary.bags(vocabulary.parts)[: len(last)] @ (table * self.weights[:, None])
        rates = _GROWING_RATE * added / (added + earlier).clip(1)
        self._contrast(table, rates, np.zeros((0, 2), int), _GROWING_STEPS * _steps_for(added))
        table *= length * self.weights[:, None]
        before *= -length
        before += last.matrix
        vocabulary.counts = (added + earlier).astype(np.int64)
        return self.vectors(table, before)

    def _contrast(self, table: Array, rates: Array, pairs: Array, steps: float) -> None:
        neighbours = neighbours_of(self.bags @ (table * self.weights[:, None]))
        stream = batches(self.texts[self.passages], neighbours, self.texts[pairs], self.random)
        self.losses = self.run(self.settings.steps or steps, self.learner(table, rates).contrast, stream)

    def learner(self, table: Array, rates: Array) -> Learner:
        return Learner(self.vocabulary.texts.ids, table, self.weights, _RATE * rates)

    def run(
        self,
        steps: float,
        step: Callable[[Array, Array, float], float],
        stream: Iterable[tuple[Array, Array]],
    ) -> list[float]:
        """With a rate that falls linearly from 1. Returns the mean loss of each stretch."""
        losses, count = [], max(round(steps), 1)
        jobs = ((*batch, 1 - number / count) for number, batch in zip(range(count), stream, strict=False))
        with progress("texts", count, "steps") as advance:
            for loss in racing_steps(step, jobs, self.settings.threads):
                losses.append(loss)
                advance(1)
        return [float(part.mean()) for part in np.array_split(np.array(losses), min(count, _LOSSES))]

    def word_rows(self, words: Vectors) -> Array:
        """What each stem's commonest word adds to a text by those word vectors."""
        keys = (self.vocabulary.keys[key] for key in self.vocabulary.commonest_keys().tolist())
        rows = np.array([words.index.get(key, -1) for key in keys])
        table = np.zeros((len(rows), words.dim), np.float32)
        table[rows >= 0] = Weighing(words).weighted(rows[rows >= 0])
        return table

    def joined(self, tables: Sequence[tuple[Array, float]]) -> Array:
        """The tables side by side, each with its share of a text's vector, on the first principal axes.

        So the leading dimensions say the most.
        """
        bags = self.bags[:: len(self.passages) // _TURNED_AT_ONCE + 1]
        sums = [bags @ table for table, _ in tables]
        scales = [
            np.float32(share**0.5 / max(row_norms(own).mean(), 1e-9))
            for own, (_, share) in zip(sums, tables, strict=True)
        ]
        units = unit_rows(np.hstack([scale * own for scale, own in zip(scales, sums, strict=True)]))
        axes = np.linalg.eigh(units.T @ units)[1][:, ::-1][:, : self.settings.dim] / scales[0]
        parts, joint = np.split(axes, np.cumsum([own.shape[1] for own in sums])[:-1]), tables[0][0]
        for rows in (slice(at, at + _TURNED_AT_ONCE) for at in range(0, len(joint), _TURNED_AT_ONCE)):
            joint[rows] = sum(t[rows] @ (s * p) for (t, _), s, p in zip(tables, scales, parts, strict=True))
        return joint

    def vectors(self, table: Array, offsets: Array | None = None) -> Vectors:
        """The `offsets` are added to its first rows."""
        vocabulary = self.vocabulary
        matrix = vocabulary.bags(vocabulary.parts) @ table
        if offsets is not None:
            matrix[: len(offsets)] += offsets
        for rows in np.array_split(matrix, len(matrix) // _TURNED_AT_ONCE + 1):
            rows[:] = rows.astype(np.float16)  # as they are stored
        counts, state = vocabulary.counts[vocabulary.own_stems], {"endings": as_json(vocabulary.endings)}
        return Vectors(vocabulary.keys, matrix, counts, tokenizer=self.rules, state=state)
