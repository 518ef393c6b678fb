"""word2vec against gensim: the same tokens, settings and threads, each in a process of its own."""

import json
import math
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from embedtool.bench.timing import Figures, alternate, arithmetic, flags, pinned, speedups, timed_process
from embedtool.compute.workers import thread_count
from embedtool.corpus.reading.text import Text
from embedtool.eval.benchmark import Lookup
from embedtool.eval.compare import score
from embedtool.eval.store import Store
from embedtool.eval.suites import BUNDLED
from embedtool.io.files import Paths
from embedtool.settings.fitting import with_subword_rate
from embedtool.settings.stages import EvalSettings, Word2VecSettings
from embedtool.vectors import Vectors

_NAMED_ALIKE = ("window", "epochs", "negative", "sample", "min_count", "seed", "subwords")


def write_plain(blocks: Iterable[str], path: Path) -> Path:
    """gensim's `corpus_file` takes one uncompressed UTF-8 file."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(blocks)
    return path


def time_gensim(corpus: Path, output: Path, settings: Word2VecSettings) -> Figures:
    options = {
        "vector_size": settings.dim,
        "sg": int(settings.architecture == "skipgram"),
        "alpha": with_subword_rate(settings).learning_rate,
        "workers": thread_count(settings.threads),
        **{name: getattr(settings, name) for name in _NAMED_ALIKE},
    }
    printed, process = timed_process("embedtool.bench.gensim_peer", corpus, output, json.dumps(options))
    return {"train_seconds": printed["train_seconds"], **process}


def _time_ours(corpus: Path, output: Path, settings: Word2VecSettings) -> Figures:
    shutil.rmtree(run := output.with_name("run"), ignore_errors=True)
    places = ["--run", run, "-o", output]
    printed, process = timed_process(
        "embedtool",
        "word2vec",
        corpus,
        "--tokenized",
        "--keep-case",
        "--json",
        *places,
        *pinned(settings),
        *flags(replace(settings, encoding="utf-8")),
    )
    # Each product is done once forwards and twice backwards.
    operations = 6 * settings.dim * printed["products"]
    seconds, threads = printed["train_seconds"], thread_count(settings.threads)
    return {"train_seconds": seconds, **process, **arithmetic(operations, seconds, threads)}


def bench_word2vec(
    corpus: Paths, settings: Word2VecSettings, runs: int, suite: list[str] | None, scoring: EvalSettings
) -> dict[str, Any]:
    benchmarks = Store(scoring.data_dir).load_every(suite or BUNDLED, scoring.encoding)
    with tempfile.TemporaryDirectory() as folder:
        text = write_plain(
            (each.text for each in Text(corpus, replace(settings, tokenized=True)).passages()),
            Path(folder, "corpus"),
        )
        output = Path(folder, "vectors.bin")
        # One small run first, so that no timed run compiles the kernels.
        _time_ours(
            write_plain(["a b c\n" * 9], Path(folder, "small")), output, replace(settings, min_count=1)
        )

        def scored(figures: Figures) -> Figures:
            lookup = Lookup(Vectors.load(output), keep_case=False)
            scores = {benchmark.name: score(benchmark, lookup, scoring).score for benchmark in benchmarks}
            scores["mean_score"] = sum(scores.values()) / len(scores)
            return {**figures, **scores} if not math.isnan(scores["mean_score"]) else figures

        def seeded(run: int) -> Word2VecSettings:
            return replace(settings, seed=(settings.seed + run) % 2**32)

        contenders = {
            "embedtool": lambda run: scored(_time_ours(text, output, seeded(run))),
            "gensim": lambda run: scored(time_gensim(text, output, seeded(run))),
        }
        result = alternate(contenders, runs)
    return result | speedups(result["embedtool"], result["gensim"])
