"""How time and memory grow with the corpus, and what more ranks give."""

import math
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from embedtool.bench.syngcn import run_with, trees_in, warm_up
from embedtool.bench.timing import Figures, alternate, flags, pinned, speedups, timed_process
from embedtool.corpus.reading.finding import find_corpus
from embedtool.eval.benchmark import Lookup
from embedtool.eval.compare import score
from embedtool.eval.store import Store
from embedtool.graphs.parsing.folder import find_parses
from embedtool.io.files import Paths
from embedtool.pipeline.sources import RunLike, as_run, load
from embedtool.runs.folder import Run
from embedtool.settings.stages import EvalSettings, SynGCNSettings, Word2VecSettings

_RECORDED = ("tokens", "vocabulary", "read_seconds", "train_seconds")


def _figures(module: str, *arguments: object) -> Figures:
    record, process = timed_process(module, *arguments)
    return {**{name: record[name] for name in _RECORDED}, **process}


def bench_scale(
    stage: str, paths: Paths, settings: Word2VecSettings, times: int, runs: int
) -> dict[str, Any]:
    """The files once, against `times` times over. Raising --min-count alike keeps the vocabulary the same."""
    files = find_parses(paths) if stage == "syngcn" else find_corpus(paths, settings).files
    own = ["--init=random", "--parses"] if stage == "syngcn" else pinned(settings)
    command = [stage, "--json", *flags(settings), *own]
    with tempfile.TemporaryDirectory() as name:

        def repeated(count: int) -> Callable[[int], Figures]:
            rest = [*files * count, f"--min-count={settings.min_count * count}", "--run"]
            return lambda run: _figures("embedtool", *command, *rest, Path(name, f"run-{count}-{run}"))

        warm_up(command, Path(name))
        result = alternate({"once": repeated(1), "repeated": repeated(times)}, runs)
    once, more = result["once"], result["repeated"]
    ratios = {"time": "process_seconds", "training_time": "train_seconds", "memory": "unmapped_mb"}
    return result | {f"{title}_ratio": more[key] / once[key] for title, key in ratios.items() if key in once}


def _torchrun(ranks: int) -> list[object]:
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    place = ["--master-addr=127.0.0.1", f"--master-port={port}", f"--nproc-per-node={ranks}"]
    return ["torch.distributed.run", *place, "-m", "--", "embedtool"]


def bench_ranks(
    paths: Paths,
    settings: SynGCNSettings,
    ranks: int,
    suite: list[str] | None,
    scoring: EvalSettings,
    run: RunLike,
    runs: int,
) -> dict[str, Any]:
    """One process against `ranks` of them, all with one thread. They start from the run's word2vec if any."""
    benchmarks = Store(scoring.data_dir).load_every(suite or ["simlex"], scoring.encoding)
    trees, own = trees_in(paths, run, settings), as_run(run)
    start = load("word2vec", own, scoring) if own and "word2vec" in own.stages() else None
    command = ["syngcn", "--json", "--threads=1", *flags(settings)]
    with tempfile.TemporaryDirectory() as name:
        folder = Run(Path(name, "run"))

        def train(launcher: list[object], run: int) -> Figures:
            rest = [
                f"--seed={run + 1}",
                "--init",
                "word2vec" if start else "random",
                "--run",
                run_with(trees, start, folder.path),
            ]
            figures = _figures(str(launcher[0]), *launcher[1:], *command, *rest, "--parses")
            figures.pop("unmapped_mb", None)  # it would be torchrun's own
            lookup = Lookup(folder.vectors("syngcn"), keep_case=False)
            scores = {benchmark.name: score(benchmark, lookup, scoring).score for benchmark in benchmarks}
            return figures | {suite: value for suite, value in scores.items() if not math.isnan(value)}

        warm_up([*command, "--init=random", "--parses"], Path(name))
        contenders = {
            "one": lambda run: train(["embedtool"], run),
            "ranks": lambda run: train(_torchrun(ranks), run),
        }
        result = alternate(contenders, runs)
    return result | speedups(result["ranks"], result["one"])
