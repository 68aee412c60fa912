"""Apptainer around this machine's Python, for clusters. Needs no image, no root and no recent kernel."""

import asyncio
import csv
import io
import json
import os
import platform
import random
import shutil
import subprocess
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ..contracts.sandbox import Environment, RunningSandbox
from ..errors import InfrastructureError, UsageError
from .host_python import INNER_PYTHON, hidden, inner_variables, require_linux, shown
from .inside import describe, worker_arguments
from .packages import find_packages
from .pool import Bounds, Pool
from .process import ProcessConnection
from .workdir import staged

SCRATCH = "/dev/shm"  # the one file system that Apptainer makes afresh for each container
CONFINEMENT = (
    *("--containall", "--no-init", "--no-eval", "--no-privs", "--pwd=/sandbox", "--hostname=sandbox"),
    *("--net", "--network=none", "--dns=127.0.0.1", "--no-mount=hostfs,bind-paths,cwd,home,tmp,sys,devpts"),
)
# What a cluster's advice or a user's profile sets here, such as APPTAINER_BIND, would open the container.
_SETTINGS = ("APPTAINER", "SINGULARITY")


@dataclass(frozen=True)
class ApptainerLauncher(Bounds):
    def check(self) -> str:
        async def start() -> None:
            async with self._open(Environment()):
                pass

        with ThreadPoolExecutor(1) as thread:  # the caller's thread may be running a loop
            thread.submit(asyncio.run, start()).result()
        version = subprocess.run([find_apptainer(), "version"], capture_output=True, text=True).stdout.strip()
        return f"Apptainer {version}, Python {platform.python_version()}"

    @asynccontextmanager
    async def open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        if environment.name != "base":
            await asyncio.to_thread(self.check)  # before a long download
        async with self._open(environment) as sandbox:
            yield sandbox

    @asynccontextmanager
    async def _open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        apptainer = find_apptainer()
        packages = await asyncio.to_thread(find_packages, environment)
        async with staged(environment) as folder, AsyncExitStack() as stack:
            (empty := folder.with_name("empty")).mkdir(0o755)
            places = shown(folder, packages)
            root = _make_root(folder.with_name("root"), places)
            places |= dict.fromkeys([*hidden(), "/dev/mqueue"], empty)
            image = {f"/{path.relative_to(root)}": path.lstat().st_ino for path in root.rglob("*")}
            plan = {"places": list(places), "image": image, "own_user": os.geteuid() == 0}
            given = inner_variables(environment, SCRATCH) | {"SANDBOX_PLAN": json.dumps(plan)}
            outer = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}

            async def connect(preload: tuple[str, ...]) -> ProcessConnection:
                command = [
                    *(apptainer, "--silent", "exec", *CONFINEMENT, *_leave_root()),
                    *(_mount(path, place) for place, path in places.items()),
                    *(str(root), "/usr/bin/env", "-i", *(f"{name}={value}" for name, value in given.items())),
                    *(INNER_PYTHON, *worker_arguments("container", preload)),
                ]
                return await ProcessConnection().start(command, folder, outer)

            pool = Pool("apptainer", describe(environment, packages.versions), connect, self, worker_sessions=1)
            try:
                await stack.enter_async_context(pool)
            except InfrastructureError as error:
                if environment.name != "base":  # for which the check has passed
                    raise
                raise UsageError(_explain_refusal(str(error))) from None
            yield pool


def find_apptainer() -> str:
    require_linux("Apptainer")
    if found := shutil.which("apptainer"):
        return found
    raise UsageError("There is no `apptainer` on PATH; run `module load apptainer`, or install it from conda-forge.")


def _make_root(root: Path, places: dict[str, Path]) -> Path:
    """The image is a folder with nothing but mount points."""
    for place, path in (places | dict.fromkeys(("/dev", "/proc"), root.parent)).items():
        (point := root / place.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        point.mkdir(exist_ok=True) if path.is_dir() else point.touch()
    for path in (root, *root.rglob("*")):
        path.chmod(0o755)
    (root / "tmp").symlink_to(SCRATCH)
    return root


def _mount(path: Path, place: str) -> str:
    """Apptainer reads the option as CSV, which lets a path hold commas and colons."""
    csv.writer(row := io.StringIO(), lineterminator="").writerow(["type=bind", f"src={path}", f"dst={place}", "ro"])
    return f"--mount={row.getvalue()}"


def _leave_root() -> list[str]:
    """Root's containers each get a user of their own, whose processes the kernel can count."""
    user = random.SystemRandom().randrange(20_000, 60_000)
    return [f"--security=uid:{user},gid:{user}"] if os.geteuid() == 0 else []


def _explain_refusal(failure: str) -> str:
    cause = " ".join(failure.partition("it last said: ")[2].removesuffix(")").split()) or failure
    return (
        f"Apptainer could not make a closed container ({cause}); ask the administrator for Apptainer 1.1 or later, "
        "with user namespaces or its setuid install, that allows PID and network namespaces, folders as images "
        "and users' bind mounts, and adds no mounts of its own."
    )
