"""The host's end of one worker: sends frames, and sorts those that come back by session."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from ..contracts.sandbox import Guest, Limits
from ..errors import InfrastructureError
from .inside import frames

SILENT_SECONDS = 60  # a worker with sessions speaks every second
START_SECONDS = 600

Inbox = asyncio.Queue[tuple[int, bytes]]


class Connection(Protocol):
    """A started worker's standard streams."""

    async def read(self) -> bytes:
        """Some of its output; none once it has gone."""

    def write(self, data: bytes) -> None: ...

    async def close(self) -> str:
        """Remove the worker and all it started, and return the end of its standard error."""


Connect = Callable[[tuple[str, ...]], Awaitable[Connection]]


class Worker:
    def __init__(self, connect: Connect, preload: tuple[str, ...]) -> None:
        self.preload = preload
        self.users = 0  # sessions that are open here or about to be
        self.failure: str | None = None
        self._inboxes: dict[int, Inbox] = {}
        self._guests: dict[Guest, int] = {}
        self._numbers = itertools.count(1)
        self._silent_seconds = 0
        self._settled, self._stopping = asyncio.Event(), asyncio.Event()
        self.life = asyncio.create_task(self._live(connect))

    async def ready(self) -> None:
        await self._settled.wait()
        if self.failure:
            await asyncio.wait([self.life])  # which learns the cause
            raise InfrastructureError(self.failure)

    def stop(self, reason: str = "The sandbox was closed") -> None:
        self.failure = self.failure or reason
        self._stopping.set()

    def open(self, guest: Guest, limits: Limits) -> tuple[int, Inbox]:
        if self.failure:
            raise InfrastructureError(self.failure)
        modules = None if guest in self._guests else guest.modules
        known_as = self._guests.setdefault(guest, len(self._guests))
        number = next(self._numbers)
        inbox = self._inboxes[number] = Inbox()
        request = [known_as, modules, limits.seconds, limits.memory_mb, limits.output_bytes]
        self.send(frames.Kind.OPEN, number, frames.encode(request))
        return number, inbox

    def send(self, kind: int, number: int, payload: bytes = b"") -> None:
        if not self.failure:
            self._connection.write(frames.frame(kind, number, payload))

    def close(self, number: int) -> None:
        self.send(frames.Kind.CLOSE, number)
        self._inboxes.pop(number).put_nowait((frames.Kind.FAULT, frames.encode("The session was closed")))

    async def _live(self, connect: Connect) -> None:
        try:
            self._connection = await connect(self.preload)
            tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._watch())]
            try:
                await self._stopping.wait()
            finally:
                for task in tasks:
                    task.cancel()
                if last_words := (await self._connection.close()).strip():
                    self.failure = f"{self.failure} (it last said: {last_words.splitlines()[-1]})"
        except (OSError, InfrastructureError) as error:
            self.stop(f"The sandbox's worker would not start: {error}")
        finally:
            self.stop()
            self._settled.set()
            for inbox in self._inboxes.values():
                inbox.put_nowait((frames.Kind.FAULT, frames.encode(self.failure)))

    async def _listen(self) -> None:
        buffer = bytearray()
        with suppress(OSError):
            while data := await self._connection.read():
                self._silent_seconds = 0
                buffer += data
                for kind, number, payload in frames.take_frames(buffer):
                    if kind == frames.Kind.READY:
                        self._settled.set()
                    elif number in self._inboxes:
                        self._inboxes[number].put_nowait((kind, payload))
        self.stop("The sandbox's worker died")

    async def _watch(self) -> None:
        """Counts sleeps rather than reading a clock, so that a stalled host does not blame the worker."""
        while self._silent_seconds < (SILENT_SECONDS if self._settled.is_set() else START_SECONDS):
            await asyncio.sleep(1)
            if self._inboxes or not self._settled.is_set():
                self._silent_seconds += 1
        self.stop("The sandbox's worker stopped answering")
