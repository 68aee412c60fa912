"""The system calls that Python 3.11 does not wrap."""

import ctypes
import errno
import os
import re
import signal
import struct
from collections.abc import Collection
from pathlib import Path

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
_CLONE, _CLONE3 = (56, 220), (435, 435)

# The rest is for a session that runs as the worker's own user. These name a process by their first argument.
_AIMED = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
    "sched_setaffinity": (203, 122),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
}
# With these as their second argument, they have a file send signals: F_SETOWN(_EX), FIOSETOWN and SIOCSPGRP.
_SIGNALLING = {(72, 25): (8, 15), (16, 29): (0x8901, 0x8902)}
_REFUSED_TO_PEER = {
    "pidfd_send_signal": (424, 424),
    "setpriority": (141, 140),
    "ioprio_set": (251, 30),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
}
# It owns folders that it must not write to. ARM64 has no plain chmod.
_IGNORED_FOR_PEER = {"chmod": (90, 53), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452)}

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


def mounts() -> dict[str, str]:
    """The kind of file system at each mount point."""
    rows = (line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines())
    return {
        os.fsdecode(re.sub(rb"\\(\d{3})", lambda octal: bytes([int(octal[1], 8)]), point)): kind.decode()
        for _, point, kind, *_ in rows
    }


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

    def __init__(self, peers: Collection[int] = ()) -> None:
        """`peers` are the worker's threads, if the session will share their user."""
        column = MACHINES.index(os.uname().machine)
        load, if_equal, if_at_least, if_any_bit, finish = 0x20, 0x15, 0x35, 0x45, 0x06
        fail_with = 0x50000
        allow, refuse = (finish, 0, 0, 0x7FFF0000), (finish, 0, 0, fail_with | errno.EPERM)
        steps = [(load, 0, 0, 4), (if_equal, 1, 0, _AUDIT_ARCHITECTURES[column]), refuse]
        steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), refuse]  # the x32 numbering

        def on_call(numbers: tuple[int, int], *then: tuple[int, int, int, int]) -> None:
            steps.extend([(if_equal, 0, len(then), numbers[column]), *then])

        def refuse_argument(
            numbers: tuple[int, int], place: int, values: Collection[int], test: int = if_equal
        ) -> None:
            tests = (step for value in values for step in ((test, 0, 1, value & 0xFFFFFFFF), refuse))
            on_call(numbers, (load, 0, 0, 16 + 8 * place), *tests, allow)

        for numbers in (_REFUSED | (_REFUSED_TO_PEER if peers else {})).values():
            on_call(numbers, refuse)
        for numbers in (_IGNORED | (_IGNORED_FOR_PEER if peers else {})).values():
            on_call(numbers, (finish, 0, 0, fail_with))
        refuse_argument(_CLONE, 0, [NEWUSER], if_any_bit)
        on_call(_CLONE3, (finish, 0, 0, fail_with | errno.ENOSYS))  # its flags are out of sight; libc then uses clone
        if peers:
            for numbers in _AIMED.values():
                refuse_argument(numbers, 0, [*peers, -1])  # -1 is every process
            for numbers, commands in _SIGNALLING.items():
                refuse_argument(numbers, 1, commands)
        steps.append(allow)
        self._code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        self._program = struct.pack("HP", len(steps), ctypes.addressof(self._code))

    def install(self) -> None:
        prctl(SET_SECCOMP, 2, self._program)
