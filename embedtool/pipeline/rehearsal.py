"""Compiling the later stages' kernels on a spare core, while a first build compiles and runs the earlier."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from embedtool.compute.jit import is_to_compile
from embedtool.compute.workers import process_pool, thread_count
from embedtool.corpus.blocks import Block, paged
from embedtool.corpus.core import Corpus
from embedtool.eval.categorization import ward_clusters
from embedtool.graphs.syngcn.fused.kernels import backward
from embedtool.graphs.syngcn.passages import add_product
from embedtool.io.progress import log
from embedtool.pipeline.evaluation import evaluate
from embedtool.runs.stage import Job
from embedtool.settings.stages import SemGCNSettings, SynGCNSettings, TextVectorSettings
from embedtool.stages import stage_named
from embedtool.vectors import Vectors

_SENTENCE = "the boy and the girl met a man and a woman with a large dog and a big cat"


@contextmanager
def compiling_ahead(threads: int | None) -> Iterator[None]:
    """Nothing waits for the other process: a kernel that it has not cached in time is compiled as ever."""
    if thread_count(threads) == 1 or not is_to_compile(backward):
        yield
        return
    log.info("This first build also compiles the kernels, which are then kept.")
    with process_pool(1, "") as pool:
        pool.submit(_rehearse_quietly)
        yield


def _rehearse_quietly() -> None:
    log.disabled = True
    rehearse()


def rehearse() -> None:
    """Run them on one sentence, in the order in which a build needs them. Nothing is stored."""
    block = Block.of([_SENTENCE.split()] * 20)
    heads = np.tile(-np.arange(block.lengths[0]), len(block.lengths))
    block = replace(block, heads=heads, labels=np.zeros_like(heads), label_names=["dep"])
    corpus, job = Corpus.of(paged([block]), [{"path": None}], "a sentence"), Job()
    keys = [*dict.fromkeys(_SENTENCE.split()), "large_dog"]  # as in most vocabularies, one key has two tokens
    start = Vectors(keys, np.eye(len(keys), 100), state={"output": np.zeros((len(keys), 100))})
    words, _ = stage_named("syngcn").train(corpus, start, SynGCNSettings(epochs=1, sample=0, threads=1), job)
    add_product(np.frombuffer(b"", np.int32), np.ones(1), words.matrix, words.matrix, np.zeros((1, 2)))
    stage_named("semgcn").train(None, words, SemGCNSettings(epochs=1, threads=1), job)
    texts, _ = stage_named("texts").train(corpus, None, TextVectorSettings(steps=1, threads=1), job)
    texts.embed([_SENTENCE])
    evaluate(words, "google")
    ward_clusters(1 - np.eye(3), 2)
