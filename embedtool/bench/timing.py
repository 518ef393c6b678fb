"""Alternating runs, and timing a whole process."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from embedtool.errors import EmbedtoolError
from embedtool.io.progress import log
from embedtool.settings.options import Settings, flag, given
from embedtool.settings.stages import Word2VecSettings

Figures: TypeAlias = dict[str, float]

_PRODUCT_SIZE = 2048
_PAUSE = 0.3  # seconds, in which the other side's threads stop spinning


def timed_call(work: Callable[[], Any]) -> tuple[Any, float]:
    time.sleep(_PAUSE)
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def alternate(contenders: Mapping[str, Callable[[int], Figures]], runs: int) -> dict[str, Any]:
    """The median of each figure for each contender, and under `runs` the single figures."""
    figures: dict[str, list[Figures]] = {name: [] for name in contenders}
    for run in range(runs):
        for name, contender in contenders.items():
            figures[name].append(contender(run))
            shown = ", ".join(f"{key} {value:.4g}" for key, value in figures[name][-1].items())
            log.info(f"Run {run + 1}/{runs}, {name}: {shown}")
    medians = {
        name: {key: statistics.median(run[key] for run in found) for key in found[0]}
        for name, found in figures.items()
    }
    return {**medians, "runs": figures}


def flags(settings: Settings) -> list[str]:
    """What was given, for a command in another process."""
    return [
        flag("no_" * (not value) + name) if isinstance(value, bool) else f"{flag(name)}={value}"
        for name, value in given(settings).items()
    ]


def pinned(settings: Word2VecSettings) -> list[str]:
    """Flags that keep the two sides of a ratio from each fitting these to its corpus."""
    return [f"--epochs={settings.epochs}", f"--sample={settings.sample}"]


def timed_process(
    module: str, *arguments: object, environment: Mapping[str, str] | None = None
) -> tuple[dict[str, Any], Figures]:
    """The JSON that `python -m module` prints, and the time and peak memory of that process."""
    python = [sys.executable, "-m"]
    with tempfile.NamedTemporaryFile() as figures:
        command = [*python, "embedtool.bench.watcher", figures.name, *python, module, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, env={**os.environ, **(environment or {})})
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise EmbedtoolError(f"A benchmark run failed: {last_line.removeprefix('error: ')}")
        return json.loads(done.stdout), json.load(figures)


def arithmetic(operations: float, seconds: float, threads: int) -> Figures:
    """Their rate, and its share of the best that this machine reaches in large float32 matrix products."""
    matrix, times = np.random.default_rng(0).random((_PRODUCT_SIZE, _PRODUCT_SIZE), np.float32), []
    other, product = matrix.copy(), np.empty_like(matrix)
    with threadpool_limits(threads):
        for _ in range(8):
            started = time.perf_counter()
            np.matmul(matrix, other, out=product)
            times.append(time.perf_counter() - started)
    rate, peak = operations / seconds, 2 * _PRODUCT_SIZE**3 / min(times)
    return {"gflops": rate / 1e9, "share_of_product_rate": rate / peak}


def speedups(ours: Figures, other: Figures) -> Figures:
    return {
        "training_speedup": other["train_seconds"] / ours["train_seconds"],
        "process_speedup": other["process_seconds"] / ours["process_seconds"],
    }
