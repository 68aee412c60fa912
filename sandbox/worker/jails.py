"""How the sessions of one worker are kept from it and from each other."""

import json
import os
import random
import resource
import signal
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Protocol

from . import container, linux

MAX_PROCESSES = 64  # threads included
MAX_SAMPLED_PROCESSES = 2 * MAX_PROCESSES  # where the kernel cannot count those of one session
SCRATCH_BYTES, SCRATCH_FILES = 256 << 20, 16384
SCRATCH_OPTIONS = f"size={SCRATCH_BYTES},nr_inodes={SCRATCH_FILES}"
NOBODY = 65534


class Jail(Protocol):
    def has_room(self) -> bool: ...

    def fork(self) -> int:
        """Like `os.fork`."""

    def enter(self) -> str:
        """In the child: confine it, and return its own writable folder."""

    def kill(self, session: int) -> None:
        """End whatever the jail keeps beside the session's process group."""

    def release(self, session: int) -> bool:
        """Remove the killed session's files, or return False if it is too early."""

    def metered_folder(self, session: int) -> str | None:
        """For the supervisor: the session's file system, if the kernel may not hold it to the limits."""
        return None

    def resume(self, session: int) -> None:
        """For the supervisor: the session is about to run again."""
        return


class NamespaceJail(Jail):
    """Each session has process, mount and user namespaces of its own. For use inside `worker.namespaces`."""

    def __init__(self) -> None:
        self._filter = _prepare_filter()
        self._own_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)
        self._first_processes: dict[int, int] = {}
        # The process limit does not bind the machine's root, who is therefore given a second user to become.
        self._become_nobody = str(NOBODY) in Path("/proc/self/uid_map").read_text().split()[::3]

    def has_room(self) -> bool:
        return True

    def fork(self) -> int:
        linux.call("unshare", linux.NEWPID)
        first = linux.start_idle_process()  # process 1 ignores signals, so the program must not be it
        if session := os.fork():
            linux.call("setns", self._own_namespace, linux.NEWPID)
            self._first_processes[session] = first
        return session

    def enter(self) -> str:
        os.close(self._own_namespace)
        linux.call("unshare", linux.NEWNS)
        linux.mount("tmpfs", "/tmp", "tmpfs", linux.NOSUID | linux.NODEV, SCRATCH_OPTIONS)
        linux.mount("proc", "/proc", "proc", linux.RDONLY | linux.NOSUID | linux.NODEV | linux.NOEXEC, "hidepid=2")
        if self._become_nobody:
            _become(NOBODY)
        # Processes are counted by user namespace. This one maps no user, so it can hold no further namespace.
        linux.call("unshare", linux.NEWUSER)
        _confine(self._filter)
        return "/tmp"

    def kill(self, session: int) -> None:
        os.kill(self._first_processes.pop(session), signal.SIGKILL)

    def release(self, session: int) -> bool:
        return True  # the kernel frees its file system with its last process


class UserJail(Jail):
    """Each session has a user and one of the file systems under /sessions to itself. For use in a container."""

    def __init__(self) -> None:
        self._filter = _prepare_filter()
        self._free = sorted(Path("/sessions").iterdir())
        self._taken: dict[int, tuple[Path, int]] = {}
        self._random = random.SystemRandom()
        Path("/dev/shm").symlink_to("/tmp")
        if not (target := Path("/tmp").readlink()).exists():  # see podman.Dockerfile
            target.symlink_to("/proc/self/cwd")

    def has_room(self) -> bool:
        return bool(self._free)

    def fork(self) -> int:
        # Drawn at random, since the kernel counts a user's processes across all containers.
        in_use = {user for _, user in self._taken.values()}
        while (user := self._random.randrange(20_000, 60_000)) in in_use:
            pass
        self._folder, self._user = self._free.pop() / "work", user
        self._folder.mkdir(0o700)
        os.chown(self._folder, user, user)
        if session := os.fork():
            self._taken[session] = self._folder, user
            Path(self.metered_folder(session)).symlink_to(self._folder)
        return session

    def enter(self) -> str:
        _become(self._user)
        _confine(self._filter)
        return str(self._folder)

    def kill(self, session: int) -> None:
        pass

    def release(self, session: int) -> bool:
        if _is_alive(session):
            return False
        folder, _ = self._taken.pop(session)
        _remove(folder)
        Path(self.metered_folder(session)).unlink()
        self._free.append(folder.parent)
        return True

    def metered_folder(self, session: int) -> str:
        return f"/parent/session-{session}"  # Podman cannot limit the number of files


class ContainerJail(Jail):
    """One session at a time has the whole container, as the worker's own user. Needs no privilege at all."""

    def __init__(self) -> None:
        plan = json.loads(os.environ.pop("SANDBOX_PLAN"))
        container.seal(plan["places"], plan["image"])
        linux.prctl(linux.SET_DUMPABLE, 0)  # closes the worker's memory and descriptors to its own user
        self._own_user: bool = plan["own_user"]
        self._peers: list[int] = []
        self._session: int | None = None
        self._dying = False

    def has_room(self) -> bool:
        return not self._dying

    def fork(self) -> int:
        if self._session:
            raise RuntimeError("the container holds a session already")
        if not self._peers:  # only now has the preload made its threads and files
            self._peers = [int(thread.name) for thread in Path("/proc").glob("[0-9]*/task/*")]
            self._filter = _prepare_filter(self._peers)
            _empty(container.SCRATCH)
        self._session = os.fork()
        return self._session

    def enter(self) -> str:
        linux.prctl(linux.SET_DUMPABLE, 1)
        if self._own_user:
            _confine(self._filter, MAX_PROCESSES + len(self._peers))
        else:
            _confine(self._filter, _shared_process_limit() + 16 * MAX_PROCESSES)
            self.resume(os.getpid())
        return container.SCRATCH

    def kill(self, session: int) -> None:
        self._dying = True

    def release(self, session: int) -> bool:
        if _is_alive(session):
            return False
        _empty(container.SCRATCH)
        self._session, self._dying = None, False
        return True

    def metered_folder(self, session: int) -> str:
        return container.SCRATCH

    def resume(self, session: int) -> None:
        if not self._own_user:  # whose other threads come and go
            with suppress(OSError):
                most = resource.prlimit(session, resource.RLIMIT_NPROC)[1]
                resource.prlimit(session, resource.RLIMIT_NPROC, (min(_shared_process_limit(), most), most))


class NoJail(Jail):
    """Each session has a folder of its own, and can reach all that its user can."""

    def __init__(self) -> None:
        self._folders: dict[int, Path] = {}

    def has_room(self) -> bool:
        return True

    def fork(self) -> int:
        self._folder = Path(tempfile.mkdtemp())
        if session := os.fork():
            self._folders[session] = self._folder
        return session

    def enter(self) -> str:
        if program := os.fork():
            _stand_in_as_parent(program)
        return str(self._folder)

    def kill(self, session: int) -> None:
        pass

    def release(self, session: int) -> bool:
        _remove(self._folders.pop(session))
        return True


JAILS: dict[str, type[Jail]] = {
    "namespaces": NamespaceJail,
    "users": UserJail,
    "container": ContainerJail,
    "none": NoJail,
}


def _prepare_filter(peers: Collection[int] = ()) -> linux.SystemCallFilter:
    linux.look_up("mount", "capset")
    linux.prctl(linux.SET_NO_NEW_PRIVS, 1)
    return linux.SystemCallFilter(peers)


def _become(user: int) -> None:
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    linux.prctl(linux.SET_DUMPABLE, 1)  # gives the process back its own files in /proc


def _confine(system_calls: linux.SystemCallFilter, processes: int = MAX_PROCESSES) -> None:
    if (allowed := resource.getrlimit(resource.RLIMIT_NPROC)[1]) != resource.RLIM_INFINITY:
        processes = min(processes, allowed)
    resource.setrlimit(resource.RLIMIT_NPROC, (processes, processes))
    linux.drop_capabilities()
    system_calls.install()


def _shared_process_limit() -> int:
    """The kernel counts all of the user's threads, so this only holds a flood back until the meter ends it.

    The count cannot be read from inside, but it is the lowest limit under which a process starts.
    """
    before = resource.getrlimit(resource.RLIMIT_NPROC)
    try:
        for count in range(32, 1 << 22 if before[1] == resource.RLIM_INFINITY else before[1], 32):
            resource.setrlimit(resource.RLIMIT_NPROC, (count, before[1]))
            with suppress(BlockingIOError):
                os.kill(probe := linux.start_idle_process(), signal.SIGKILL)
                os.waitpid(probe, 0)
                # Each core may be starting another container.
                return count + MAX_SAMPLED_PROCESSES + 24 * len(os.sched_getaffinity(0))
    finally:
        resource.setrlimit(resource.RLIMIT_NPROC, before)
    return before[1]


def _stand_in_as_parent(program: int) -> NoReturn:
    """Ends as the program does, so that one which kills or stops its parent misses the warm one."""
    code = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


def _is_alive(group: int) -> bool:
    with suppress(ProcessLookupError):
        os.killpg(group, 0)
        return True
    return False


def _empty(mount_point: str) -> None:
    if any(Path(mount_point).iterdir()):
        script = 'exec 2>/dev/null; chmod -R u+rwX "$0"; rm -rf "$0"'
        os.waitpid(os.posix_spawnp("sh", ["sh", "-c", script, mount_point], os.environ), 0)
        if any(Path(mount_point).iterdir()):
            raise OSError(f"{mount_point} would not empty")


def _remove(folder: Path) -> None:
    try:
        folder.rmdir()
    except OSError:
        # Unlike rmtree, this works at any depth of nesting.
        os.waitpid(os.posix_spawnp("rm", ["rm", "-rf", str(folder)], os.environ), 0)
