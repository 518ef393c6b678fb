"""Runs a command, and writes its time and peak memory to a file.

A process inherits the peak of the one that started it, so this one stays small.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.02


def main(result: str, *command: str) -> int:
    started, unmapped = time.perf_counter(), 0.0
    with subprocess.Popen(command) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            unmapped = max(unmapped, _unmapped_mb(process.pid))
            time.sleep(_SAMPLE_SECONDS)
    _, status, usage = ended
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures = {"process_seconds": time.perf_counter() - started, "peak_mb": peak_bytes / 1e6}
    Path(result).write_text(json.dumps(figures | ({"unmapped_mb": unmapped} if unmapped else {})))
    return int(status != 0)


def _unmapped_mb(pid: int) -> float:
    """The memory of a process without its mapped files, where Linux tells it, or else 0."""
    memory = psutil.Process(pid).memory_info() if sys.platform == "linux" else None
    return (memory.rss - memory.shared) / 1e6 if memory else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
