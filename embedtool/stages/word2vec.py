"""The word2vec stage."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from embedtool.blending.growth import anchored
from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import having
from embedtool.corpus.phrases.terms import joinable, read_terms
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.graphs.lexicons.ontology import ontology_format, read_ontology
from embedtool.io.progress import log
from embedtool.runs.stage import Growth, Job, Result, Stage
from embedtool.settings.fitting import choices, fitted_word2vec, size_for_lesson, with_subword_rate
from embedtool.settings.options import with_defaults
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec.keys import Keys
from embedtool.word2vec.native import train_native
from embedtool.word2vec.start import with_start_words


def train(
    corpus: Corpus, start: Vectors | None, settings: Word2VecSettings, job: Job, terms: Sequence[str] = ()
) -> Result:
    """The `terms` are joined as phrases, as are those that the settings list."""
    start, started = job.growth.last if job.growth else start, time.perf_counter()
    asked = with_subword_rate(like_start(settings, start) if start else settings)
    keys = Keys(corpus, start, [*listed_terms(settings), *terms], asked)
    whole = keys.vocabulary
    text = keys.number(_lesson(job.growth, keys)) if job.growth else keys.numbered
    settings = fitted_word2vec(asked, size_for_lesson(text.vocabulary.tokens, whole.tokens), bool(start))
    record = {"tokens": whole.tokens, "sentences": corpus.sentences, "types": whole.types, "losses": []}
    reading = time.perf_counter() - started - keys.phrase_seconds
    record |= {"read_seconds": reading, "phrase_seconds": keys.phrase_seconds, "settings": asdict(settings)}
    log.info(
        f"word2vec has {text.vocabulary.tokens:,} tokens{', in lower case' * (not settings.keep_case)}, "
        f"and {len(text.vocabulary.words):,} words to train.{choices(asked, settings)}"
    )
    if start and not text.vocabulary.words:
        if not job.growth:
            raise EmbedtoolError("--init has no word of the corpus. Check its language and its case.")
        return start, record
    if settings.engine == "native":
        vectors, history = train_native(text, settings, start, job.checkpoint)
    else:
        from embedtool.word2vec.gensim_engine import train_gensim

        vectors, history = train_gensim(text, settings, start, job.checkpoint)
    if text.phrases:
        vectors = _in_order(vectors, settings.max_vocab and settings.max_vocab + len(start or ()))
    vectors = with_start_words(vectors, start) if start else vectors
    vectors = _recounted(vectors, job.growth, keys) if job.growth else vectors
    has_capitals = bool(start) and any(word != word.lower() for word in text.vocabulary.words)
    has_capitals |= bool(start and start.tokenizer and start.tokenizer.keep_case)
    tokenizer = replace(Tokenizer.of(settings), keep_case=settings.keep_case or has_capitals)
    return vectors.spelt_by(tokenizer, settings.subwords), record | history


def like_start(settings: Word2VecSettings, start: Vectors) -> Word2VecSettings:
    """Unless they say otherwise, the settings go on as the start vectors were made."""
    settings = with_defaults(
        settings, dim=start.dim, subwords=bool(start.subwords) and settings.loss != "softmax"
    )
    if settings.dim != start.dim:
        raise EmbedtoolError(f"--init has {start.dim} dimensions, but --dim is {settings.dim}.")
    log.info(f"Training {settings.dim} dimensions, as the start vectors have.")
    return settings


def _lesson(growth: Growth, keys: Keys) -> Corpus:
    """The added text, and the earlier sentences of the words and phrases that only now get a vector."""
    fresh = {word for word in keys.vocabulary.words if word not in growth.last}
    runs = [*((word,) for word in fresh), *(run for run, key in keys.phrases.items() if key in fresh)]
    return having(growth.earlier, runs, keys.tokenizer, keys.known) + growth.added


def _recounted(trained: Vectors, growth: Growth, keys: Keys) -> Vectors:
    """With the counts of all the text, also of any that a run of an earlier format no longer has."""
    last, whole, added = growth.last, keys.vocabulary, keys.number(growth.added).vocabulary
    counts = np.pad(last.counts_or_ranks, (0, len(trained) - len(last))) + added.counts_of(trained.words)
    counts = np.maximum(counts, whole.counts_of(trained.words))
    matrix = anchored(last, Vectors(trained.words, trained.matrix, counts))
    return Vectors(trained.words, matrix, counts, state=trained.state)


def _in_order(vectors: Vectors, most: int | None) -> Vectors:
    """With the phrases among the words, by frequency."""
    order = vectors.by_frequency[:most]
    ordered = vectors.select({vectors.words[row]: row for row in order.tolist()})
    ordered.state = {name: rows[order] for name, rows in vectors.state.items()}
    return ordered


def listed_terms(settings: Word2VecSettings) -> list[str]:
    terms = []
    for path in map(Path, settings.terms):
        is_ontology = ontology_format(path)
        listed = (
            read_ontology(path, settings.lang).table.lemmas
            if is_ontology
            else read_terms(path, settings.encoding)
        )
        if not (found := joinable(listed)):
            log.warning(f"{path} has no term of several words, so it has no effect. It needs a term a line.")
        terms += found
    return terms


STAGE = Stage("word2vec", train, reads="text", files=lambda settings: list(map(Path, settings.terms)))
