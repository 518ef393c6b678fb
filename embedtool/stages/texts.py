"""The stage of text vectors."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from embedtool.compute.resources import give_back_memory
from embedtool.corpus.core import Corpus
from embedtool.corpus.passages import cut, sample_of
from embedtool.corpus.prose.tags import without_markup
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.eval.downstream.tables import read_related
from embedtool.io.progress import log
from embedtool.runs.stage import Job, Result, Stage
from embedtool.settings.fitting import word_share
from embedtool.settings.stages import TextVectorSettings
from embedtool.stages import encoders
from embedtool.texts.held_out import cut_spans, score_spans, tested_passages
from embedtool.texts.teacher import taught_rows
from embedtool.texts.trainer import Trainer
from embedtool.vectors import Vectors

_CHARACTERS = 30_000_000  # the most that is trained on
_REPLAYED = 0.5  # earlier text, for each added character
_TEACHER_SHARE = 2.0  # in a text's vector, beside 1 for its own rows


def train(corpus: Corpus, start: Vectors | None, settings: TextVectorSettings, job: Job) -> Result:
    """The `start` has word vectors, which add what the documents alone do not show."""
    if job.growth:
        return _grow(job.growth.last, job.growth.earlier, job.growth.added, settings)
    rules = Tokenizer(lang=settings.lang, compounds=settings.compounds, tokenized=settings.tokenized)
    rules = replace(rules, keep_case=corpus.sources[0].get("is_tokens", False))
    passages = sample_of(corpus, _CHARACTERS, settings.seed)
    spans, pairs = (
        cut_spans(passages, settings.seed),
        [next(cut([without_markup(text)]), "") for pair in _pairs(settings) for text in pair],
    )
    trainer = Trainer(passages, [*pairs, *spans.values()], rules, settings)
    log.info(f"texts has {len(passages):,} passages and {len(trainer.vocabulary.stems):,} stems to train.")
    record: dict[str, object] = {"passages": len(passages), "pairs": len(pairs) // 2}
    numbers, tested = len(passages) + np.arange(len(pairs)).reshape(-1, 2), tested_passages(spans, passages)
    passages = passages if settings.pretrained else []
    give_back_memory()
    tables = [(trainer.fit(numbers), 1.0)]
    if start and settings.word_weight:
        tokens = None if start.counts is None else int(start.counts.sum())
        tables.append((trainer.word_rows(start), settings.word_weight * word_share(tokens)))
    if settings.pretrained:
        tables.append((taught_rows(trainer, passages, settings.pretrained, job.checkpoint), _TEACHER_SHARE))
    table = trainer.joined(tables)
    del tables
    give_back_memory()
    vectors = trainer.vectors(table)
    record["losses"] = trainer.losses
    record |= {"revision": encoders.revision(settings)} if settings.pretrained else {}
    del table, trainer
    return vectors, record | (
        {"held_out": score_spans(list(spans.values()), tested, vectors)} if spans else {}
    )


def _grow(last: Vectors, earlier: Corpus, added: Corpus, settings: TextVectorSettings) -> Result:
    new = sample_of(added, _CHARACTERS // 2, settings.seed)
    if not new:
        return last, {"passages": 0, "losses": []}
    old = sample_of(earlier, max(int(_REPLAYED * sum(map(len, new))), 10**6), settings.seed)
    trainer = Trainer(
        old + new, [], last.tokenizer or Tokenizer(), replace(settings, dim=last.dim), last.words
    )
    return trainer.grown(last, len(old)), {"passages": len(new), "losses": trainer.losses}


def _pairs(settings: TextVectorSettings) -> Iterable[tuple[str, str]]:
    return (pair for path in settings.pairs for pair in read_related(Path(path), settings.encoding))


def _check(settings: TextVectorSettings, dim: int) -> None:
    encoders.check(settings, dim)
    list(_pairs(settings))


def _files(settings: TextVectorSettings) -> list[Path]:
    return [*map(Path, settings.pairs), *encoders.files(settings)]


STAGE = Stage("texts", train, reads="documents", files=_files, version=encoders.revision, check=_check)
