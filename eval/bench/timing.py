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

from embedtool.errors import EmbedtoolError
from embedtool.progress import log

Figures: TypeAlias = dict[str, float]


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


def timed_process(module: str, *arguments: object) -> tuple[dict[str, Any], Figures]:
    """The JSON that `python -m module` prints, and the time and peak memory of that process."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        command = [sys.executable, "-m", module, *map(str, arguments)]
        with subprocess.Popen(command, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status:
            last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise EmbedtoolError(f"A benchmark run failed: {last_line.removeprefix('error: ')}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return json.load(output), {"process_seconds": seconds, "peak_mb": peak_bytes / 1e6}
