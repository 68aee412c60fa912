"""Linux namespaces around this machine's Python. Needs nothing installed, and no root."""

import asyncio
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ..contracts.sandbox import Environment, RunningSandbox
from ..errors import InfrastructureError, UsageError
from .inside import SOURCE, describe, variables, worker_arguments
from .packages import find_packages
from .pool import Bounds, Pool
from .process import PYTHON, ProcessConnection
from .staging import staged

SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/bin", "/usr/share/zoneinfo", "/lib", "/lib64", "/bin", "/etc/ld.so.cache")
INNER_PYTHON = "/python/bin/python3"
OLDEST_KERNEL = (5, 14)  # the first to count processes by user namespace
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class NamespaceLauncher(Bounds):
    def check(self) -> str:
        _check_platform()
        with tempfile.TemporaryDirectory() as root:
            arguments = _enter(Path(root).resolve(), {"/sandbox": SOURCE}, {}, ["-S", "-c", ""])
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
        places = {f"/packages/{place}": path for place, path in packages.paths.items()}
        given = variables(environment, staged="/sandbox", packages="/packages", scratch="/tmp")
        async with staged(environment) as folder, AsyncExitStack() as stack:
            (root := folder.with_name("root")).mkdir()

            async def connect(preload: tuple[str, ...]) -> ProcessConnection:
                arguments = _enter(root, {"/sandbox": folder, **places}, given, worker_arguments("namespaces", preload))
                return await ProcessConnection().start(arguments, folder, dict(os.environ))

            pool = Pool("namespace", describe(environment, packages.versions), connect, self)
            try:
                await stack.enter_async_context(pool)
            except InfrastructureError:
                await asyncio.to_thread(self.check)  # names the fix, if the system is the cause
                raise
            yield pool


def _check_platform() -> None:
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise UsageError(
            "The namespace sandbox needs Linux on x86-64 or ARM64; "
            "start Docker (on macOS, Docker Desktop or Colima) and use sandbox=docker."
        )
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < OLDEST_KERNEL:
        raise UsageError(f"The namespace sandbox needs Linux 5.14, not {platform.release()}; use sandbox=docker.")


def _enter(root: Path, shown: dict[str, Path], given: dict[str, str], arguments: list[str]) -> list[str]:
    """Python's arguments for running Python, with these arguments, in the namespaces."""
    libraries = {f"/python/{name}": Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)}
    system = {path: Path(path) for path in SYSTEM if Path(path).exists()} | libraries
    plan = {
        "root": str(root),
        "show": [(str(path), place) for place, path in (system | {INNER_PYTHON: Path(PYTHON)} | shown).items()],
        "hide": [
            f"{place}/{packages.relative_to(path)}"
            for place, path in system.items()
            for packages in path.glob("python*/*-packages")
            if packages.resolve().is_relative_to(path.resolve())
        ],
        "variables": {"LD_LIBRARY_PATH": ":".join(libraries), **given},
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
        "start Docker and use sandbox=docker, or, inside a disposable container, use sandbox=unconfined."
    )
