"""Docker if an engine answers, else namespaces. Never `unconfined`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..contracts.sandbox import Environment, Launcher, RunningSandbox
from ..errors import UsageError
from .docker import DockerLauncher, DockerOptions
from .namespace import NamespaceLauncher


@dataclass(frozen=True)
class AutoLauncher(DockerOptions):
    def check(self) -> str:
        return self._choose().check()

    @asynccontextmanager
    async def open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        launcher = await asyncio.to_thread(self._choose)
        async with launcher.open(environment) as sandbox:
            yield sandbox

    def _choose(self) -> Launcher:
        docker = DockerLauncher(self.concurrency, self.sessions, self.base_image)
        try:
            docker.check()
        except UsageError:
            return NamespaceLauncher(self.concurrency, self.sessions)
        return docker
