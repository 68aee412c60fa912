"""One container for each warm worker, through the Docker SDK."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..contracts.sandbox import Environment, RunningSandbox
from ..errors import UsageError
from .inside import describe, requirements, variables, worker_arguments
from .podman import is_podman
from .pool import Bounds, Pool
from .workdir import staged

if TYPE_CHECKING:
    from docker import DockerClient

DEFAULT_BASE_IMAGE = "python:3.11-slim-bookworm"


@dataclass(frozen=True)
class DockerOptions(Bounds):
    base_image: str = field(default_factory=lambda: os.environ.get("HARNESS_BASE_IMAGE", DEFAULT_BASE_IMAGE))


@dataclass(frozen=True)
class DockerLauncher(DockerOptions):
    def check(self) -> str:
        with closing(connect_to_engine()) as client:
            version = client.version()
            return f"{'Podman' if is_podman(version) else 'Docker'} {version['Version']}, on {self.base_image}"

    @asynccontextmanager
    async def open(self, environment: Environment) -> AsyncIterator[RunningSandbox]:
        from .containers import ContainerConnection, archive, remove_leftovers
        from .images import find_image

        with closing(await asyncio.to_thread(connect_to_engine)) as client:
            await asyncio.to_thread(remove_leftovers, client)
            image = await asyncio.to_thread(find_image, client, self.base_image, requirements(environment))
            async with staged(environment) as folder:
                contents = archive(folder)
            given = variables(environment, staged="/sandbox", packages="/packages", scratch="/parent")

            async def connect(preload: tuple[str, ...]) -> ContainerConnection:
                command = ["python3", *worker_arguments("users", preload)]
                return await ContainerConnection(client).start(image, command, given, contents)

            async with Pool("docker", describe(environment, image), connect, self) as pool:
                yield pool


def connect_to_engine() -> "DockerClient":
    import docker

    try:
        client = docker.from_env(timeout=120)
    except docker.errors.DockerException as error:
        if "Permission denied" in str(error):
            raise UsageError(
                "You may not use the Docker engine; join the `docker` group and log in again, or use sandbox=namespace."
            ) from None
        raise UsageError(
            "No Docker engine answers; start one (and set DOCKER_HOST if its socket is not the usual one), "
            "or on Linux use sandbox=namespace."
        ) from None
    if not client.api.base_url.startswith(("http+docker://localhost", "http://")):
        client.close()
        raise UsageError(
            "The sandbox cannot attach to a Docker engine over TLS, SSH or a Windows pipe; "
            "set DOCKER_HOST to a unix:// socket (`ssh -L` can forward one)."
        )
    return client
