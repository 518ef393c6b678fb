"""A SynGCN epoch against a gensim skip-gram epoch, and against this machine's matrix products."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from embedtool.bench.timing import Figures, alternate, arithmetic, flags, timed_process
from embedtool.bench.word2vec import time_gensim, write_plain
from embedtool.compute.arrays import Array
from embedtool.compute.workers import thread_count
from embedtool.corpus.conllu import ConlluReader
from embedtool.graphs.parsing.folder import find_parses
from embedtool.io.files import Paths
from embedtool.pipeline.parsing import run_parses
from embedtool.pipeline.stages import RunLike, as_run
from embedtool.settings.stages import ParseSettings, SynGCNSettings, Word2VecSettings

_WARM_UP = "1\ta\t_\t_\t_\t_\t2\tdet\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n\n" * 9


def warm_up(command: list[str], folder: Path) -> None:
    """So that no timed run compiles the kernels. `command` lacks only its input."""
    small = write_plain([_WARM_UP], folder / "small.conllu")
    timed_process(
        "embedtool", *command, small, "--min-count=1", "--encoding=utf-8", "--run", folder / "small"
    )


def as_text(files: list[Path], encoding: str) -> Iterator[str]:
    """The lower-cased words, a sentence a line. gensim is spared the punctuation, as is usual."""
    words: list[str] = []

    def numbers(forms: list[str]) -> Array:
        words.extend(form.lower() + " " if any(map(str.isalnum, form)) else "" for form in forms)
        return np.arange(len(words) - len(forms), len(words))

    reader = ConlluReader(numbers, encoding, skip_bad=False)
    for sentences in (block for path in files for block in reader.read(path)):
        for forms in np.split(sentences.forms, sentences.firsts[1:]):
            yield "".join([words[form] for form in forms.tolist()]) + "\n"


def parses_in(paths: Paths, run: RunLike) -> list[Path]:
    return find_parses(paths) if paths else run_parses(as_run(run), ParseSettings())


def bench_syngcn(paths: Paths, settings: SynGCNSettings, run: RunLike, runs: int) -> dict[str, Any]:
    """Counted operations are those of the products really done, without padding."""
    files, threads, dim = parses_in(paths, run), thread_count(settings.threads), settings.dim
    skipgram = Word2VecSettings(dim=dim, epochs=1, threads=threads, min_count=settings.min_count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = write_plain(as_text(files, settings.encoding), folder / "corpus")

        command = ["syngcn", "--json", "--epochs=1", "--init=random", *flags(settings), "--parses"]

        def epoch(run: int) -> Figures:
            record, process = timed_process("embedtool", *command, *files, "--run", folder / "run")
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
