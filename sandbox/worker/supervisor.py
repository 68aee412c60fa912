"""Carries frames between the host and the sessions, without parsing what sessions send, and enforces the limits."""

import os
import selectors
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from .frames import HEADER, MAX_FROM_GUEST, Kind, decode, encode, frame, take_frames
from .jails import MAX_SAMPLED_PROCESSES, Jail
from .meter import TICK_SECONDS, Meter
from .parent import FORKED, REPORT, WARM
from .usage import measure, measure_groups
from .watched import Capture, Watched

HEARTBEAT_SECONDS = 1.0
IDLE_TICK_SECONDS = 0.25
DOUBT_SECONDS = 0.25
CHUNK_BYTES = 1 << 18
JUNK = "the program wrote junk to the sandbox's pipe"


class Supervisor:
    def __init__(self, requests: socket.socket, reports: int, jail: Jail) -> None:
        self._jail = jail
        self._requests = requests
        self._reports = reports
        self._sessions: dict[int, Watched] = {}
        self._from_host, self._to_host = bytearray(), bytearray()
        self._parent = os.getppid()
        self._selector = selectors.DefaultSelector()
        self._selector.register(0, selectors.EVENT_READ, self._read_host)
        self._selector.register(reports, selectors.EVENT_READ, self._read_reports)

    def run(self) -> None:
        """Until the host or the warm parent has gone."""
        sampled = beaten = time.monotonic()
        with suppress(EOFError, ConnectionError):
            while True:
                running = any(session.meter.running for session in self._sessions.values())
                interval = TICK_SECONDS if running else IDLE_TICK_SECONDS
                for key, _ in self._selector.select(sampled + interval - time.monotonic()):
                    if self._selector.get_map().get(key.fd) is key:  # not closed by an earlier event
                        key.data()
                if (now := time.monotonic()) >= sampled + interval:
                    sampled = now
                    self._enforce_limits()
                if now >= beaten + HEARTBEAT_SECONDS and self._sessions:
                    beaten = now
                    self._to_host += frame(Kind.HEARTBEAT)
                while self._to_host:
                    del self._to_host[: os.write(1, self._to_host)]
        for session in self._sessions.values():  # in case the warm parent cannot
            _kill(session)

    def _read_host(self) -> None:
        self._from_host += _read_or_stop(0, CHUNK_BYTES)
        for kind, number, payload in take_frames(self._from_host):
            if kind == Kind.OPEN:
                self._open(number, payload)
            elif (session := self._sessions.get(number)) is None:
                continue
            elif kind == Kind.CLOSE:
                self._requests.sendall(frame(Kind.CLOSE, number))
                self._forget(session)
            else:
                if session.started and session.process:
                    self._jail.resume(session.process)
                if kind == Kind.CALL:
                    session.meter.start_call(session.process)
                else:
                    session.meter.resume()
                session.unsent += frame(kind, number, payload)
                self._write_session(session)

    def _open(self, number: int, payload: bytes) -> None:
        guest, modules, seconds, memory_mb, output_bytes = decode(payload)
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        session = self._sessions[number] = Watched(number, ours, Meter(seconds, memory_mb), output_bytes)
        request = encode([guest, modules, memory_mb])
        descriptors = [theirs.detach(), *(capture.sink for capture in session.captures)]
        socket.send_fds(self._requests, [HEADER.pack(Kind.OPEN, number, len(request))], descriptors)
        self._requests.sendall(request)
        for descriptor in descriptors:
            os.close(descriptor)
        self._watch(ours.fileno(), partial(self._exchange, session))
        for capture in session.captures:
            self._watch(capture.source, partial(self._read_output, capture))

    def _read_output(self, capture: Capture) -> None:
        if not capture.read():
            self._unwatch(capture.source)

    def _exchange(self, session: Watched) -> None:
        if session.unsent:
            self._write_session(session)
        self._read_session(session)

    def _write_session(self, session: Watched) -> None:
        try:
            del session.unsent[: session.channel.send(session.unsent)]
        except BlockingIOError:
            pass
        except OSError:
            session.unsent.clear()
        if key := self._selector.get_map().get(session.channel.fileno()):
            events = selectors.EVENT_READ | (selectors.EVENT_WRITE if session.unsent else 0)
            self._selector.modify(key.fd, events, key.data)

    def _read_session(self, session: Watched) -> bool:
        """Returns whether there may be more to read at once."""
        try:
            data = session.channel.recv(CHUNK_BYTES)
        except BlockingIOError:
            return False
        except OSError:
            data = b""
        if not data or session.ending:
            self._unwatch(session.channel.fileno())
            return False
        session.received += data
        for kind, _, payload in take_frames(session.received):
            self._pass_on(session, kind, payload)
        if session.received and not Kind.STARTED <= session.received[0] <= Kind.RAISED:
            self._end(session, Kind.DIED, JUNK)
        if len(session.received) >= HEADER.size and HEADER.unpack_from(session.received)[2] > MAX_FROM_GUEST:
            self._end(session, Kind.DIED, JUNK)
        return True

    def _pass_on(self, session: Watched, kind: int, payload: bytes) -> None:
        if not session.started:
            session.started = True
        elif session.meter.running and not session.ending and kind in (Kind.CALLBACK, Kind.RETURNED, Kind.RAISED):
            session.meter.pause()
            if kind != Kind.CALLBACK:
                self._send_output(session)
            self._to_host += frame(kind, session.number, payload)
        else:
            self._end(session, Kind.DIED, JUNK)

    def _send_output(self, session: Watched) -> None:
        (out, out_cut), (err, err_cut) = (capture.take() for capture in session.captures)
        output = [out, err, out_cut or err_cut, session.meter.wall_seconds]
        self._to_host += frame(Kind.OUTPUT, session.number, encode(output))

    def _read_reports(self) -> None:
        for event, number, value in REPORT.iter_unpack(_read_or_stop(self._reports, 512 * REPORT.size)):
            if event == WARM:
                self._to_host += frame(Kind.READY)
            elif (session := self._sessions.get(number)) is None:
                continue
            elif event == FORKED:
                session.process = value
            else:
                while self._read_session(session):
                    pass
                if not session.ending and -value in (signal.SIGKILL, signal.SIGTERM):
                    # Whoever did this may be ending the whole worker, which is no fault of the program.
                    session.report_at = time.monotonic() + DOUBT_SECONDS
                session.ending = session.ending or (Kind.DIED, _describe_exit(value))
                session.meter.pause()
                if session.report_at is None:
                    self._finish(session, *session.ending)

    def _enforce_limits(self) -> None:
        for session in list(self._sessions.values()):
            if session.ending and session.report_at and session.report_at < time.monotonic():
                self._finish(session, *session.ending)
        live = [session for session in self._sessions.values() if not session.ending]
        if not live:
            return
        groups = measure_groups({session.process for session in live if session.process}, MAX_SAMPLED_PROCESSES)
        inherited_bytes = measure(self._parent).resident_bytes
        for session in live:
            if session.started and session.process:
                if session.process not in groups:
                    continue
                folder = self._jail.metered_folder(session.process)
                if breach := session.meter.sample(groups[session.process], inherited_bytes, folder):
                    self._end(session, *breach)
            elif session.meter.is_overdue():
                raise EOFError  # the warm parent is stuck

    def _end(self, session: Watched, kind: Kind, reason: str) -> None:
        """The host is told once the process has gone."""
        if not session.ending:
            session.ending = kind, reason
            _kill(session)  # at once, since a flood of processes would keep the warm parent waiting
            self._requests.sendall(frame(Kind.CLOSE, session.number))

    def _finish(self, session: Watched, kind: Kind, reason: str) -> None:
        self._send_output(session)
        self._to_host += frame(kind if session.started else Kind.FAULT, session.number, encode(reason))
        self._forget(session)

    def _forget(self, session: Watched) -> None:
        del self._sessions[session.number]
        for descriptor in (session.channel.detach(), *(capture.source for capture in session.captures)):
            self._unwatch(descriptor)
            os.close(descriptor)

    def _watch(self, descriptor: int, handler: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, handler)

    def _unwatch(self, descriptor: int) -> None:
        with suppress(KeyError):
            self._selector.unregister(descriptor)


def _kill(session: Watched) -> None:
    if session.process and session.report_at is None:
        with suppress(OSError):
            os.killpg(session.process, signal.SIGKILL)


def _read_or_stop(descriptor: int, count: int) -> bytes:
    if not (data := os.read(descriptor, count)):
        raise EOFError
    return data


def _describe_exit(code: int) -> str:
    if code >= 0:
        return f"the program exited with status {code}"
    return f"the program was killed by signal {-code} ({signal.strsignal(-code)})"
