"""A running sandbox: warm workers by what they preload, and the bounds on running and open sessions."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from pydantic import PositiveInt

from ..contracts.sandbox import Callback, Guest, Limits, Session
from ..errors import InfrastructureError
from .inside import frames
from .session import WorkerSession
from .worker import Connect, Worker

MAX_WORKERS = 8  # past this and what the open sessions need, idle ones are stopped, the least recently used first

_within_session: ContextVar[bool] = ContextVar("within_session", default=False)


@dataclass(frozen=True)
class Bounds:
    """The options that every launcher has."""

    concurrency: PositiveInt | None = None  # programs running at once; one for each core by default
    sessions: PositiveInt = 64  # open at once, or as many as may run if that is more


class Pool:
    def __init__(
        self, name: str, digest: str, connect: Connect, bounds: Bounds, worker_sessions: int = frames.MAX_SESSIONS
    ) -> None:
        self.name = name
        self.digest = digest
        self._connect = connect
        concurrency = bounds.concurrency or usable_cores()
        self._cpus = asyncio.Semaphore(concurrency)
        places = max(bounds.sessions, concurrency)
        self._places = asyncio.Semaphore(places)
        self._worker_sessions = worker_sessions
        self._max_workers = MAX_WORKERS + (places - 1) // worker_sessions
        self._workers: list[Worker] = []  # the most recently used last
        self._closed = False

    async def __aenter__(self) -> "Pool":
        try:
            await self._find_worker(()).ready()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        for worker in self._workers:
            worker.stop()
        await asyncio.shield(asyncio.gather(*(worker.life for worker in self._workers)))

    @asynccontextmanager
    async def session(
        self,
        guest: Guest,
        *,
        limits: Limits = Limits(),
        callbacks: Mapping[str, Callback] | None = None,
        preload: tuple[str, ...] = (),
    ) -> AsyncIterator[Session]:
        worker: Worker | None = None

        async def take_worker() -> Worker:
            nonlocal worker
            if worker is None:
                worker = self._find_worker(preload)
                worker.users += 1
                await worker.ready()
            return worker

        nested = _within_session.get()
        async with nullcontext() if nested else self._places:
            session = WorkerSession(take_worker, self._cpus, guest, limits, callbacks or {})
            _within_session.set(True)
            try:
                if self._worker_sessions > 1:  # a worker of its own would be wasted on a session that is queueing
                    await take_worker()
                yield session
            finally:
                _within_session.set(nested)
                session.close()
                if worker:
                    worker.users -= 1
                    self._stop_surplus()

    def _find_worker(self, preload: tuple[str, ...]) -> Worker:
        if self._closed:
            raise InfrastructureError("The sandbox was closed.")
        for worker in self._workers:
            if not worker.failure and set(worker.preload) == set(preload) and worker.users < self._worker_sessions:
                self._workers.remove(worker)
                break
        else:
            worker = Worker(self._connect, preload)
        self._workers = [*(other for other in self._workers if not other.life.done()), worker]
        return worker

    def _stop_surplus(self) -> None:
        live = [worker for worker in self._workers if not worker.failure]
        for worker in [worker for worker in live if not worker.users][: max(0, len(live) - self._max_workers)]:
            worker.stop()


def usable_cores() -> int:
    """A cluster's job may be given only some of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
