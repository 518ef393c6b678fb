"""A whole build from raw text against gensim's five skip-gram epochs on the same words."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from embedtool.bench.syngcn import as_text
from embedtool.bench.timing import Figures, alternate, flags, timed_process
from embedtool.bench.word2vec import time_gensim, write_plain
from embedtool.io.files import Paths, as_paths
from embedtool.io.progress import log
from embedtool.runs.folder import Run
from embedtool.settings.stages import Word2VecSettings


def bench_build(corpus: Paths, settings: Word2VecSettings, runs: int) -> dict[str, Any]:
    """Our whole process is timed, and of gensim's only the training."""
    files = as_paths(corpus)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run, cache = Run(folder / "run"), {"NUMBA_CACHE_DIR": str(folder / "kernels")}

        def build() -> Figures:
            shutil.rmtree(run.path, ignore_errors=True)
            command = ["build", *files, "--run", run.path, "--json", *flags(settings)]
            process = timed_process("embedtool", *command, environment=cache)[1]
            return process | _shares(run, process["process_seconds"])

        log.info("The first build also compiles every kernel, as after an install.")
        first = build()
        words = run.corpus()
        assert words
        text, plain = write_plain(as_text(words), folder / "corpus"), replace(settings, epochs=5)
        result = alternate(
            {
                "embedtool": lambda _: build(),
                "gensim": lambda _: time_gensim(text, folder / "vectors.bin", plain),
            },
            runs,
        )
    ours, peer = result["embedtool"], result["gensim"]["train_seconds"]
    return {
        **result,
        "first_run_seconds": first["process_seconds"],
        "time_as_share_of_gensim": ours["process_seconds"] / peer,
        "syngcn_in_gensim_epochs": ours["syngcn_share"] * ours["process_seconds"] / (peer / plain.epochs),
    }


def _shares(run: Run, whole: float) -> Figures:
    """The rest is start-up, reading WordNet, storing, scoring and the report."""
    records = {stage: run.record(stage) for stage in run.manifest["stages"]}
    seconds = {
        "parse": run.manifest["corpora"]["text"].get("parse", {}).get("parse_seconds", 0),
        "reading": sum(record.get("read_seconds", 0) for record in records.values()),
        **{stage: record["train_seconds"] for stage, record in records.items()},
    }
    seconds["rest"] = whole - sum(seconds.values())
    return {f"{name}_share": spent / whole for name, spent in seconds.items()}
