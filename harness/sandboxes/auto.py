"""Docker if an engine answers, else namespaces, else Apptainer. Never `unconfined`."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from ..contracts.sandbox import Environment, Launcher, RunningSandbox
from ..errors import UsageError
from .apptainer import ApptainerLauncher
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
        docker: Launcher = DockerLauncher(self.concurrency, self.sessions, self.base_image)
        namespace = NamespaceLauncher(self.concurrency, self.sessions)
        apptainer = [ApptainerLauncher(self.concurrency, self.sessions)] if shutil.which("apptainer") else []
        *preferred, last = docker, namespace, *apptainer
        for launcher in preferred:
            with suppress(UsageError):
                launcher.check()
                return launcher
        return last  # which says what is wrong, if it fails too
