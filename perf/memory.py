"""The peak resident memory of a process and its children, sampled while it runs."""

import contextlib
import subprocess
import time
from typing import Any

import psutil

MEMORY_LIMIT = 12 << 30


def wait_for_peak(process: "subprocess.Popen[Any]") -> int:
    """In bytes. A process that passes the limit is killed, since running out would take the machine down."""
    peak, watched = 0, psutil.Process(process.pid)
    family, listed = [watched], 0.0
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            if time.monotonic() - listed > 1:  # listing children reads every process's status
                family, listed = [watched, *watched.children()], time.monotonic()
            peak = max(peak, sum(member.memory_info().rss for member in family))
        if peak > MEMORY_LIMIT:
            process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
            return peak
