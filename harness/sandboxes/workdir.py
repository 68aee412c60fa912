"""The temporary folder from which a worker on this machine starts."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from ..contracts.sandbox import Environment
from .inside import stage
from .owners import is_gone, this_owner

PREFIX = "harness-sandbox-"


@asynccontextmanager
async def staged(environment: Environment) -> AsyncIterator[Path]:
    """The folder's name says who owns it, so that a later run can remove those of killed ones."""
    await asyncio.to_thread(_remove_leftovers)
    with tempfile.TemporaryDirectory(prefix=f"{PREFIX}{this_owner()}-", ignore_cleanup_errors=True) as private:
        folder = Path(private).resolve() / "sandbox"
        folder.mkdir()
        stage(environment, folder)
        yield folder


def _remove_leftovers() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid() and is_gone(folder.name.removeprefix(PREFIX).partition("-")[0]):
                shutil.rmtree(folder)
