"""Uses only the cores that are free. Threads meet at every operator, so one that shares a core stalls them all."""

import time

import psutil
import torch

_INTERVAL = 0.25  # seconds


class ThreadGovernor:
    def __init__(self) -> None:
        self._most = torch.get_num_threads()
        self._last = self._sample()

    def adjust(self) -> None:
        if time.monotonic() - self._last[0] < _INTERVAL:
            return
        before, self._last = self._last, self._sample()
        free_cores = (self._last[1] - before[1]) / (self._last[0] - before[0])
        threads = max(1, min(self._most, int(free_cores + 0.3)))
        if threads != torch.get_num_threads():
            torch.set_num_threads(threads)

    @staticmethod
    def _sample() -> tuple[float, float]:
        """The time, and the core-seconds so far that were idle or ours."""
        times = psutil.cpu_times()
        return time.monotonic(), times.idle + getattr(times, "iowait", 0) + time.process_time()
