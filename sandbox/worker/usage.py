"""What processes have used, from /proc. Where there is none, they seem to sleep, which makes limits wall-clock."""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_BUSY_STATES = (b"R", b"D")  # running, waiting for a CPU, or waiting for the disk


class ProcessUsage(NamedTuple):
    process: int
    group: int
    cpu_seconds: float  # with that of the children it has waited for
    resident_bytes: int
    threads: int
    state: bytes

    def is_busy(self) -> bool:
        if self.state in _BUSY_STATES or self.threads == 1:
            return self.state in _BUSY_STATES
        threads = _numbered(f"/proc/{self.process}/task")
        return any(_fields(f"/proc/{self.process}/task/{thread}/stat")[0] in _BUSY_STATES for thread in threads)


def measure(process: int) -> ProcessUsage:
    fields = _fields(f"/proc/{process}/stat")
    cpu_seconds = sum(map(int, fields[11:15])) / _TICKS_PER_SECOND
    return ProcessUsage(process, int(fields[2]), cpu_seconds, int(fields[21]) * _PAGE_BYTES, int(fields[17]), fields[0])


def measure_groups(groups: Collection[int], most: int) -> dict[int, list[ProcessUsage]]:
    """A group of more than `most` is returned alone and in part, as it leaves too little CPU to go on."""
    found: dict[int, list[ProcessUsage]] = {group: [] for group in groups}
    for process in _numbered("/proc"):
        with suppress(OSError):
            if (group := os.getpgid(process)) in found:
                found[group].append(measure(process))
                if len(found[group]) > most:
                    return {group: found[group]}
    return found


def measure_files(folder: str) -> tuple[int, int]:
    """The bytes and files in the folder's whole file system; zeros if it has gone."""
    with suppress(OSError):
        found = os.statvfs(folder)
        return (found.f_blocks - found.f_bfree) * found.f_frsize, found.f_files - found.f_ffree
    return 0, 0


def data_bytes() -> int:
    """This process's private, writable memory, which is what RLIMIT_DATA bounds."""
    return int(_fields("/proc/self/statm")[5]) * _PAGE_BYTES


def _numbered(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(folder) if name.isdigit()]  # noqa: PTH208
    except OSError:
        return []


def _fields(path: str) -> list[bytes]:
    """Those after the process's name, which may hold anything; zeros if it has gone."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        if fields := file.read(2048).rpartition(b")")[2].split():
            return fields
    return [b"0"] * 22
