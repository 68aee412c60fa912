"""Times whole commands of the harness. A child's peak memory starts at its parent's, so this imports little."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


def run_harness(arguments: Sequence[str]) -> tuple[float, int]:
    return run_python(["-m", "harness", *arguments])


def run_python(arguments: Sequence[str]) -> tuple[float, int]:
    """The seconds, and the peak resident bytes of its largest process. Sampling memory instead would slow it down."""
    command = [sys.executable, *arguments]
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This ended with status {process.returncode}: {shlex.join(command)}")
    return seconds, usage.ru_maxrss << 10


@contextmanager
def mock_server(latency: float = 0.0, reply: str = "So the answer is 4.") -> Iterator[str]:
    """Its URL."""
    command = [sys.executable, "-m", "tests.models.mock_server", "--latency", str(latency), "--reply", reply]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
