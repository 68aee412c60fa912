"""The program's process. It learns the arguments of each call, and nothing else of the tests."""

import io
import sys
import types
from typing import Any

from .batches import describe
from .link import OPERATIONS, Link

MAX_PRINTED_BYTES = 64 * 1024


class _Printed(io.RawIOBase):
    """Keeps the start of what is printed, so that printing without end is only a timeout."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_PRINTED_BYTES - len(self.kept)]
        return len(data)


class _SolutionLink(Link):
    def __init__(self, incoming: int, outgoing: int, namespace: dict[str, Any]) -> None:
        super().__init__(incoming, outgoing, {**OPERATIONS, "lookup": namespace.__getitem__})
        self.printed = _Printed()
        sys.stdout = io.TextIOWrapper(self.printed, "utf-8", "backslashreplace", write_through=True)

    def send(self, message: Any) -> None:
        super().send([message, self.printed.kept.decode(errors="replace")])
        self.printed.kept.clear()


def serve(program: str, incoming: int, outgoing: int) -> None:
    # Not __main__, so that a demonstration at the end of the program stays out of the way.
    module = sys.modules["solution"] = types.ModuleType("solution")
    link = _SolutionLink(incoming, outgoing, vars(module))
    try:
        exec(compile(program, "solution.py", "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        link.send(describe(error))
        return
    link.printed.kept.clear()
    link.send(None)
    while True:
        link.serve(link.receive())
