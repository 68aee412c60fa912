"""The system calls that Python 3.11 does not wrap."""

import ctypes
import errno
import os
import signal
import struct

NEWNS, NEWCGROUP, NEWUTS, NEWIPC = 0x20000, 0x2000000, 0x4000000, 0x8000000
NEWUSER, NEWPID, NEWNET = 0x10000000, 0x20000000, 0x40000000
RDONLY, NOSUID, NODEV, NOEXEC, REMOUNT, BIND, REC, PRIVATE = 1, 2, 4, 8, 32, 0x1000, 0x4000, 0x40000
SET_PDEATHSIG, SET_DUMPABLE, SET_SECCOMP, SET_NO_NEW_PRIVS = 1, 4, 22, 38
_CLONE_VM, _DETACH = 0x100, 2

# Tables of system call numbers have a column for each of these.
MACHINES = ("x86_64", "aarch64")
_AUDIT_ARCHITECTURES = (0xC000003E, 0xC00000B7)
_PIVOT_ROOT = (155, 41)
_REFUSED = {
    # Names and memory that would be shared between sessions, or outlive one.
    "bind": (49, 200),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    # Large parts of the kernel that no benchmark needs.
    "socket": (41, 198),
    "ptrace": (101, 117),
    "unshare": (272, 97),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
# These succeed and do nothing, so a session stays one process group, to be measured and killed as a whole.
_IGNORED = {"setsid": (112, 157), "setpgid": (109, 154)}

_libc = ctypes.CDLL(None, use_errno=True)
_idle_stack = ctypes.create_string_buffer(1 << 16)


def call(name: str, *arguments: object) -> int:
    result: int = getattr(_libc, name)(*arguments)
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}{arguments}: {os.strerror(number)}")
    return result


def look_up(*names: str) -> None:
    """ctypes remembers each function, so forks need not find it again."""
    for name in names:
        getattr(_libc, name)


def prctl(option: int, value: int, pointer: object = None) -> None:
    call("prctl", option, ctypes.c_ulong(value), pointer, None, None)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options.encode())


def make_root(folder: str) -> None:
    os.chdir(folder)
    call("syscall", _PIVOT_ROOT[MACHINES.index(os.uname().machine)], b".", b".")
    call("umount2", b".", _DETACH)
    os.chdir("/")


def drop_capabilities() -> None:
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def start_idle_process() -> int:
    """A child that sleeps until killed. It shares our memory, so it costs far less than a fork."""
    mask = ctypes.create_string_buffer(128)
    call("sigprocmask", signal.SIG_SETMASK, b"\xff" * 128, mask)  # or a session could run our handlers in it
    try:
        return call("clone", _libc.pause, ctypes.byref(_idle_stack, 1 << 15), _CLONE_VM | signal.SIGCHLD, None)
    finally:
        call("sigprocmask", signal.SIG_SETMASK, mask, None)


class SystemCallFilter:
    """A seccomp program, built once and installed in each session."""

    def __init__(self) -> None:
        column = MACHINES.index(os.uname().machine)
        load, if_equal, if_at_least, finish = 0x20, 0x15, 0x35, 0x06
        allow, fail_with = 0x7FFF0000, 0x50000
        refuse = (finish, 0, 0, fail_with | errno.EPERM)
        steps = [(load, 0, 0, 4), (if_equal, 1, 0, _AUDIT_ARCHITECTURES[column]), refuse]
        steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), refuse]  # the x32 numbering
        for numbers in _REFUSED.values():
            steps += [(if_equal, 0, 1, numbers[column]), refuse]
        for numbers in _IGNORED.values():
            steps += [(if_equal, 0, 1, numbers[column]), (finish, 0, 0, fail_with)]
        steps.append((finish, 0, 0, allow))
        self._code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        self._program = struct.pack("HP", len(steps), ctypes.addressof(self._code))

    def install(self) -> None:
        prctl(SET_SECCOMP, 2, self._program)
