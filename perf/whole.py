"""Times one command of the harness, from the interpreter's start to its end."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence


def run_harness(arguments: Sequence[str]) -> tuple[float, int]:
    """The seconds, and the peak resident bytes of its largest process. Sampling memory instead would slow it down."""
    command = [sys.executable, "-m", "harness", *arguments]
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This ended with status {process.returncode}: {shlex.join(command)}")
    return seconds, usage.ru_maxrss << 10
