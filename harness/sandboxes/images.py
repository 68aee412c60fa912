"""Builds an environment's image from sandbox/Dockerfile on first use."""

import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from docker import DockerClient
from docker.errors import APIError, BuildError, DockerException, ImageNotFound
from filelock import FileLock

from ..digests import digest
from ..errors import UsageError
from ..paths import cache_dir
from .inside import SOURCE
from .packages import pip
from .podman import is_podman

ENGINE_ERRORS = (DockerException, OSError)  # the SDK lets through those of `requests`, which are OSErrors


def find_image(client: DockerClient, base_image: str, pins: Path) -> str:
    """Returns its id. The tag holds a digest of the recipe, so a changed pin means a new image."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    try:
        dockerfile = _dockerfile(client)
        recipe = digest([base_image, dockerfile, pins.read_text()])
        tag = f"harness-sandbox:{pins.stem}-{recipe[:12]}"
        with FileLock(cache_dir() / f"image-{pins.stem}.lock"):
            with suppress(ImageNotFound):
                return str(client.images.get(tag).id)
            print(f"Building the Docker image {tag}; this happens once.", file=sys.stderr)
            if client.networks.list(filters={"driver": "bridge"}):
                try:
                    return _build(client, dockerfile, base_image, pins, tag, offline=False)
                except BuildError:  # Podman lists a bridge even where it cannot make one
                    if sys.platform != "linux":
                        raise
            return _build(client, dockerfile, base_image, pins, tag, offline=True)
    except ENGINE_ERRORS as error:
        raise UsageError(
            f"The image for {pins.stem} would not build on {base_image} ({_cause(error)}); check the engine's network "
            "and disk, set sandbox.base_image to an image with Python 3.11 and pip, or use sandbox=namespace."
        ) from None


def _dockerfile(client: DockerClient) -> str:
    names = ["Dockerfile", "podman.Dockerfile"] if is_podman(client.version()) else ["Dockerfile"]
    return "".join((SOURCE / name).read_text() for name in names)


def _build(client: DockerClient, dockerfile: str, base_image: str, pins: Path, tag: str, *, offline: bool) -> str:
    """Where a build step has no network, this machine's pip fetches the wheels for it."""
    with tempfile.TemporaryDirectory() as context:
        Path(context, "Dockerfile").write_text(dockerfile)
        (folder := Path(context, "requirements")).mkdir()
        shutil.copy(pins, folder)
        if offline and (complaint := pip("download", pins, "--python-version=3.11", "--dest", str(folder))):
            raise DockerException(complaint)
        image, _ = client.images.build(
            path=context,
            tag=tag,
            buildargs={"BASE": base_image, "ENVIRONMENT": pins.stem, "PIP_NO_INDEX": str(int(offline))},
            network_mode="none" if offline else "default",
            forcerm=True,
            timeout=3600,
        )
    with suppress(APIError):  # Podman refuses if one is in use
        client.images.prune(filters={"dangling": True, "label": f"harness.sandbox.installing={pins.stem}"})
    return str(image.id)


def _cause(error: Exception) -> str:
    log = "".join(entry.get("stream", "") for entry in error.build_log) if isinstance(error, BuildError) else ""
    return str((re.findall(r"ERROR: [^\n\x1b]+", log) or [error])[-1]).strip()[:300]
