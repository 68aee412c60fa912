"""A worker that is a child process of the harness."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

# The interpreter itself, rather than a virtual environment's link to it.
PYTHON = str(Path(getattr(sys, "_base_executable", sys.executable)).resolve())
EXIT_SECONDS = 5
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # Apptainer colours its errors even in a file


class ProcessConnection:
    """The worker ends when its input does, so it cannot outlive the harness, however that ends."""

    async def start(self, command: list[str], folder: Path, variables: dict[str, str]) -> "ProcessConnection":
        ours, theirs = socket.socketpair()
        self._reader, self._writer = await asyncio.open_connection(sock=ours, limit=1 << 20)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=self._errors,
                cwd=folder,
                env=variables,
                start_new_session=True,  # Ctrl-C is for the harness to handle
            )
        return self

    async def read(self) -> bytes:
        return await self._reader.read(1 << 20)

    def write(self, data: bytes) -> None:
        self._writer.write(data)

    async def close(self) -> str:
        self._writer.transport.abort()
        return await asyncio.to_thread(self._wait)

    def _wait(self) -> str:
        try:
            self._process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        with self._errors:
            self._errors.seek(max(0, self._errors.tell() - 4096))
            return _COLOUR.sub("", self._errors.read().decode(errors="replace"))
