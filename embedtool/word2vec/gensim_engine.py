"""gensim's trainers on our encoded corpus, for hierarchical softmax and fastText subwords."""

import time
from collections.abc import Iterator

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from embedtool.corpus.encoder import BREAK, EncodedCorpus
from embedtool.errors import EmbedtoolError
from embedtool.progress import check_loss, log
from embedtool.run import Trained
from embedtool.settings import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec.native import cut_spans
from embedtool.word2vec.start import copy_start
from embedtool.workers import thread_count


class _Sentences:
    """The corpus as lists of words, none so long that gensim would drop its end."""

    def __init__(self, corpus: EncodedCorpus) -> None:
        self.ids, self.words = corpus.ids, np.array(corpus.words, object)

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in cut_spans(self.ids):
            span = self.ids[start:end]
            for sentence in np.split(span, np.flatnonzero(span == BREAK)):
                words = self.words[sentence[sentence != BREAK]].tolist()
                for first in range(0, len(words), MAX_WORDS_IN_BATCH):
                    yield words[first : first + MAX_WORDS_IN_BATCH]


class _EpochLog(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self) -> None:
        self.epoch = 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.epoch += 1
        log.info(f"gensim epoch {self.epoch}/{model.epochs} done")


def train_gensim(corpus: EncodedCorpus, settings: Word2VecSettings, start: Trained | None = None) -> Trained:
    """gensim's running loss is a float32 sum that stops growing, so no losses are reported."""
    hierarchical = settings.loss == "hierarchical"
    if hierarchical and len(corpus.words) < 2:
        raise EmbedtoolError("Hierarchical softmax needs two words or more. Lower --min-count.")
    started = time.perf_counter()
    model = (FastText if settings.subwords else Word2Vec)(
        vector_size=settings.dim,
        window=settings.window,
        epochs=settings.epochs,
        sg=int(settings.architecture == "skipgram"),
        hs=int(hierarchical),
        negative=0 if hierarchical else settings.negative,
        sample=settings.sample,
        alpha=settings.learning_rate,
        min_count=1,
        seed=settings.seed,
        workers=thread_count(settings.threads),
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    outputs = None if hierarchical else model.syn1neg
    copy_start(start, model.wv.index_to_key, model.wv.vectors, outputs)
    total = int(corpus.counts.sum())
    model.train(_Sentences(corpus), total_words=total, epochs=settings.epochs, callbacks=[_EpochLog()])
    check_loss(float(model.wv.vectors.sum(dtype=np.float64)), "word2vec")
    rows = [model.wv.key_to_index[word] for word in corpus.words]
    return Trained(
        Vectors(corpus.words, model.wv.vectors[rows], corpus.counts),
        {"losses": [], "train_seconds": time.perf_counter() - started},
        {} if outputs is None else {"output": outputs[rows]},
    )
