"""The word2vec stage."""

import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from embedtool.corpus.conllu import encode_forms
from embedtool.corpus.encoder import EncodedCorpus, Encoder
from embedtool.corpus.sources import is_conllu, read_text
from embedtool.corpus.survey import check_spaced, describe, find_corpus, idle_on, warn_of_layout
from embedtool.corpus.tokenizer import word_splitter
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths, fingerprints, name_files
from embedtool.io.progress import log
from embedtool.pipeline.stages import RunLike, Source, as_run, load, origin, scratch_folder, train_stage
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
) -> EncodedCorpus:
    """The `known` words are trained whatever their count."""
    encoder = Encoder(word_splitter(settings.tokenized, settings.keep_case), scratch)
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
    return encoder.finish(settings.min_count, settings.max_vocab, name_files(files), known)


def train_word2vec(
    corpus: Paths,
    settings: Word2VecSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
) -> Vectors:
    """Train on files or folders of text or CoNLL-U. With `run`, also store the result there."""
    settings, folder, files = settings or Word2VecSettings(), as_run(run), find_corpus(corpus)
    warn_unused(
        settings, when=[*idle_on(files, settings), (init is None, "without --init", ["ignore_header_count"])]
    )
    with scratch_folder(folder) as scratch:
        start = None if init is None else load(init, folder, settings)
        if start:
            settings = with_defaults(settings, dim=start.vectors.dim)
            if settings.dim != start.vectors.dim:
                raise EmbedtoolError(
                    f"--init has {start.vectors.dim} dimensions, but --dim is {settings.dim}."
                )
            log.info(f"Training {settings.dim} dimensions, as --init has.")
        started = time.perf_counter()
        encoded = encode_corpus(files, settings, scratch, start.vectors.index if start else None)
        facts = {
            "tokens": encoded.tokens,
            "sentences": encoded.sentences,
            "types": encoded.types,
            "read_seconds": time.perf_counter() - started,
            "inputs": fingerprints(files) if folder else [],
            "start": origin(init, folder),
        }
        log.info(
            f"Read {describe(files, settings)}{', split at white space' * settings.tokenized}"
            f"{', in lower case' * (not settings.keep_case)}: "
            f"{encoded.tokens:,} tokens, {len(encoded.words):,} words to train."
        )
        if settings.engine == "gensim":
            from embedtool.word2vec.gensim_engine import train_gensim

            train = partial(train_gensim, encoded, settings, start)
        else:
            train = partial(train_native, encoded, settings, start)
        return train_stage(
            folder,
            "word2vec",
            lambda checkpoint: with_start_words(train(checkpoint), start),
            settings,
            start and vars(start),
            **facts,
        )
