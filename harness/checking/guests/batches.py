"""Many cases in one call of the sandbox, each under that call's time limit."""

import os
import select
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

Host = Callable[..., Any]
Row = tuple[str, str, str, str]  # status, actual, error, stdout

PATIENCE_SECONDS = 0.02
MAX_REPLY_CHARACTERS = 1 << 20


class Batches:
    """A timeout ends the session and loses what it holds, so finished rows leave before any long wait."""

    def __init__(self, rows: Iterator[Row], slice_seconds: float) -> None:
        self.rows = rows
        self.slice_seconds = slice_seconds
        self.finished: list[Row] = []

    def next(self, host: Host) -> tuple[list[Row], bool]:
        """The rows of one time slice, and whether there may be more."""
        self.host = host
        self.finished = []
        deadline = time.monotonic() + self.slice_seconds
        characters = 0
        for row in self.rows:
            self.finished.append(row)
            characters += sum(map(len, row))
            if time.monotonic() > deadline or characters > MAX_REPLY_CHARACTERS:
                return self.finished, True
        return self.finished, False

    def report(self) -> bool:
        """Hand over the finished rows, and learn whether the host wants any more."""
        finished, self.finished = self.finished, []
        return not finished or bool(self.host("report", finished))


def is_ready_soon(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], PATIENCE_SECONDS)[0])


def close_descriptors_except(*kept: int) -> None:
    """A forked program must not inherit the session's line to the host."""
    start = 3
    for descriptor in sorted(kept):
        os.closerange(start, descriptor)
        start = descriptor + 1
    os.closerange(start, os.sysconf("SC_OPEN_MAX"))


def allow_long_numbers() -> None:
    """Python refuses to print or read over 4,300 digits, a limit that the benchmarks predate."""
    sys.set_int_max_str_digits(0)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:2000].removesuffix(": ")


def describe_exit(wait_status: int) -> str:
    code = os.waitstatus_to_exitcode(wait_status)
    return f"The program exited with status {code}." if code >= 0 else f"The program was ended by signal {-code}."


def printable(text: str) -> str:
    """Without lone surrogates, which no record could hold."""
    return text.encode(sys.getdefaultencoding(), "backslashreplace").decode()
