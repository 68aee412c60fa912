"""Names the process that owns a container or folder, so that a later run can tell leftovers from things in use."""

import os
import socket

import psutil

from ..digests import digest


def this_owner() -> str:
    return f"{_place()}.{os.getpid()}"


def is_gone(owner: str) -> bool:
    """Errs towards keeping: an owner on another machine, or whose id has been reused, counts as alive."""
    place, _, process = owner.partition(".")
    return place == _place() and process.isdecimal() and not psutil.pid_exists(int(process))


def _place() -> str:
    """Where process ids mean the same: containers can share a host name, an engine and /tmp."""
    return digest([socket.gethostname(), os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]])[:12]
