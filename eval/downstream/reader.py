"""Question answering, by a small reader in the manner of DrQA (Chen et al. 2017)."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.eval.downstream.models import with_dev, word_input
from embedtool.eval.downstream.outcomes import Baseline, Task, ratio
from embedtool.eval.downstream.passages import FEATURES, Passage, Passages, by_overlap
from embedtool.eval.downstream.squad import Question, answer_scores
from embedtool.io.progress import log
from embedtool.neural.batches import bounded_batches
from embedtool.neural.devices import moved, torch_device, torch_scope
from embedtool.neural.dropout import dropped
from embedtool.neural.loop import fit
from embedtool.neural.lstm import BiLSTM
from embedtool.neural.words import WordInput
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.options import with_defaults
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors

_HIDDEN, _DROPOUT, _BATCH, _EPOCHS = 48, 0.15, 32, 5
_LONGEST_ANSWER, _BATCH_TOKENS = 15, 8000


class _Batch(NamedTuple):
    question: Tensor
    question_lengths: Tensor
    tokens: Tensor
    lengths: Tensor
    features: Tensor
    answers: Tensor


def _mask(lengths: Tensor, steps: int) -> Tensor:
    """To add to scores."""
    return torch.where(torch.arange(steps, device=lengths.device) < lengths[:, None], 0.0, -1e4)


class _Reader(nn.Module):
    def __init__(self, words: WordInput) -> None:
        super().__init__()
        self.words, self.project = words, nn.Linear(words.table.shape[1], _HIDDEN)
        self.question, self.pooling = BiLSTM(_HIDDEN, _HIDDEN), nn.Linear(2 * _HIDDEN, 1)
        self.asked, self.passage = nn.Linear(2 * _HIDDEN, 16), BiLSTM(2 * _HIDDEN + FEATURES + 17, _HIDDEN)
        self.ends, self.offsets = nn.Linear(2 * _HIDDEN, 4 * _HIDDEN), nn.Linear(2 * _HIDDEN, 2)

    def forward(self, batch: _Batch) -> Tensor:
        """(batch, 2, time): the scores of each token as the answer's first and last."""
        rate, unasked = _DROPOUT * self.training, _mask(batch.question_lengths, batch.question.shape[1])
        raw_question, raw = self.words(batch.question), self.words(batch.tokens)
        cosines = raw @ raw_question.transpose(1, 2) / raw.shape[2] + unasked[:, None]
        question, tokens = (dropped(self.project(each), rate) for each in (raw_question, raw))
        states = dropped(self.question(question, batch.question_lengths), rate)
        summary = ((self.pooling(states)[..., 0] + unasked).softmax(1)[:, None] @ states)[:, 0]
        inputs = [
            tokens,
            (6 * cosines).softmax(2) @ question,
            2 * batch.features,
            2 * cosines.amax(2, keepdim=True),
            self.asked(summary)[:, None].expand(-1, tokens.shape[1], -1),
        ]
        states = dropped(self.passage(torch.cat(inputs, 2), batch.lengths), rate)
        ends = self.ends(summary).view(len(summary), 2, -1) + self.offsets.weight
        scores: Tensor = ends @ states.transpose(1, 2) + _mask(batch.lengths, tokens.shape[1])[:, None]
        return scores

    def losses(self, batch: _Batch) -> Iterator[Tensor]:
        yield nn.functional.cross_entropy(self(batch).flatten(0, 1), batch.answers.flatten(), reduction="sum")


def _best_span(scores: Array, passage: Passage) -> tuple[int, int]:
    """It stays within sentences that follow one another."""
    size = len(passage.tokens)
    firsts = np.arange(size)[:, None]
    lasts = np.minimum(firsts + np.arange(_LONGEST_ANSWER), size - 1)
    totals = (
        scores[0, firsts]
        + scores[1, lasts]
        - 1e4 * (passage.sentences[lasts] > passage.sentences[firsts] + 1)
    )
    first, length = divmod(int(totals.argmax()), _LONGEST_ANSWER)
    return first, int(lasts[first, length])


def _scored(asked: Question, passage: Passage, span: tuple[int, int]) -> list[float]:
    return answer_scores(
        asked.context[passage.offsets[span[0]][0] : passage.offsets[span[1]][1]], asked.answers
    )


def _run(
    train: list[Passage],
    tested: list[list[tuple[Question, Passage]]],
    vectors: Vectors | str,
    settings: DownstreamSettings,
) -> dict[str, Any]:
    """`tested` has dev and test."""
    others, device = [passage for part in tested for _, passage in part], torch_device(settings.device)
    seen, unseen = (
        [word for each in part for word in each.question + each.tokens] for part in (train, others)
    )
    network = _Reader(word_input(vectors, seen, unseen, settings)).to(device)
    row = cache(lambda word: network.words.encode([word])[0].tolist())
    ids = {
        id(each): [torch.tensor(list(map(row, words))) for words in (each.question, each.tokens)]
        for each in train + others
    }

    def collate(passages: Sequence[Passage]) -> _Batch:
        questions, tokens = zip(*(ids[id(each)] for each in passages), strict=True)
        return _Batch(
            pad_sequence(list(questions), batch_first=True),
            torch.tensor(list(map(len, questions))),
            pad_sequence(list(tokens), batch_first=True),
            torch.tensor(list(map(len, tokens))),
            pad_sequence([torch.from_numpy(each.features) for each in passages], batch_first=True),
            torch.tensor([each.answer or (0, 0) for each in passages]),
        )

    @torch.no_grad()
    def units(part: list[tuple[Question, Passage]]) -> list[list[float]]:
        found = {}
        for batch in bounded_batches([len(passage.tokens) for _, passage in part], _BATCH_TOKENS):
            scores = network(moved(collate([part[at][1] for at in batch]), device)).cpu().numpy()
            for at, own in zip(batch, scores, strict=True):
                found[at] = _scored(*part[at], _best_span(own, part[at][1]))
        return [found[at] for at in range(len(part))]

    history = fit(
        network,
        np.array([len(each.tokens) for each in train]),
        min(_BATCH, len(train) // 20 + 1),
        lambda batch: collate([train[at] for at in batch]),
        network.losses,
        lambda: float(np.mean(units(tested[0]), axis=0)[0]),
        settings,
        Checkpoint(),
    )
    return {**history, "units": units(tested[1])}


def answering_task(
    train: Sequence[Question], dev: Sequence[Question] | None, test: Sequence[Question]
) -> Task:
    is_one_article = len({each.article for each in train}) < 10
    train, dev = with_dev(train, dev, lambda each: each.context if is_one_article else each.article)
    if shared := {each.context for each in train} & {each.context for each in test}:
        log.warning(f"{len(shared):,} contexts of the test are also trained on. Split the data by article.")
    passages = Passages(train)
    tested = [[(each, passages.of(each)) for each in part] for part in (dev, test)]

    @cache
    def examples() -> list[Passage]:
        found = [passage for each in train if (passage := passages.of(each, is_training=True)).answer]
        if not found:
            raise EmbedtoolError("No answer of --train occurs in its context. Check the file.")
        if len(found) < len(train):
            log.warning(
                f"{len(train) - len(found):,} training answers are not in their contexts, and are left out."
            )
        return found

    def run(vectors: Vectors | str, settings: DownstreamSettings) -> dict[str, Any]:
        with torch_scope(settings.seed, settings.threads, settings.device):
            return _run(examples(), tested, vectors, with_defaults(settings, epochs=_EPOCHS))

    baselines: dict[str, Baseline] = {
        "word overlap": lambda *_: [_scored(*pair, by_overlap(pair[1])) for pair in tested[1]]
    }
    return Task({"F1": ratio(0), "exact match": ratio(1)}, "questions", run, [train, dev, test], baselines)
