"""A worker in a container, and the removal of containers whose harness has gone."""

import asyncio
import io
import os
import socket
import struct
import tarfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from docker import DockerClient
from docker.errors import APIError
from docker.types import LogConfig, Mount

from ..errors import InfrastructureError
from . import podman
from .images import ENGINE_ERRORS
from .inside import frames
from .owners import is_gone, this_owner

OWNER_LABEL = "harness.sandbox.owner"
STREAM_HEADER = struct.Struct("!B3xI")  # the engine marks each piece of output with its stream and length
STANDARD_ERROR = 2

CONFINEMENT: dict[str, Any] = {
    "network_mode": "none",
    "ipc_mode": "none",
    "read_only": True,
    "security_opt": ["no-new-privileges"],
    "cap_drop": ["ALL"],
    # For the worker, to give each session a user of its own, kill it and remove its files. Sessions have none.
    "cap_add": ["SETUID", "SETGID", "KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"],
}


def file_systems(on_podman: bool) -> dict[str, str]:
    """Podman refuses a limit on the number of files, so there the worker's meter holds sessions to it."""
    scratch = "exec,size=256m,mode=711" + ("" if on_podman else ",nr_inodes=16384")
    # The spare ones serve while killed sessions are still dying.
    sessions = (f"/sessions/{number}" for number in range(frames.MAX_SESSIONS + 8))
    others = {"/dev/mqueue": "ro"} | (podman.FILE_SYSTEMS if on_podman else {})
    return dict.fromkeys(("/parent", *sessions), scratch) | others


class ContainerConnection:
    """The worker ends when its input does, and the engine then removes the container."""

    def __init__(self, client: DockerClient) -> None:
        self._api = client.api
        self._errors = b""

    async def start(
        self, image: str, command: list[str], variables: dict[str, str], contents: bytes
    ) -> "ContainerConnection":
        try:
            attached = await asyncio.to_thread(self._run, image, command, variables, contents)
        except ENGINE_ERRORS as error:
            raise InfrastructureError(f"Docker failed ({error})") from error
        self._reader, self._writer = await asyncio.open_connection(sock=attached, limit=1 << 20)
        return self

    async def read(self) -> bytes:
        with suppress(asyncio.IncompleteReadError):
            while True:
                stream, length = STREAM_HEADER.unpack(await self._reader.readexactly(STREAM_HEADER.size))
                data = await self._reader.readexactly(length)
                if stream == STANDARD_ERROR:
                    self._errors = (self._errors + data)[-4096:]
                elif data:
                    return data
        return b""

    def write(self, data: bytes) -> None:
        self._writer.write(data)

    async def close(self) -> str:
        self._writer.transport.abort()
        await asyncio.to_thread(self._remove)
        return self._errors.decode(errors="replace")

    def _run(self, image: str, command: list[str], variables: dict[str, str], contents: bytes) -> socket.socket:
        on_podman = podman.is_podman(self._api.version())
        host_config = self._api.create_host_config(
            auto_remove=True,
            init=False,
            log_config=LogConfig(type="none"),  # or the engine would write every message to disk
            mounts=[Mount("/sandbox", None)],  # a volume, as the root is read-only and the engine may be elsewhere
            tmpfs=file_systems(on_podman),
            **CONFINEMENT,
        )
        self._container = self._api.create_container(
            image,
            entrypoint=command,
            user="0",
            hostname="sandbox",
            working_dir="/sandbox",
            environment=(podman.VARIABLES if on_podman else {}) | variables,
            use_config_proxy=False,
            stdin_open=True,
            labels={OWNER_LABEL: this_owner()},
            host_config=host_config,
        )["Id"]
        try:
            self._api.put_archive(self._container, "/sandbox", contents)
            stream: Any = self._api.attach_socket(self._container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            with closing(stream._response):  # the SDK's socket lives only as long as its response
                self._api.start(self._container)
                return socket.socket(fileno=os.dup(stream.fileno()))
        except BaseException:
            self._remove()
            raise

    def _remove(self) -> None:
        with suppress(*ENGINE_ERRORS):  # gone already, or the engine is
            try:
                self._api.remove_container(self._container, v=True, force=True)
            except APIError:  # the engine is removing it itself
                self._api.wait(self._container, timeout=30, condition="removed")


def archive(folder: Path) -> bytes:
    def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        return member

    contents = io.BytesIO()
    with tarfile.open(fileobj=contents, mode="w") as tar:
        for path in folder.iterdir():
            tar.add(path, path.name, filter=owned_by_root)
    return contents.getvalue()


def remove_leftovers(client: DockerClient) -> None:
    with suppress(*ENGINE_ERRORS):
        for container in client.api.containers(all=True, filters={"label": OWNER_LABEL}):
            if is_gone(container["Labels"][OWNER_LABEL]):
                with suppress(APIError):  # another run was quicker
                    client.api.remove_container(container["Id"], v=True, force=True)
