"""Our own word2vec trainer: it plans the jobs of each epoch and hands them to the kernels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_SOFTMAX_WORDS, check_memory
from embedtool.compute.sampling import NegativeSource, keep_thresholds
from embedtool.compute.simd import aligned_rows, without_padding
from embedtool.compute.workers import thread_count, thread_number, threaded_map
from embedtool.corpus.blocks import BREAK
from embedtool.corpus.numbered import Numbered
from embedtool.corpus.schedule import Job, Schedule
from embedtool.corpus.spool import let_go
from embedtool.errors import EmbedtoolError
from embedtool.io.manifest import Record
from embedtool.io.progress import check_loss, log
from embedtool.runs.checkpoint import ArrayState, Checkpoint
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec import cbow, skipgram
from embedtool.word2vec.ngrams import compose, make_pieces
from embedtool.word2vec.softmax import train_softmax
from embedtool.word2vec.start import copy_start
from embedtool.word2vec.step import HELD
from embedtool.word2vec.windows import SPARE_ROWS, make_windows

_SPAN_TOKENS = 2_000  # the unit that is shuffled
_SPANS_HELD = 1_000
_START_PARTS = 100  # to draw the start in, so that no second matrix is needed
_JOB_OUTPUTS = 300_000
_FINAL_RATE = 1e-4  # as a share of the first


def cut_spans(ids: Array) -> Array:
    """(start, end) rows that cover `ids`. They end at a sentence's end, unless it is far away."""
    bounds = [0]
    while bounds[-1] < len(ids):
        end = bounds[-1] + _SPAN_TOKENS
        breaks = np.flatnonzero(ids[end : end + 4 * _SPAN_TOKENS] == BREAK)
        bounds.append(min(end + (int(breaks[0]) + 1 if len(breaks) else 0), len(ids)))
        if len(bounds) % _SPANS_HELD == 0:
            let_go(ids)
    return np.column_stack([bounds[:-1], bounds[1:]])


class _Trainer:
    def __init__(self, corpus: Numbered, settings: Word2VecSettings, start: Vectors | None) -> None:
        self.corpus, self.settings = corpus, settings
        self.threads = thread_count(settings.threads)
        self.size = size = len(corpus.vocabulary.words)
        dim, self.is_cbow = settings.dim, settings.architecture == "cbow"
        self.keep = keep_thresholds(corpus.vocabulary.counts, settings.sample)
        trained = corpus.vocabulary.counts * (self.keep / 2**32)
        self.plan = skipgram.make_plan(settings, trained)
        self.pieces, ngrams, self.spare_rows = None, 0, SPARE_ROWS
        if settings.has_ngrams:
            slots = 2 * settings.window + cbow.BLOCK if self.is_cbow else HELD
            self.pieces, ngrams = make_pieces(corpus.vocabulary.words, trained, 2 * size, slots)
            self.spare_rows += 2 * self.pieces.slots
        self.first_spare = 2 * size + ngrams
        what = f"{size:,} words{' and their n-grams' * settings.has_ngrams} of {dim} dimensions"
        check_memory(8 * self.first_spare * dim, what, "Lower --max-vocab or --dim.")
        self.weights = aligned_rows(self.first_spare + self.spare_rows * self.threads, dim)
        self.ngrams = self.weights[2 * size : self.first_spare, :dim]
        self.inputs, self.outputs = self.weights[:size, :dim], self.weights[size : 2 * size, :dim]
        random = np.random.default_rng(settings.seed)
        for rows in np.array_split(self.inputs, _START_PARTS):
            rows[:] = (2 * random.random(rows.shape, np.float32) - 1) / dim
        copy_start(start, corpus.vocabulary.words, self.inputs, self.outputs, settings.has_ngrams)
        if self.pieces:  # the n-grams start at zero
            self.inputs /= self.pieces.own_shares[:, None]
            compose(self.weights, self.pieces, self.first_spare, False)
        self.negatives = NegativeSource(corpus.vocabulary.counts, self.threads)
        spans = cut_spans(corpus.ids)
        most = max(_JOB_OUTPUTS // (_SPAN_TOKENS * (settings.negative + 1)), 1)
        # Small jobs keep the rate's fall smooth on a small corpus, and Ctrl-C prompt with the softmax.
        step = 1 if settings.loss == "softmax" else int(np.clip(len(spans) // 100, 1, most))
        self.schedule = Schedule(spans, len(corpus.ids), step, settings.seed)
        self.history: dict[str, Any] = {"losses": [], "predictions": 0, "products": 0}

    def _work(self, job: Job, rate: float) -> tuple[float, int, int]:
        """The summed loss, the predictions and the dot products."""
        settings, thread = self.settings, thread_number()
        windows = make_windows(
            *self.corpus.joined(job.spans, job.seed + 2), self.keep, settings.window, job.seed
        )
        let_go(self.corpus.ids)
        if settings.loss == "softmax":
            loss, predictions = train_softmax(self.weights, self.size, windows, self.is_cbow, rate)
            return loss, predictions, len(windows.words) * self.size

        def drawn(sets: int, each: int) -> Array:
            return self.negatives.draw(sets * each, job.seed + 1, thread).reshape(sets, each)

        rows = self.weights, self.size, settings.dim, self.first_spare + self.spare_rows * thread
        if self.is_cbow:
            negatives = drawn(cbow.sets_for(len(windows.words)), settings.negative)
            return cbow.train_cbow(*rows, windows, negatives, settings.window, rate, self.pieces)
        negatives = drawn(skipgram.sets_for(len(windows.words)), self.plan.drawn)
        return skipgram.train_skipgram(*rows, windows, negatives, self.plan, rate, self.pieces)

    def epoch(self, epoch: int, checkpoint: Checkpoint) -> None:
        """Train, and record the mean loss of a prediction."""
        settings, tokens = self.settings, self.corpus.vocabulary.tokens

        def work(job: Job) -> tuple[float, int, int, int]:
            rate = settings.learning_rate * max(1 - (epoch + job.done) / settings.epochs, _FINAL_RATE)
            return *self._work(job, rate), round(np.diff(job.spans).sum() * tokens / len(self.corpus.ids))

        def train(part: int) -> Iterator[tuple[float, int, int]]:
            jobs = self.schedule.jobs(epoch + 1, part)
            for loss, predictions, products, words in threaded_map(work, jobs, self.threads):
                self.history["products"] += products
                yield loss, predictions, words

        loss, predictions = checkpoint.train_epoch(self.schedule.parts, train)
        self.history["losses"].append(loss)
        self.history["predictions"] += predictions


def train_native(
    corpus: Numbered, settings: Word2VecSettings, start: Vectors | None, checkpoint: Checkpoint
) -> tuple[Vectors, Record]:
    if settings.loss == "softmax" and len(corpus.vocabulary.words) > MAX_SOFTMAX_WORDS:
        raise EmbedtoolError(
            f"The full softmax takes up to {MAX_SOFTMAX_WORDS:,} words, and the vocabulary has "
            f"{len(corpus.vocabulary.words):,}. Lower --max-vocab, or use --loss negative."
        )
    trainer = _Trainer(corpus, settings, start)
    history = trainer.history
    trained = ArrayState(inputs=trainer.inputs, outputs=trainer.outputs, ngrams=trainer.ngrams)
    epochs = checkpoint.epochs(range(settings.epochs), trained, history)
    for epoch in checkpoint.shown("word2vec", epochs, settings.epochs, corpus.vocabulary.tokens):
        trainer.epoch(epoch, checkpoint)
    if not history["predictions"]:
        log.warning(
            "Nothing was trained, so the vectors are random: no two words stood side by side after "
            "subsampling. For a tiny corpus give --sample 0; for a word a line, --lines wrapped."
        )
    if trainer.pieces:
        compose(trainer.weights, trainer.pieces, trainer.first_spare, True)
    check_loss(float(trainer.weights.sum(dtype=np.float64)), "word2vec")
    size = trainer.size
    weights = without_padding(trainer.weights, 2 * size, settings.dim)
    state = {"output": weights[size:].astype(np.float16)}
    return Vectors(corpus.vocabulary.words, weights[:size], corpus.vocabulary.counts, state=state), history
