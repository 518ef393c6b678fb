"""Giving torch no more threads than there are free cores.

Its threads meet after every step of an LSTM. If one shares a core with another program, all wait there for
that one's next turn, thousands of times a batch.
"""

import os
import time

import psutil
import torch

_SECONDS = 0.5


class FreeCores:
    def __init__(self) -> None:
        self._most, self._last = torch.get_num_threads(), self._clocks()

    @staticmethod
    def _clocks() -> tuple[float, float]:
        """The time, and how much of the usable cores' time was idle or ours."""
        times = psutil.cpu_times(percpu=True)
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(times))
        idle = sum(each.idle for core, each in enumerate(times) if core in usable)
        return time.monotonic(), idle + time.process_time()

    def adjust(self) -> None:
        """To be called between steps."""
        if time.monotonic() - self._last[0] >= _SECONDS:
            (then, had), self._last = self._last, self._clocks()
            free = (self._last[1] - had) / (self._last[0] - then)
            if (threads := min(max(int(free + 0.35), 1), self._most)) != torch.get_num_threads():
                torch.set_num_threads(threads)
