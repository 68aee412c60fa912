"""What runs in a session's own process. A program can tamper with all of it, so nothing here enforces a limit."""

import io
import os
import random
import sys
import tempfile
from _thread import allocate_lock  # importing `threading` would add a millisecond to every fork
from contextlib import suppress
from os import _exit, dup2, getpid, read, write  # bound now, in case a program replaces them
from typing import Any, NoReturn

from .frames import HEADER, MAX_FROM_GUEST, Kind, decode, encode, frame
from .guests import CompiledGuest
from .seeds import SEED

MAX_ERROR_CHARACTERS = 4000


class Interpreter:
    def __init__(self, guest: CompiledGuest, folder: str, channel: int, out: int, err: int) -> None:
        self._guest = guest
        self._channel, self._out, self._err = channel, out, err
        self._process = getpid()
        self._turn = allocate_lock()  # free only while a call runs, so a stray thread cannot speak between calls
        self._turn.acquire()
        os.chdir(folder)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = folder
        random.seed(SEED)

    def serve(self) -> NoReturn:
        self._send(Kind.STARTED, b"")
        while True:
            kind, payload = self._call(*self._receive())
            for stream in (sys.stdout, sys.stderr, *self._streams):
                with suppress(Exception):
                    stream.flush()
            if getpid() != self._process:  # the program forked, and this is the copy
                _exit(0)
            self._turn.acquire()
            self._send(kind, payload)

    def _call(self, function: str, arguments: list[Any], stdin: str) -> tuple[Kind, bytes]:
        self._open_streams(stdin)
        self._turn.release()
        try:
            try:
                value = getattr(self._guest.load(), function)(self._host, *arguments)
            finally:
                _join_threads()
            return Kind.RETURNED, _encode_bounded(value)
        except BaseException as error:
            return Kind.RAISED, encode(_describe(error))

    def _host(self, name: str, *arguments: Any) -> Any:
        payload = _encode_bounded([name, arguments])
        with self._turn:
            self._send(Kind.CALLBACK, payload)
            return self._receive()

    def _open_streams(self, stdin: str) -> None:
        """Afresh for each call, since the last one may have closed or replaced them."""
        sys.stdin = sys.stdout = sys.stderr = None  # dropping a program's `open(1)` closes the descriptor
        dup2(self._out, 1)
        dup2(self._err, 2)
        dup2(self._out, 0)  # or the next file opened could become descriptor 0, and be closed below
        with tempfile.TemporaryFile() if stdin else io.FileIO(os.devnull) as source:
            if stdin:
                source.write(stdin.encode("utf-8", "replace"))
                source.seek(0)
            dup2(source.fileno(), 0)
        self._streams = _text_stream(1, "w"), _text_stream(2, "w")
        sys.stdin = sys.__stdin__ = _text_stream(0, "r")  # type: ignore[misc]
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = self._streams  # type: ignore[misc]

    def _send(self, kind: Kind, payload: bytes) -> None:
        rest = memoryview(frame(kind, 0, payload))
        while rest:
            rest = rest[write(self._channel, rest) :]

    def _receive(self) -> Any:
        return decode(self._read(HEADER.unpack(self._read(HEADER.size))[2]))

    def _read(self, count: int) -> bytes:
        pieces = []
        while count:
            if not (piece := read(self._channel, min(count, 1 << 18))):
                _exit(0)
            pieces.append(piece)
            count -= len(piece)
        return b"".join(pieces)


def _text_stream(descriptor: int, mode: str) -> io.TextIOWrapper:
    raw = io.FileIO(descriptor, mode, closefd=False)
    if mode == "r":
        return io.TextIOWrapper(io.BufferedReader(raw), "utf-8")
    # By line, so that what was printed before a timeout or a crash is kept.
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", line_buffering=True)


def _join_threads() -> None:
    """As Python does at exit. The idle threads of an executor would never end, and are left."""
    while (threading := sys.modules.get("threading")) and threading.active_count() > 1:
        pooled = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", ())
        others = set(threading.enumerate()) - {threading.current_thread(), *pooled}
        if not (awaited := [thread for thread in others if thread.is_alive() and not thread.daemon]):
            return
        for thread in awaited:
            thread.join()


def _encode_bounded(value: Any) -> bytes:
    payload = encode(value)
    if len(payload) > MAX_FROM_GUEST:
        raise ValueError(f"a message from the sandbox may hold {MAX_FROM_GUEST >> 20} MiB at most")
    return payload


def _describe(error: BaseException) -> str:
    message = ""
    with suppress(BaseException):
        message = str(error)[:MAX_ERROR_CHARACTERS]
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
