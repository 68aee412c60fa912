"""The libraries of an environment, for the sandboxes that use this machine's Python."""

import importlib.metadata
import platform
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ..contracts.sandbox import Environment
from ..digests import digest
from ..errors import UsageError
from ..paths import cache_dir
from .inside import requirements


@dataclass(frozen=True)
class Packages:
    paths: dict[str, Path]  # by their place in a site-packages folder; "" is the whole of it
    versions: tuple[str, ...]  # of Python and of each library


def find_packages(environment: Environment) -> Packages:
    """`base` borrows the harness's own copies, so it needs no download. Others are installed once."""
    pins = requirements(environment)
    if environment.name == "base":
        found = [importlib.metadata.distribution(name) for name in _names(pins)]
        folders = (Path(str(each.locate_file(each.name + suffix))) for each in found for suffix in ("", ".libs"))
        paths = {folder.name: folder for folder in folders if folder.exists()}
    else:
        folder = _install(pins)
        found = list(importlib.metadata.distributions(path=[str(folder)]))
        paths = {"": folder}
    versions = sorted(f"{each.name}=={each.version}" for each in found)
    return Packages(paths, (f"python=={platform.python_version()}", *versions))


def pip(command: str, pins: Path, *options: str) -> str | None:
    """Returns pip's complaint if it fails. Only wheels are taken, so no package's code runs on the host."""
    arguments = [sys.executable, "-m", "pip", command, "--quiet", "--only-binary=:all:", "-r", str(pins), *options]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False, umask=0o022)
    complaints = [line for line in done.stderr.splitlines() if line.startswith("ERROR")]
    return (complaints or [done.stderr.strip()])[-1][:300] if done.returncode else None


def _names(pins: Path) -> list[str]:
    return [line.partition("==")[0] for line in pins.read_text().splitlines() if "==" in line and line[0] != "#"]


def _install(pins: Path) -> Path:
    key = digest([pins.read_text(), sys.implementation.cache_tag, sysconfig.get_platform()])
    folder = cache_dir() / "environments" / f"{pins.stem}-{key[:12]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            print(f"Installing the {pins.stem} libraries into {folder}; this happens once.", file=sys.stderr)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            if complaint := pip("install", pins, "--target", str(partial)):
                raise UsageError(
                    f"The {pins.stem} libraries, which are pinned for Python 3.11 on x86-64 Linux, would not install "
                    f"for Python {platform.python_version()} on {sysconfig.get_platform()} ({complaint}); "
                    "check the network and disk, run the harness under Python 3.11, or use sandbox=docker."
                )
            partial.rename(folder)
    return folder
