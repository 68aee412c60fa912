"""The host's end of one session. All that a program can send is checked here before use."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from ..contracts.sandbox import Callback, Guest, Limits, Outcome
from ..errors import InfrastructureError, UsageError
from .inside import frames
from .worker import Inbox, Worker

Kind = frames.Kind
MAX_ERROR_CHARACTERS = 8000


class JunkError(Exception):
    """The session sent something that the protocol does not allow."""


class WorkerSession:
    """Forks at its first call, so a session that is still queueing costs no process."""

    def __init__(
        self,
        take_worker: Callable[[], Awaitable[Worker]],
        cpus: asyncio.Semaphore,
        guest: Guest,
        limits: Limits,
        callbacks: Mapping[str, Callback],
    ) -> None:
        self._take_worker = take_worker
        self._cpus = cpus
        self._guest, self._limits, self._callbacks = guest, limits, callbacks
        self._opened: tuple[int, Inbox] | None = None
        self._one_call = asyncio.Lock()
        self._ended = False
        self._fault: str | None = None

    async def call(self, function: str, *arguments: Any, stdin: str = "") -> Outcome:
        request = _encode([function, arguments, stdin])
        async with self._one_call:
            if self._fault:
                raise InfrastructureError(self._fault)
            if self._ended:
                return Outcome("died", error="the session has ended")
            try:
                outcome = await self._converse(request)
            except BaseException as error:
                self._fault = str(error) if isinstance(error, InfrastructureError) else None
                self.close()
                raise
            if outcome.status in ("timeout", "died"):
                self.close()
            return outcome

    def close(self) -> None:
        if self._opened and not self._ended:
            self._worker.close(self._opened[0])
        self._ended = True

    async def _converse(self, request: bytes) -> Outcome:
        outcome, queued = Outcome("died"), 0.0
        message = Kind.CALL, request
        try:
            while True:
                asked = time.monotonic()
                async with self._cpus:
                    inbox = await self._send(*message)
                    queued += time.monotonic() - asked
                    kind, payload = await inbox.get()
                    if kind == Kind.OUTPUT:
                        out, err, cut, seconds = frames.decode(payload)
                        outcome = replace(outcome, stdout=out, stderr=err, output_cut=cut, seconds=seconds)
                        kind, payload = await inbox.get()
                if kind != Kind.CALLBACK:
                    return _conclude(replace(outcome, queued_seconds=queued), kind, _decode(payload))
                callback, arguments = self._find_callback(_decode(payload))
                message = Kind.ANSWER, _encode(await callback(*arguments))
        except JunkError as junk:
            return replace(outcome, error=str(junk), queued_seconds=queued)

    async def _send(self, kind: int, payload: bytes) -> Inbox:
        if not self._ended:
            self._worker = await self._take_worker()
        if self._ended:
            raise InfrastructureError("The session was closed")
        self._opened = number, inbox = self._opened or self._worker.open(self._guest, self._limits)
        self._worker.send(kind, number, payload)
        return inbox

    def _find_callback(self, request: Any) -> tuple[Callback, list[Any]]:
        match request:
            case [str(name), list(arguments)] if name in self._callbacks:
                try:
                    inspect.signature(self._callbacks[name]).bind(*arguments)
                except TypeError:
                    raise JunkError(f"the program gave the callback {name!r} the wrong arguments") from None
                return self._callbacks[name], arguments
        raise JunkError("the program asked for an unknown callback")


def _conclude(outcome: Outcome, kind: int, value: Any) -> Outcome:
    if kind == Kind.RETURNED:
        return replace(outcome, status="returned", value=value)
    if not isinstance(value, str):
        raise JunkError("the program forged an error")
    error = value[:MAX_ERROR_CHARACTERS].encode("utf-8", "replace").decode()
    if kind == Kind.FAULT:
        cause = outcome.stderr.strip().rpartition("\n")[2]
        raise InfrastructureError(f"The sandbox could not start a session: {cause}." if cause else f"{error}.")
    if kind == Kind.RAISED:
        return replace(outcome, status="raised", error=error)
    return replace(outcome, status="timeout" if kind == Kind.TIMEOUT else "died", error=error)


def _encode(value: Any) -> bytes:
    payload = frames.encode(value)
    if len(payload) > frames.MAX_TO_GUEST:
        raise UsageError(
            f"An input of {len(payload) >> 20} MiB is over the sandbox's limit of {frames.MAX_TO_GUEST >> 20} MiB; "
            "use a smaller one."
        )
    return payload


def _decode(payload: bytes) -> Any:
    try:
        return frames.decode(payload)
    except (ValueError, RecursionError):
        raise JunkError("the program sent a message that is not readable JSON") from None
