"""The word2vec stage."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from embedtool.corpus.conllu import encode_forms
from embedtool.corpus.encoder import EncodedCorpus, Encoder
from embedtool.corpus.phrases.finding import find_phrases
from embedtool.corpus.phrases.terms import joinable, read_terms, spellings
from embedtool.corpus.sources import is_conllu, read_text
from embedtool.corpus.survey import check_spaced, describe, idle_on, warn_of_layout
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.graphs.lexicons.ontology import ontology_format, read_ontology
from embedtool.io.files import Paths, fingerprints, name_files
from embedtool.io.progress import duration, log
from embedtool.io.spelling import key_of_phrase
from embedtool.pipeline.stages import (
    RunLike,
    Source,
    as_run,
    load,
    origin,
    scratch_folder,
    train_stage,
    with_notes,
)
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.folder import Run, Trained
from embedtool.runs.inputs import find_corpus
from embedtool.settings.fitting import choices, fitted_word2vec, with_subword_rate
from embedtool.settings.options import warn_unused, with_defaults
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec.native import train_native
from embedtool.word2vec.start import with_start_words


def encode_corpus(
    files: list[Path],
    settings: Word2VecSettings,
    scratch: Path | None,
    known: Mapping[str, int] | None = None,
    terms: Sequence[str] = (),
) -> EncodedCorpus:
    """The `known` words are trained whatever their count. The `terms` are joined as phrases."""
    tokenizer, has_phrases = Tokenizer.of(settings), bool(settings.phrases or terms)
    encoder = Encoder(tokenizer, scratch, gaps=has_phrases)
    parsed, texts = list[Path](), list[Path]()
    for path in files:
        (parsed if is_conllu(path, settings) else texts).append(path)
    warn_of_layout(texts, settings)
    check_spaced(texts, settings)
    for block in read_text(texts, settings):
        encoder.add_text(block)
    if parsed:
        encode_forms(
            parsed, encoder.tally, settings.encoding, settings.keep_case, settings.skip_bad_sentences
        )
    corpus = encoder.finish(settings.min_count, settings.max_vocab, name_files(files), known)
    return _with_phrases(corpus, terms, settings) if has_phrases else corpus


def _with_phrases(corpus: EncodedCorpus, terms: Sequence[str], settings: Word2VecSettings) -> EncodedCorpus:
    started, tokenizer, words = time.perf_counter(), Tokenizer.of(settings), corpus.words
    found = (
        find_phrases(corpus.ids, words, corpus.counts, settings.lang, settings.min_count)
        if settings.phrases
        else []
    )
    keys = {run: key_of_phrase(words[row] for row in run) for run in found}
    rows = {word: row for row, word in enumerate(words)}
    wanted = {key_of_phrase(tokenizer.words(term)): term for term in terms}
    keys |= {run: key for key, term in wanted.items() for run in spellings(term, tokenizer, rows)}
    corpus, seconds = corpus.with_phrases(keys, settings.min_count), time.perf_counter() - started
    if settings.phrases:
        log.info(f"Found {len(found):,} phrases in {duration(seconds)}.")
    if wanted:
        kept = len(wanted.keys() & set(corpus.words))
        (log.info if kept else log.warning)(
            f"{kept:,} of the {len(wanted):,} terms of several parts occur often enough for a vector of "
            f"their own (--min-count {settings.min_count})."
        )
    return replace(corpus, phrase_seconds=seconds)


def _in_order(trained: Trained, most: int | None) -> Trained:
    """With the phrases among the words, by frequency."""
    vectors, counts = trained.vectors, np.asarray(trained.vectors.counts)
    order = np.argsort(-counts, kind="stable")[:most]
    ordered = Vectors((vectors.words[row] for row in order), vectors.matrix[order], counts[order])
    return replace(
        trained, vectors=ordered, arrays={name: rows[order] for name, rows in trained.arrays.items()}
    )


def _like(start: Vectors, settings: Word2VecSettings) -> Word2VecSettings:
    """Unless they say otherwise, the settings go on as the start vectors were made."""
    tokenizer, has_ngrams = start._notes.tokenizer, bool(start._notes.subwords) and settings.loss != "softmax"
    rules = {"lang": tokenizer.lang, "compounds": tokenizer.compounds} if tokenizer else {}
    settings = with_defaults(settings, dim=start.dim, subwords=has_ngrams, **rules)
    if settings.dim != start.dim:
        raise EmbedtoolError(f"--init has {start.dim} dimensions, but --dim is {settings.dim}.")
    log.info(f"Training {settings.dim} dimensions, as the start vectors have.")
    return settings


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


def train_word2vec(
    corpus: Paths,
    settings: Word2VecSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
) -> Vectors:
    """Train on files or folders of text or CoNLL-U. With `run`, also store the result there."""
    settings, files = settings or Word2VecSettings(), find_corpus(corpus)
    warn_unused(
        settings, when=[*idle_on(files, settings), (init is None, "without --init", ["ignore_header_count"])]
    )
    return word2vec_stage(files, settings, listed_terms(settings), init, as_run(run))


def word2vec_stage(
    files: list[Path],
    settings: Word2VecSettings,
    terms: list[str],
    init: Source | Trained | None,
    run: Run | None,
) -> Vectors:
    with scratch_folder(run) as scratch:
        start = None if init is None else load(init, run, settings)
        known = start.vectors.index if start else {}
        if start:
            settings = _like(start.vectors, settings)
            terms = terms + [word for word in known if "_" in word[1:-1] and start.vectors._notes.tokenizer]
        settings = with_subword_rate(settings)
        started = time.perf_counter()
        encoded = encode_corpus(files, settings, scratch, known, terms)
        facts = {
            "tokens": encoded.tokens,
            "sentences": encoded.sentences,
            "types": encoded.types,
            "read_seconds": time.perf_counter() - started - encoded.phrase_seconds,
            "phrase_seconds": encoded.phrase_seconds,
            "inputs": fingerprints(files) if run else [],
            "start": origin(init, run),
        }
        asked, settings = settings, fitted_word2vec(settings, encoded.tokens, bool(start))
        log.info(
            f"Read {describe(files, settings)}{', split at white space' * settings.tokenized}"
            f"{', in lower case' * (not settings.keep_case)}: "
            f"{encoded.tokens:,} tokens, {len(encoded.words):,} words to train.{choices(asked, settings)}"
        )

        def train(checkpoint: Checkpoint) -> Trained:
            trained = _engine(settings)(encoded, settings, start, checkpoint)
            if encoded.phrases:
                trained = _in_order(trained, settings.max_vocab and settings.max_vocab + len(known))
            trained = with_start_words(trained, start)
            return with_notes(trained, Tokenizer.of(settings), settings.subwords)

        return train_stage(run, "word2vec", train, settings, [start and vars(start), terms], **facts)


def _engine(settings: Word2VecSettings) -> Callable[..., Trained]:
    if settings.engine == "native":
        return train_native
    from embedtool.word2vec.gensim_engine import train_gensim

    return train_gensim
