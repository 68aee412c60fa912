"""The asynchronous face of an engine: it steps for as long as any request is open."""

import asyncio
from typing import Protocol

import torch

from ...contracts.model import Reply, Request
from ...errors import InfrastructureError
from ..template import Template
from .job import Job

_TURNS_TO_ARRIVE = 4  # of the event loop, from a request's bytes on the socket to its job


class Stepping(Protocol):
    def add(self, job: Job) -> None: ...

    def remove(self, job: Job) -> None: ...

    def step(self) -> list[Job]:
        """Returns the jobs that finished, which are already removed."""

    def reset(self) -> None:
        """Forget every job and all that is cached."""


class Service:
    def __init__(self, engine: Stepping, template: Template) -> None:
        self.engine, self.template = engine, template
        self._open: dict[Job, asyncio.Future[Reply]] = {}
        self._stepper: asyncio.Task[None] | None = None

    async def generate(self, request: Request) -> Reply:
        job = Job(request, self.template)
        if job.finish:
            return job.result()
        self.engine.add(job)
        self._open[job] = asyncio.get_running_loop().create_future()
        if self._stepper is None or self._stepper.done():
            self._stepper = asyncio.create_task(self._keep_stepping())
        try:
            return await self._open[job]
        finally:
            if self._open.pop(job, None) is not None:
                self.engine.remove(job)

    async def _keep_stepping(self) -> None:
        while self._open:
            try:
                with torch.inference_mode():
                    finished = self.engine.step()
                for job in finished:
                    if not (reply := self._open.pop(job)).done():
                        reply.set_result(job.result())
            except torch.OutOfMemoryError:
                self._fail(InfrastructureError("The device ran out of memory; lower model.cache_gib."))
            except Exception as error:
                self._fail(error)
            for _ in range(_TURNS_TO_ARRIVE):
                await asyncio.sleep(0)

    def _fail(self, error: Exception) -> None:
        """A step that broke off may have left keys half written, so nothing is kept."""
        self.engine.reset()
        while self._open:
            if not (reply := self._open.popitem()[1]).done():
                reply.set_exception(error)
