"""The warm parent: imports libraries once, then forks, kills and reaps sessions at the supervisor's word."""

import gc
import importlib
import os
import resource
import select
import signal
import site
import socket
import struct
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from . import seeds
from .frames import HEADER, Kind, decode
from .guests import CompiledGuest
from .interpreter import Interpreter
from .jails import Jail
from .usage import data_bytes

REPORT = struct.Struct("!BIi")  # an event, a session number, and its process id or exit code
WARM, FORKED, EXITED = range(3)

MAX_FILE_BYTES = 128 << 20
MAX_OPEN_FILES = 256
# What generated programs import most. Each addition makes every fork a little slower.
COMMON_MODULES = (
    *("array", "bisect", "cmath", "collections", "copy", "datetime", "decimal", "fractions", "functools", "heapq"),
    *("itertools", "math", "operator", "random", "re", "statistics", "string", "typing"),
)


class WarmParent:
    def __init__(self, jail: Jail, requests: socket.socket, reports: int) -> None:
        self._jail = jail
        self._requests = requests
        self._reports = reports
        self._guests: dict[int, CompiledGuest] = {}
        self._processes: dict[int, int] = {}  # by session number, until killed
        self._numbers: dict[int, int] = {}  # by process id, until reaped
        self._unreleased: list[int] = []
        self._woken, self._wake = os.pipe()

    def run(self, preload: tuple[str, ...]) -> None:
        site.setquit()
        seeds.install()
        for name in (*COMMON_MODULES, *preload):
            importlib.import_module(name)
        gc.collect()
        gc.freeze()  # or a collection in a session would copy every page
        os.set_blocking(self._wake, False)
        signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # from here on the end of the requests stops us
        self._report(WARM, 0, os.getpid())
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    self._step()
        finally:
            for number in list(self._processes):
                self._kill(number)

    def _step(self) -> None:
        watched = [self._woken, self._requests.fileno()] if self._jail.has_room() else [self._woken]
        ready = select.select(watched, [], [])[0]
        if self._woken in ready:
            os.read(self._woken, 4096)
            self._reap()
        if self._requests.fileno() in ready:
            self._obey()

    def _obey(self) -> None:
        header, descriptors, _, _ = socket.recv_fds(self._requests, HEADER.size, 3)
        if not header:
            raise EOFError
        kind, number, length = HEADER.unpack(header)
        if kind == Kind.CLOSE:
            self._kill(number)
            return
        payload = b""
        while len(payload) < length:
            if not (more := self._requests.recv(length - len(payload))):
                raise EOFError
            payload += more
        guest, modules, memory_mb = decode(payload)
        if modules is not None:
            self._guests[guest] = CompiledGuest(modules)
            gc.freeze()
        memory_bytes = data_bytes() + (memory_mb << 20)
        if (process := self._jail.fork()) == 0:
            self._become_session(self._guests[guest], memory_bytes, *descriptors)
        with suppress(OSError):
            os.setpgid(process, process)  # as does the child, since either may run first
        for descriptor in descriptors:
            os.close(descriptor)
        self._processes[number], self._numbers[process] = process, number
        self._report(FORKED, number, process)

    def _become_session(self, guest: CompiledGuest, memory_bytes: int, channel: int, out: int, err: int) -> NoReturn:
        try:
            os.dup2(out, 1)
            os.dup2(err, 2)
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for descriptor in (self._requests.detach(), self._reports, self._woken, self._wake):
                os.close(descriptor)
            folder = self._jail.enter()
            resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))
            resource.setrlimit(resource.RLIMIT_NOFILE, (MAX_OPEN_FILES, MAX_OPEN_FILES))
            if sys.platform == "linux":
                resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
            Interpreter(guest, folder, channel, out, err).serve()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _kill(self, number: int) -> None:
        if process := self._processes.pop(number, None):
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses to signal a group of zombies
                os.killpg(process, signal.SIGKILL)
            self._jail.kill(process)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if (number := self._numbers.pop(ended[0], None)) is not None:
                    self._kill(number)
                    self._unreleased.append(ended[0])
                    self._report(EXITED, number, os.waitstatus_to_exitcode(ended[1]))
        self._unreleased = [process for process in self._unreleased if not self._jail.release(process)]

    def _report(self, event: int, number: int, value: int) -> None:
        os.write(self._reports, REPORT.pack(event, number, value))
