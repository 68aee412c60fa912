"""`python -m worker.namespaces PLAN COMMAND...` runs a command in new namespaces, on a root built from the plan.

The plan is JSON: `root`, an empty folder; `show`, pairs of a host path and where it appears; `hide`, folders within;
`variables`, the command's whole environment.
"""

import json
import os
import signal
import socket
import sys
from pathlib import Path

from . import linux
from .jails import NOBODY, SCRATCH_OPTIONS

DEVICES = ("null", "zero", "full", "random", "urandom")
LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "shm": "/tmp",
}


def enter_namespaces() -> None:
    """Only a process that stays outside may map more than one user, so a child does that."""
    user, group, entering = os.geteuid(), os.getegid(), Path(f"/proc/{os.getpid()}")
    wait, go = os.pipe()
    if (mapper := os.fork()) == 0:
        os.close(go)
        if os.read(wait, 1):
            second = f"{NOBODY} {NOBODY} 1" if user == 0 else ""
            if user != 0:
                (entering / "setgroups").write_text("deny")
            (entering / "uid_map").write_text(f"0 {user} 1\n{second}")
            (entering / "gid_map").write_text(f"0 {group} 1\n{second}")
        os._exit(0)
    others = linux.NEWNS | linux.NEWPID | linux.NEWNET | linux.NEWIPC | linux.NEWUTS | linux.NEWCGROUP
    linux.call("unshare", linux.NEWUSER | others)
    os.write(go, b".")
    if os.waitpid(mapper, 0)[1]:
        sys.exit(1)


def build_root(root: str, show: list[tuple[str, str]], hide: list[str]) -> None:
    linux.mount("", "/", flags=linux.REC | linux.PRIVATE)
    linux.mount("tmpfs", root, "tmpfs", options="mode=755")
    for source, target in [*show, *((f"/dev/{name}",) * 2 for name in DEVICES)]:
        place = Path(root + target)
        place.parent.mkdir(parents=True, exist_ok=True)
        if not place.exists():
            place.mkdir() if Path(source).is_dir() else place.touch()
        linux.mount(source, str(place), flags=linux.BIND | linux.REC)
    for folder in hide:
        linux.mount("tmpfs", root + folder, "tmpfs", options="mode=755")
    for name, target in LINKS.items():
        Path(root, "dev", name).symlink_to(target)
    for name in ("proc", "tmp"):
        Path(root, name).mkdir(exist_ok=True)
    linux.mount("proc", f"{root}/proc", "proc", linux.NOSUID | linux.NODEV | linux.NOEXEC)
    linux.make_root(root)
    for point in linux.mounts():
        if point != "/proc":
            kept = os.statvfs(point).f_flag & (linux.NODEV | linux.NOEXEC)  # the kernel refuses to clear these
            linux.mount("", point, flags=linux.REMOUNT | linux.BIND | linux.RDONLY | linux.NOSUID | kept)
    linux.mount("tmpfs", "/tmp", "tmpfs", linux.NOSUID | linux.NODEV, SCRATCH_OPTIONS)


def main(plan: str, *command: str) -> None:
    os.umask(0o022)
    enter_namespaces()
    if first := os.fork():
        os.closerange(0, 2)
        os._exit(os.waitpid(first, 0)[1] != 0)
    linux.prctl(linux.SET_PDEATHSIG, signal.SIGKILL)
    socket.sethostname("sandbox")
    given = json.loads(plan)
    build_root(given["root"], given["show"], given["hide"])
    os.chdir("/sandbox")
    os.execve(command[0], command, given["variables"])


if __name__ == "__main__":
    main(*sys.argv[1:])
