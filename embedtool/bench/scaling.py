"""How time and memory grow with the corpus, and what more ranks give."""

import math
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from embedtool.bench.syngcn import WARM_UP
from embedtool.bench.timing import Figures, alternate, speedups, timed_process
from embedtool.bench.word2vec import write_plain
from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.compare import score
from embedtool.runs.folder import Run, Trained, save_stage
from embedtool.settings.stages import EvalSettings

_RECORDED = ("tokens", "vocabulary", "read_seconds", "train_seconds")


def _warm_up(command: list[object], folder: Path) -> None:
    """So that no timed run compiles the kernels. `command` lacks only its input."""
    small = write_plain([WARM_UP], folder / "small.conllu")
    timed_process(
        "embedtool", *command, small, "--min-count=1", "--encoding=utf-8", "--run", folder / "small"
    )


def _figures(module: str, *arguments: object) -> Figures:
    record, process = timed_process(module, *arguments)
    return {**{name: record[name] for name in _RECORDED}, **process}


def bench_scale(
    stage: str, files: list[Path], flags: list[str], min_count: int, times: int, runs: int
) -> dict[str, Any]:
    """The files once, against `times` times over. Raising --min-count alike keeps the vocabulary the same."""
    command: list[object] = [stage, "--json", *flags, *["--init=random", "--parses"] * (stage == "syngcn")]
    with tempfile.TemporaryDirectory() as name:

        def repeated(count: int) -> Callable[[int], Figures]:
            rest = [*files * count, f"--min-count={min_count * count}", "--run", Path(name, "run")]
            return lambda run: _figures("embedtool", *command, *rest)

        _warm_up(command, Path(name))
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
    files: list[Path],
    start: Trained | None,
    flags: list[str],
    ranks: int,
    benchmarks: list[Benchmark],
    scoring: EvalSettings,
    runs: int,
) -> dict[str, Any]:
    """One process against `ranks` of them on this machine, all with one thread."""
    command: list[object] = ["syngcn", "--json", "--threads=1", *flags]
    with tempfile.TemporaryDirectory() as name:
        folder = Run(Path(name, "run"))
        if start:
            save_stage(folder, "word2vec", start)

        def train(launcher: list[object], run: int) -> Figures:
            rest = [f"--seed={run + 1}", "--init", "word2vec" if start else "random", "--run", folder.path]
            figures = _figures(str(launcher[0]), *launcher[1:], *command, *rest, "--parses", *files)
            figures.pop("unmapped_mb", None)  # it would be torchrun's own
            lookup = Lookup(folder.vectors("syngcn"), keep_case=False)
            scores = {benchmark.name: score(benchmark, lookup, scoring).score for benchmark in benchmarks}
            return figures | {suite: value for suite, value in scores.items() if not math.isnan(value)}

        _warm_up([*command, "--init=random", "--parses"], Path(name))
        contenders = {
            "one": lambda run: train(["embedtool"], run),
            "ranks": lambda run: train(_torchrun(ranks), run),
        }
        result = alternate(contenders, runs)
    return result | speedups(result["ranks"], result["one"])
