"""The `sys.settrace` function. It counts every event of the program, and writes out those in one range."""

import os
import sys
from contextlib import suppress
from json import dumps
from opcode import opname
from os import _exit, write
from types import CodeType, FrameType
from typing import Any

from .values import describe, show, variables

FILENAME = "solution.py"
STACK_MARGIN = 100  # frames that showing a value may need, beyond the program's own


class Recorder:
    def __init__(self, first: int, stop: int, steps: int, width: int) -> None:
        self.width = width
        self.lines = range(1, sys.maxsize)  # of the compiled file; the others are set-up
        self.names: frozenset[str] | None = None  # if given, the only variables worth showing
        self.root: CodeType | None = None  # if given, only its calls are traced, with all that they call
        self._shown = range(first, stop)
        self._max_steps = steps
        self._steps = 0
        self._last_lines: list[int | None] = []  # for each open frame; None while it is in the set-up
        self._out = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

    def __enter__(self) -> None:
        sys.setrecursionlimit(sys.getrecursionlimit() + STACK_MARGIN)
        sys.settrace(self._enter_frame)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def end(self, ending: str, result: str) -> None:
        self._write([ending, result, self._steps])

    def _enter_frame(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if not is_traced(code) or (self.root and not self._last_lines and code is not self.root):
            return None
        if len(self._last_lines) + STACK_MARGIN >= sys.getrecursionlimit():
            raise RecursionError("maximum recursion depth exceeded")
        self._last_lines.append(None)
        if code.co_name != "<module>" and frame.f_lineno in self.lines:
            self._record(frame, "call", frame.f_lineno)
        return self._follow

    def _follow(self, frame: FrameType, event: str, argument: Any) -> Any:
        line = frame.f_lineno
        if line is not None and line in self.lines:
            self._last_lines[-1] = line
            if event != "return" or not _is_unwinding(frame):
                self._record(frame, event, line, argument)
        elif line is not None and (last := self._last_lines[-1]) is not None:
            self._last_lines[-1] = None
            self._record(frame, "return", last)  # back in the set-up: this shows what the snippet's last line did
        if event == "return":
            self._last_lines.pop()
        return self._follow

    def _record(self, frame: FrameType, event: str, line: int, argument: Any = None) -> None:
        if self._steps == self._max_steps:
            self.end("timeout", f"no result within {self._max_steps} steps")
            with suppress(Exception):
                sys.stdout.flush()
            _exit(0)  # an exception could be caught
        if self._steps in self._shown:
            function = frame.f_code.co_name
            value = ""
            if event == "exception":
                value = describe(argument[1], self.width)
            elif event == "return" and function != "<module>":
                value = show(argument, self.width)
            state = variables(frame.f_locals, self.names, self.width)
            self._write(
                [self._steps, event, line - self.lines.start + 1, len(self._last_lines), function, state, value]
            )
        self._steps += 1

    def _write(self, row: list[Any]) -> None:
        rest = (dumps(row, ensure_ascii=False) + "\n").encode()
        while rest:
            rest = rest[write(self._out, rest) :]


def is_traced(code: CodeType) -> bool:
    """Comprehensions and lambdas count as part of their line."""
    return code.co_filename == FILENAME and (code.co_name == "<module>" or not code.co_name.startswith("<"))


def _is_unwinding(frame: FrameType) -> bool:
    """Python reports a frame that an exception leaves as returning None."""
    return not opname[frame.f_code.co_code[frame.f_lasti]].startswith(("RETURN", "YIELD", "RESUME"))
