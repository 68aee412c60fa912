"""Decides when a session has used too much, in a way that does not depend on the machine's load."""

import time

from .frames import Kind
from .jails import MAX_SAMPLED_PROCESSES, SCRATCH_BYTES, SCRATCH_FILES
from .usage import ProcessUsage, measure, measure_files

TICK_SECONDS = 0.05


class Meter:
    """A call is charged for CPU time, and for time in which none of its threads wants a CPU."""

    def __init__(self, seconds: float, memory_mb: int) -> None:
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._running_since: float | None = None
        self._cpu_before = self._cpu_of_children = self._sampled_at = 0.0
        self._cpu = self._asleep = self.wall_seconds = 0.0  # of this call

    @property
    def running(self) -> bool:
        return self._running_since is not None

    def start_call(self, process: int | None) -> None:
        self._cpu_before = measure(process).cpu_seconds + self._cpu_of_children if process else 0.0
        self._cpu = self._asleep = self.wall_seconds = 0.0
        self.resume()

    def resume(self) -> None:
        self._running_since = self._sampled_at = time.monotonic()

    def pause(self) -> None:
        if self._running_since is not None:
            self.wall_seconds += time.monotonic() - self._running_since
            self._running_since = None

    def is_overdue(self) -> bool:
        """The last resort, for a program that looks busy and is never given a CPU."""
        if self._running_since is None:
            return False
        return self.wall_seconds + time.monotonic() - self._running_since > 50 * self._seconds + 120

    def sample(self, group: list[ProcessUsage], inherited_bytes: int, folder: str | None) -> tuple[Kind, str] | None:
        """Returns why the session must end, if it must. CPU time used between turns is charged too."""
        now = time.monotonic()
        cpu = max(0.0, sum(each.cpu_seconds for each in group) - self._cpu_before)
        if self.running and cpu <= self._cpu and not any(process.is_busy() for process in group):
            self._asleep += min(now - self._sampled_at, 2 * TICK_SECONDS)  # longer gaps are our own lateness
        self._sampled_at, self._cpu = now, cpu
        self._cpu_of_children = sum(each.cpu_seconds for each in group if each.process != each.group)
        if cpu + self._asleep > self._seconds or self.is_overdue():
            return Kind.TIMEOUT, f"over the time limit of {self._seconds:g} s"
        # One process meets its own limit first, as a MemoryError. The margin keeps it so.
        resident_mb = sum(max(0, each.resident_bytes - inherited_bytes) for each in group) >> 20
        if resident_mb > self._memory_mb + 256:
            return Kind.DIED, f"over the memory limit of {self._memory_mb} MB"
        if sum(each.threads for each in group) > MAX_SAMPLED_PROCESSES:
            return Kind.DIED, "too many processes"
        size, files = measure_files(folder) if folder else (0, 0)
        if size > SCRATCH_BYTES or files > SCRATCH_FILES:
            return Kind.DIED, "No space left for its files"
        return None
