"""The epochs of SynGCN, on either engine, alone or in a team."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.workers import STEPS_AT_ONCE, bounded_map, thread_count
from embedtool.corpus.schedule import Job, Schedule
from embedtool.graphs.syngcn.batches import Batch, Batcher
from embedtool.graphs.syngcn.team import Team
from embedtool.graphs.syngcn.weights import Engine
from embedtool.runs.checkpoint import Checkpoint

if TYPE_CHECKING:
    from embedtool.graphs.syngcn.distributed.exchange import Exchange
    from embedtool.graphs.syngcn.distributed.ranks import Ranks

_BATCH_SPANS = 128
_FEWEST_BATCHES = 200  # a small corpus gets smaller batches, so that an epoch still has many steps
_FEWEST_ROUNDS = 8
_AHEAD = 4  # batches for each thread


class Epochs:
    """The threads of `pool` train with the fused engine. For torch's they prepare batches ahead of it."""

    def __init__(self, batcher: Batcher, engine: Engine, pool: Executor, team: Team) -> None:
        self._batcher, self._engine, self._pool, self._team = batcher, engine, pool, team
        self._settings, parses = batcher.settings, batcher.parses
        tokens = parses.vocabulary.tokens
        spans = int(np.clip(len(parses.spans) // _FEWEST_BATCHES, 1, _BATCH_SPANS))
        threads = thread_count(self._settings.threads) if self._settings.is_fused else 1
        job_spans = max(spans * STEPS_AT_ONCE // max(threads, STEPS_AT_ONCE), 1)
        own = parses.spans[team.rank :: team.size]
        self._schedule = Schedule(own, tokens, job_spans, self._settings.seed, team.rank)
        batches = len(parses.spans) / team.size / spans / self._schedule.parts
        self._rounds = max(int(np.ceil(batches / self._settings.sync_every)), _FEWEST_ROUNDS)
        self._exchange: Exchange | None = None
        self.history: dict[str, Any] = {"losses": [], "trained_words": 0, "trained_messages": 0}

    def _prepare(self, job: Job) -> tuple[Job, Batch, Any]:
        batch = self._batcher.batch(job.spans, job.seed)
        return job, batch, self._engine.prepare(batch)

    def _train(self, epoch: int, job: Job, batch: Batch, prepared: Any) -> Array:
        """The loss, predicted words, messages and tokens. Epoch 0 fits the output matrix."""
        decay = 1 - max(epoch - 1 + job.done, 0) / self._settings.epochs * self._settings.decay
        loss, messages = self._engine.step(prepared, decay, epoch == 0) if batch.predicted else (0.0, 0)
        if self._exchange:
            self._exchange.note(batch)
        return np.array([loss, batch.predicted, messages, np.diff(job.spans).sum()])

    def _part(self, epoch: int, part: int) -> Iterator[Array]:
        """The figures of each batch, or in a team those of each round of batches, summed over the ranks."""
        self._batcher.parses.let_go()  # so that only one part is resident
        jobs, ahead = list(self._schedule.jobs(epoch, part)), _AHEAD * thread_count(self._settings.threads)
        prepared = bounded_map(self._pool, self._prepare, jobs, ahead)

        def trained(start: int, end: int) -> Iterator[Array]:
            if self._settings.is_fused:
                own = jobs[start:end]
                return bounded_map(
                    self._pool, lambda job: self._train(epoch, *self._prepare(job)), own, ahead
                )
            return (self._train(epoch, *each) for each in islice(prepared, end - start))

        if self._exchange is None:
            yield from trained(0, len(jobs))
            return
        for number in range(self._rounds):
            start, end = (len(jobs) * each // self._rounds for each in (number, number + 1))
            yield self._exchange.settle(sum(trained(start, end), np.zeros(4)), self._rounds - 1 - number)

    def run(self, epoch: int, checkpoint: Checkpoint) -> None:
        """Train, and record the mean loss of a predicted word."""
        if self._team.size > 1 and not self._exchange:  # only now are a checkpoint's weights in place
            from embedtool.graphs.syngcn.distributed.exchange import Exchange

            counts = self._batcher.parses.vocabulary.counts / (self._rounds * self._schedule.parts)
            self._exchange = Exchange(self._engine, cast("Ranks", self._team), counts)

        def train(part: int) -> Iterator[tuple[float, int, int]]:
            for loss, predicted, messages, tokens in self._part(epoch, part):
                self.history["trained_messages"] += int(messages)
                yield float(loss), int(predicted), int(tokens)

        loss, predictions = checkpoint.train_epoch(self._schedule.parts, train)
        self.history["trained_words"] += predictions
        if epoch:
            self.history["losses"].append(loss)
