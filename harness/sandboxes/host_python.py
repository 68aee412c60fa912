"""This machine's Python as a sandbox shows it: the interpreter and system libraries, without site-packages."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

from ..contracts.sandbox import Environment
from ..errors import UsageError
from .inside import variables
from .packages import Packages
from .process import PYTHON

SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/bin", "/usr/share/zoneinfo", "/lib", "/lib64", "/bin", "/etc/ld.so.cache")
INNER_PYTHON = "/python/bin/python3"
_LIBRARIES = {f"/python/{name}": Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)}
_LINKED = "/python/linked"


def require_linux(sandbox: str) -> None:
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise UsageError(
            f"The {sandbox} sandbox needs Linux on x86-64 or ARM64; "
            "start Docker (on macOS, Docker Desktop or Colima) and use sandbox=docker."
        )


def shown(staged: Path, packages: Packages) -> dict[str, Path]:
    """Every host path that a program may read, by where it appears."""
    places = {f"/packages/{place}": path for place, path in packages.paths.items()}
    return _folders() | _linked_libraries() | {INNER_PYTHON: Path(PYTHON), "/sandbox": staged} | places


def hidden() -> list[str]:
    """The folders, among those shown, that must look empty."""
    return [
        f"{place}/{packages.relative_to(path)}"
        for place, path in _folders().items()
        for packages in path.glob("python*/*-packages")
        if packages.resolve().is_relative_to(path.resolve())
    ]


def inner_variables(environment: Environment, scratch: str) -> dict[str, str]:
    given = variables(environment, staged="/sandbox", packages="/packages", scratch=scratch)
    return {"LD_LIBRARY_PATH": ":".join([*_LIBRARIES, _LINKED]), **given}


def _folders() -> dict[str, Path]:
    return {path: Path(path) for path in SYSTEM if Path(path).exists()} | _LIBRARIES


@cache
def _linked_libraries() -> dict[str, Path]:
    """A cluster's Python finds libffi, zlib and the like in other modules' folders."""
    extensions = Path(sysconfig.get_path("stdlib"), "lib-dynload")
    # What `ldd` does, in one process for all of the standard library's modules.
    tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": " ".join(map(str, extensions.glob("*.so")))}
    listing = subprocess.run([PYTHON, "-Sc", ""], env=os.environ | tracing, capture_output=True, text=True).stdout
    folders = [folder.resolve() for folder in _folders().values()]
    found = {name: Path(path).resolve() for name, path in re.findall(r"\t([^\s/]+) => (/.+) \(0x", listing)}
    return {f"{_LINKED}/{name}": path for name, path in found.items() if not any(map(path.is_relative_to, folders))}
