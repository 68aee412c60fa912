"""No isolation, for machines that are disposable already and allow neither Docker nor namespaces."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..contracts.sandbox import Environment, RunningSandbox
from ..errors import UsageError
from .inside import describe, variables, worker_arguments
from .packages import find_packages
from .pool import Bounds, Pool
from .process import PYTHON, ProcessConnection
from .workdir import staged


@dataclass(frozen=True)
class UnconfinedLauncher(Bounds):
    def check(self) -> str:
        if os.name != "posix":
            raise UsageError("The sandbox needs fork, which Windows lacks; run the harness under WSL 2.")
        return "no isolation: programs run as you"

    @asynccontextmanager
    async def open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        self.check()
        packages = await asyncio.to_thread(find_packages, environment)
        async with staged(environment) as folder:
            links = folder / "packages"
            for place, path in packages.paths.items():
                (links / place).parent.mkdir(exist_ok=True)
                (links / place).symlink_to(path)

            async def connect(preload: tuple[str, ...]) -> ProcessConnection:
                scratch = tempfile.mkdtemp(dir=folder.parent)
                given = variables(environment, staged=str(folder), packages=str(links), scratch=scratch)
                return await ProcessConnection().start([PYTHON, *worker_arguments("none", preload)], folder, given)

            async with Pool("unconfined", describe(environment, packages.versions), connect, self) as pool:
                yield pool
