"""The protocol: a kind, a session number and a length, then that many bytes, mostly of JSON."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from json import JSONDecoder, JSONEncoder
from typing import Any

HEADER = struct.Struct("!BII")
MAX_TO_GUEST = 64 << 20
MAX_FROM_GUEST = 16 << 20
MAX_SESSIONS = 96  # of one worker; the host starts another for more

# Bound here, so that a program that replaces `json.dumps` does not break its own session.
_encode = JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_decode = JSONDecoder().decode


class Kind(IntEnum):
    # From the host.
    OPEN = 1  # guest number, its modules if new, and the limits
    CALL = 2  # function, arguments and standard input
    ANSWER = 3  # a callback's result
    CLOSE = 4
    # From a session, by way of the supervisor. No UTF-8 text holds these bytes, so stray writes are noticed.
    STARTED = 0xF5
    CALLBACK = 0xF6  # name and arguments
    RETURNED = 0xF7
    RAISED = 0xF8
    # From the supervisor.
    READY = 5
    HEARTBEAT = 6
    OUTPUT = 7  # what the call printed and how long it ran; precedes the frame that ends it
    TIMEOUT = 8
    DIED = 9
    FAULT = 10  # the sandbox failed, not the program


def encode(value: Any) -> bytes:
    return _encode(value).encode("utf-8", "surrogatepass")


def decode(payload: bytes) -> Any:
    return _decode(payload.decode("utf-8", "surrogatepass"))


def frame(kind: int, session: int = 0, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, session, len(payload)) + payload


def take_frames(buffer: bytearray) -> Iterator[tuple[int, int, bytes]]:
    """Removes each whole frame from the front of the buffer."""
    while len(buffer) >= HEADER.size:
        kind, session, length = HEADER.unpack_from(buffer)
        end = HEADER.size + length
        if len(buffer) < end:
            return
        payload = bytes(memoryview(buffer)[HEADER.size : end])
        del buffer[:end]
        yield kind, session, payload
