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
        launchers: list[Launcher] = [
            DockerLauncher(self.concurrency, self.sessions, self.base_image),
            NamespaceLauncher(self.concurrency, self.sessions),
        ]
        if shutil.which("apptainer"):
            launchers.append(ApptainerLauncher(self.concurrency, self.sessions))
        for launcher in launchers[:-1]:
            with suppress(UsageError):
                launcher.check()
                return launcher
        return launchers[-1]  # which says what is wrong, if it fails too
