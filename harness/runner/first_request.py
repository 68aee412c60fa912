"""The first thing that a method would ask of a model, found by running it with none."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from ..contracts.model import Model, ModelWrapper, Reply, Request
from ..contracts.problems import Problem, Solution
from ..contracts.sandbox import Guest, Session
from .job import Job
from .resources import Resources
from .run import prepare_exemplars


class _AskedError(Exception):
    pass


class _Listener(ModelWrapper):
    def __init__(self, model: Model, asked: list[tuple[Model, Request]]) -> None:
        super().__init__(model)
        self._asked = asked

    async def start(self) -> Mapping[str, str]:
        return {}

    async def generate(self, request: Request) -> Reply:
        self._asked.append((self._model, request))
        raise _AskedError


class _SandboxOnDemand:
    """Few methods run anything before they ask."""

    def __init__(self, job: Job, resources: Resources) -> None:
        self._job, self._resources = job, resources

    @asynccontextmanager
    async def session(self, guest: Guest, **options: Any) -> AsyncIterator[Session]:
        sandbox = await self._resources.sandbox(self._job.config["sandbox"], self._job.benchmark, needed=True)
        async with sandbox.session(guest, **options) as session:
            yield session


async def first_request(job: Job, problem: Problem, resources: Resources) -> tuple[Model, Request] | None:
    """With the model that it is for, which the method may have brought. None if it asks nothing."""
    asked: list[tuple[Model, Request]] = []

    async def listening(model: Model) -> Model:
        return _Listener(model, asked)

    async def oracle(_: Solution) -> bool:
        return False

    await prepare_exemplars(job, resources)
    try:
        await job.solve(
            problem, await listening(job.model), _SandboxOnDemand(job, resources), oracle, prepare_model=listening
        )
    except* _AskedError:
        pass
    return asked[0] if asked else None
