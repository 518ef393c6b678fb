"""gensim's trainers on our encoded corpus, for hierarchical softmax and fastText subwords."""

from collections.abc import Iterator

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from embedtool.compute.resources import check_memory
from embedtool.compute.workers import thread_count
from embedtool.corpus.blocks import BREAK
from embedtool.corpus.numbered import Numbered
from embedtool.errors import EmbedtoolError
from embedtool.io.manifest import Record
from embedtool.io.progress import check_loss
from embedtool.runs.checkpoint import ArrayState, Checkpoint
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors
from embedtool.word2vec.native import cut_spans
from embedtool.word2vec.start import copy_start

_NGRAM_ROWS = 2_000_000  # gensim's number of buckets


class _Sentences:
    """The corpus as lists of words, none so long that gensim would drop its end."""

    def __init__(self, corpus: Numbered, seed: int) -> None:
        self.corpus, self.seed, self.words = corpus, seed, np.array(corpus.vocabulary.words, object)

    def __iter__(self) -> Iterator[list[str]]:
        for bounds in cut_spans(self.corpus.ids):
            ids, [(start, end)] = self.corpus.joined(bounds[None], self.seed)
            span = ids[start:end]
            for sentence in np.split(span, np.flatnonzero(span == BREAK)):
                words = self.words[sentence[sentence != BREAK]].tolist()
                for first in range(0, len(words), MAX_WORDS_IN_BATCH):
                    yield words[first : first + MAX_WORDS_IN_BATCH]


def train_gensim(
    corpus: Numbered, settings: Word2VecSettings, start: Vectors | None, checkpoint: Checkpoint
) -> tuple[Vectors, Record]:
    """gensim's running loss is a float32 sum that stops growing, so no losses are reported."""
    hierarchical = settings.loss == "hierarchical"
    if hierarchical and len(corpus.vocabulary.words) < 2:
        raise EmbedtoolError("Hierarchical softmax needs two words or more. Lower --min-count.")
    rows = 4 * len(corpus.vocabulary.words) + _NGRAM_ROWS * settings.has_ngrams
    ngrams = " and their n-grams" * settings.has_ngrams
    what = f"{len(corpus.vocabulary.words):,} words{ngrams} of {settings.dim} dimensions"
    check_memory(4 * rows * settings.dim, what, "Lower --max-vocab or --dim.")
    model = (FastText if settings.has_ngrams else Word2Vec)(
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
    model.build_vocab_from_freq(
        dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts.tolist(), strict=True))
    )
    outputs = None if hierarchical else model.syn1neg
    copy_start(start, model.wv.index_to_key, model.wv.vectors, outputs)
    total = int(corpus.vocabulary.counts.sum())
    tables = ("vectors_vocab", "vectors_ngrams") if settings.has_ngrams else ("vectors",)
    state = ArrayState(
        outputs=model.syn1 if outputs is None else outputs,
        **{name: getattr(model.wv, name) for name in tables},
    )
    rates = np.linspace(model.alpha, model.min_alpha, settings.epochs + 1).tolist()
    epochs = checkpoint.epochs(range(settings.epochs), state, {})
    for epoch in checkpoint.shown("gensim", epochs, settings.epochs, total):
        model.random.seed([settings.seed, epoch])
        first, last = rates[epoch : epoch + 2]
        sentences = _Sentences(corpus, settings.seed << 20 | epoch)
        model.train(sentences, total_words=total, epochs=1, start_alpha=first, end_alpha=last)
        checkpoint.advance(total)
    check_loss(float(model.wv.vectors.sum(dtype=np.float64)), "word2vec")
    order = [model.wv.key_to_index[word] for word in corpus.vocabulary.words]
    kept = {} if outputs is None else {"output": outputs[order].astype(np.float16)}
    return Vectors(corpus.vocabulary.words, model.wv.vectors[order], corpus.vocabulary.counts, state=kept), {
        "losses": []
    }
