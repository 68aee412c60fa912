"""The peak resident memory of a process and its children, sampled while it runs."""

import contextlib
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil

MEMORY_LIMIT = 12 << 30
_INTERVAL = 0.1  # seconds


def wait_for_peak(process: "subprocess.Popen[Any]") -> int:
    """In bytes. A process that passes the limit is killed, since running out would take the machine down."""
    ended, watched = threading.Event(), psutil.Process(process.pid)

    def watch() -> int:
        peak = 0
        while not ended.wait(_INTERVAL):
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(member.memory_info().rss for member in [watched, *watched.children()]))
            if peak > MEMORY_LIMIT:
                process.kill()
        return peak

    with ThreadPoolExecutor(1) as pool:
        peak = pool.submit(watch)
        try:
            process.wait()
        finally:
            ended.set()
        return peak.result()
