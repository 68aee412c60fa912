"""Linux namespaces around this machine's Python. Needs nothing installed, and no root."""

import asyncio
import json
import os
import platform
import re
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ..contracts.sandbox import Environment, RunningSandbox
from ..errors import InfrastructureError, UsageError
from .host_python import INNER_PYTHON, hidden, inner_variables, require_linux, shown
from .inside import SOURCE, describe, worker_arguments
from .packages import Packages, find_packages
from .pool import Bounds, Pool
from .process import PYTHON, ProcessConnection
from .workdir import staged

OLDEST_KERNEL = (5, 14)  # the first to count processes by user namespace
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class NamespaceLauncher(Bounds):
    def check(self) -> str:
        _check_platform()
        with tempfile.TemporaryDirectory() as root:
            arguments = _enter(Path(root).resolve(), shown(SOURCE, Packages({}, ())), Environment(), ["-S", "-c", ""])
            tried = subprocess.run([PYTHON, *arguments], cwd=SOURCE, capture_output=True, text=True)
        if tried.returncode:
            raise UsageError(_explain_refusal(tried.stderr))
        return f"Linux namespaces, Python {platform.python_version()}"

    @asynccontextmanager
    async def open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        _check_platform()
        if environment.name != "base":
            await asyncio.to_thread(self.check)  # before a long download
        packages = await asyncio.to_thread(find_packages, environment)
        async with staged(environment) as folder, AsyncExitStack() as stack:
            (root := folder.with_name("root")).mkdir()

            async def connect(preload: tuple[str, ...]) -> ProcessConnection:
                arguments = _enter(root, shown(folder, packages), environment, worker_arguments("namespaces", preload))
                return await ProcessConnection().start([PYTHON, *arguments], folder, dict(os.environ))

            pool = Pool("namespace", describe(environment, packages.versions), connect, self)
            try:
                await stack.enter_async_context(pool)
            except InfrastructureError:
                await asyncio.to_thread(self.check)  # names the fix, if the system is the cause
                raise
            yield pool


def _check_platform() -> None:
    require_linux("namespace")
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < OLDEST_KERNEL:
        raise UsageError(
            f"The namespace sandbox needs Linux 5.14, not {platform.release()}; "
            "use sandbox=docker, or on a cluster `module load apptainer` and sandbox=apptainer."
        )


def _enter(root: Path, places: dict[str, Path], environment: Environment, arguments: list[str]) -> list[str]:
    """Python's arguments for running Python, with these arguments, in the namespaces."""
    plan = {
        "root": str(root),
        "show": [(str(path), place) for place, path in places.items()],
        "hide": hidden(),
        "variables": inner_variables(environment, "/tmp"),
    }
    return ["-BES", "-m", "worker.namespaces", json.dumps(plan), INNER_PYTHON, *arguments]


def _explain_refusal(errors: str) -> str:
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor forbids user namespaces here, as on Ubuntu 24.04; "
            "run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, or start Docker and use sandbox=docker."
        )
    cause = errors.strip().rpartition("\n")[2]
    return (
        f"This system refused to create namespaces ({cause}); "
        "allow them (`sudo sysctl user.max_user_namespaces=15000`), "
        "use sandbox=docker or sandbox=apptainer, or, inside a disposable container, use sandbox=unconfined."
    )
