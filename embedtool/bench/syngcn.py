"""A SynGCN epoch against a gensim skip-gram epoch, and against this machine's matrix products."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from embedtool.bench.timing import Figures, alternate, arithmetic, flags, timed_process
from embedtool.bench.word2vec import time_gensim, write_plain
from embedtool.compute.workers import thread_count
from embedtool.corpus.core import Corpus
from embedtool.io.files import Paths
from embedtool.pipeline.corpora import imported, run_trees
from embedtool.pipeline.sources import RunLike
from embedtool.runs.draft import drafted
from embedtool.runs.stage import Stage
from embedtool.settings.stages import ParseSettings, SynGCNSettings, Word2VecSettings
from embedtool.vectors import Vectors

_WARM_UP = "1\ta\t_\t_\t_\t_\t2\tdet\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n\n" * 9


def warm_up(command: list[str], folder: Path) -> None:
    """So that no timed run compiles the kernels. `command` lacks only its input."""
    small = write_plain([_WARM_UP], folder / "small.conllu")
    timed_process(
        "embedtool", *command, small, "--min-count=1", "--encoding=utf-8", "--run", folder / "small"
    )


def as_text(corpus: Corpus) -> Iterator[str]:
    """The lower-cased words, a sentence a line. gensim is spared the punctuation, as is usual."""
    return (
        " ".join(word for word in words if any(map(str.isalnum, word))).lower() + "\n" for words in corpus
    )


def trees_in(paths: Paths, run: RunLike, settings: SynGCNSettings) -> Corpus:
    if paths:
        return imported(paths, settings)
    with drafted(run) as draft:
        assert draft
        return run_trees(draft, ParseSettings(), settings)[0]


def run_with(trees: Corpus, start: Vectors | None, path: Path) -> Path:
    """A new run that has these trees, and any `start` as its word2vec, so that SynGCN is all that is left."""
    shutil.rmtree(path, ignore_errors=True)
    with drafted(path) as draft:
        assert draft
        if start:
            draft.train(
                Stage("word2vec", lambda *_: (start, {}), "text"), Word2VecSettings(), None, None, None
            )
        draft.set_corpus("trees", trees, is_of_text=True)
    return path


def bench_syngcn(paths: Paths, settings: SynGCNSettings, run: RunLike, runs: int) -> dict[str, Any]:
    """Counted operations are those of the products really done, without padding."""
    trees, threads, dim = trees_in(paths, run, settings), thread_count(settings.threads), settings.dim
    skipgram = Word2VecSettings(dim=dim, epochs=1, threads=threads, min_count=settings.min_count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = write_plain(as_text(trees), folder / "corpus")

        command = ["syngcn", "--json", "--epochs=1", "--init=random", *flags(settings), "--parses"]

        def epoch(run: int) -> Figures:
            record, process = timed_process(
                "embedtool", *command, "--run", run_with(trees, None, folder / "run")
            )
            # Each product is done once forwards and twice backwards.
            operations = (
                6 * dim * (record["trained_messages"] * dim + record["trained_words"] * settings.negative)
            )
            seconds = record["train_seconds"]
            return {"train_seconds": seconds, **process, **arithmetic(operations, seconds, threads)}

        warm_up(command, folder)
        contenders = {
            "embedtool": epoch,
            "gensim": lambda run: time_gensim(text, folder / "vectors.bin", skipgram),
        }
        result = alternate(contenders, runs)
    return {
        **result,
        "time_as_share_of_gensim": result["embedtool"]["train_seconds"] / result["gensim"]["train_seconds"],
    }
