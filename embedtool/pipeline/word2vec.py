"""The word2vec stage."""

import time
from functools import partial
from pathlib import Path

from embedtool.corpus.conllu import encode_forms
from embedtool.corpus.encoder import EncodedCorpus, Encoder
from embedtool.corpus.sources import idle_on, is_conllu, read_text, warn_if_wrapped
from embedtool.corpus.tokenizer import word_splitter
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths, find_files, fingerprint, name_files
from embedtool.io.progress import log
from embedtool.pipeline.stages import RunLike, Source, as_run, load, origin, scratch_folder, train_stage
from embedtool.settings.options import warn_unused, with_defaults
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec.native import train_native


def encode_corpus(files: list[Path], settings: Word2VecSettings, scratch: Path | None) -> EncodedCorpus:
    encoder = Encoder(word_splitter(settings.tokenized, settings.keep_case), scratch)
    parsed, texts = list[Path](), list[Path]()
    for path in files:
        (parsed if is_conllu(path, settings.encoding) else texts).append(path)
    warn_if_wrapped(texts, settings)
    for path in texts:
        for block in read_text(path, settings):
            encoder.add_text(block)
    if parsed:
        encode_forms(
            parsed, encoder.tally, settings.encoding, settings.keep_case, settings.skip_bad_sentences
        )
    return encoder.finish(settings.min_count, settings.max_vocab, name_files(files))


def train_word2vec(
    corpus: Paths,
    settings: Word2VecSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
) -> Vectors:
    """Train on files or folders of text or CoNLL-U. With `run`, also store the result there."""
    settings, folder, files = settings or Word2VecSettings(), as_run(run), find_files(corpus)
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
        encoded = encode_corpus(files, settings, scratch)
        facts = {
            "tokens": encoded.tokens,
            "sentences": encoded.sentences,
            "types": encoded.types,
            "read_seconds": time.perf_counter() - started,
            "inputs": [fingerprint(path) for path in files] if folder else [],
            "start": origin(init, folder),
        }
        log.info(f"Read {encoded.tokens:,} tokens; {len(encoded.words):,} words get a vector.")
        if settings.engine == "gensim":
            from embedtool.word2vec.gensim_engine import train_gensim

            train = partial(train_gensim, encoded, settings, start)
        else:
            train = partial(train_native, encoded, settings, start)
        return train_stage(folder, "word2vec", train, settings, start and vars(start), **facts)
