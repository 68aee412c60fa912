"""What the supervisor keeps for each session."""

import os
import socket
import sys
from contextlib import suppress

from .frames import Kind
from .meter import Meter


class Capture:
    """The first bytes that a call writes to one stream."""

    def __init__(self, limit: int) -> None:
        self.source, self.sink = os.pipe()
        if sys.platform == "linux":
            os.fchmod(self.sink, 0o666)  # for /dev/stdout, which a session opens as another user
        os.set_blocking(self.source, False)
        self._limit = limit
        self._kept = bytearray()

    def read(self) -> bool:
        """Returns False once no writer is left."""
        with suppress(BlockingIOError):
            data = os.read(self.source, 1 << 20)  # the most that a pipe holds
            self._kept += data[: self._limit + 1 - len(self._kept)]
            return bool(data)
        return True

    def take(self) -> tuple[str, bool]:
        self.read()
        kept, self._kept = self._kept, bytearray()
        return kept[: self._limit].decode("utf-8", "replace"), len(kept) > self._limit


class Watched:
    """The supervisor's side of one session."""

    def __init__(self, number: int, channel: socket.socket, meter: Meter, output_bytes: int) -> None:
        self.number = number
        self.channel = channel
        self.meter = meter
        self.captures = Capture(output_bytes), Capture(output_bytes)
        self.received, self.unsent = bytearray(), bytearray()
        self.process: int | None = None
        self.started = False  # it is confined; an earlier failure is the sandbox's own
        self.ending: tuple[Kind, str] | None = None
        self.report_at: float | None = None
