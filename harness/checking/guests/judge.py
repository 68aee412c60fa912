"""Runs the tests of a function, whose program lives in a child process that never holds them."""

import builtins
import collections
import ctypes
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from . import solution
from .batches import (
    Batches,
    Host,
    Row,
    allow_long_numbers,
    close_descriptors_except,
    describe,
    describe_exit,
    is_ready_soon,
    printable,
)
from .link import OPERATIONS, BrokenLinkError, Link

PR_SET_DUMPABLE = 4
SHOWN_CHARACTERS = 1000
TESTS_MODULE = "tests"
_LIBC = ctypes.CDLL(None)


def _open_attribute(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The program may use public members of the tests' own classes. Others would lead to the tests' frames."""

    def checked(owner: Any, name: str, *value: Any) -> Any:
        if type(owner).__module__ != TESTS_MODULE or name.startswith("_"):
            raise AttributeError(f"{type(owner).__name__!r} object has no attribute {name!r}")
        return operation(owner, name, *value)

    return checked


_GRANTED = {
    **{name: OPERATIONS[name] for name in ("call", "iter", "next", "len", "bool", "getitem", "contains")},
    "getattr": _open_attribute(getattr),
    "setattr": _open_attribute(setattr),
    "state": id,
}


class _Program(Link):
    """The tests' end of the link, which notes what the program printed and returned."""

    def __init__(self, source: str) -> None:
        their_incoming, outgoing = os.pipe()
        incoming, their_outgoing = os.pipe()
        random_state = random.getstate()  # forking would seed it afresh
        self.pid = os.fork()
        if self.pid == 0:
            try:
                close_descriptors_except(their_incoming, their_outgoing)
                random.setstate(random_state)
                solution.serve(source, their_incoming, their_outgoing)
            finally:
                os._exit(0)
        os.close(their_incoming)
        os.close(their_outgoing)
        super().__init__(incoming, outgoing, _GRANTED)
        self.batches: Batches | None = None
        self.printed = ""
        self.returned = ""

    def request(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        if operation != "call":
            return super().request(operation, *arguments, **keywords)
        self.returned = ""
        value = super().request(operation, *arguments, **keywords)
        self.returned = _show(value)
        return value

    def receive(self) -> Any:
        if self.batches and not is_ready_soon(self.incoming.fileno()):
            self.batches.report()
        match super().receive():
            case [message, str(printed)]:
                self.printed += printed[: solution.MAX_PRINTED_BYTES - len(self.printed)]
                return message
        self.broken = True
        raise BrokenLinkError

    def end(self) -> str:
        """Say how a program that broke the link ended."""
        os.kill(self.pid, signal.SIGKILL)
        wait_status = os.waitpid(self.pid, 0)[1]
        if os.waitstatus_to_exitcode(wait_status) == -signal.SIGKILL:
            return "The program gave no readable result."
        return describe_exit(wait_status)


class _Names(dict[str, Any]):
    """The tests' builtins. Only a name that they lack is sought in the program."""

    source = ""

    def __missing__(self, name: str) -> Any:
        value = _lookup(name)
        # Some tests count on the program's imports. They get the real thing, whatever the program bound.
        if name in sys.stdlib_module_names and f"{name}." in self.source:
            return import_module(name)
        if name in collections.__all__:
            return getattr(collections, name)
        return value


_program: _Program


def load(host: Host, program: str) -> str | None:
    """Start the program. Returns the error if it cannot start."""
    global _program
    # Closes this process's memory and descriptors to the child, which has the same user.
    if sys.platform == "linux":
        _LIBC.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that the program cannot make this call raise
    warnings.simplefilter("ignore")
    allow_long_numbers()
    _program = _Program(program)
    # The program can write here, and must not supply a module that a test imports.
    sys.path[:] = [entry for entry in sys.path if entry not in ("", ".", os.getcwd())]  # noqa: PTH109
    try:
        error = _program.receive()
    except BrokenLinkError:
        return _program.end()
    return None if error is None else printable(str(error))


def begin(host: Host, tests: dict[str, Any], slice_seconds: float) -> tuple[list[Row], bool]:
    _program.batches = Batches(_run_all(**tests), slice_seconds)
    return proceed(host)


def proceed(host: Host) -> tuple[list[Row], bool]:
    assert _program.batches
    return _program.batches.next(host)


def _run_all(sources: list[str], entry_point: str, starter: str, setup: str, stop_at_failure: bool) -> Iterator[Row]:
    names = _Names(vars(builtins))
    given = {"__builtins__": names, "__name__": TESTS_MODULE}
    with suppress(SyntaxError):  # a starter may end in an open signature, or be no code at all
        names.update(_helpers(starter, given))
    for source in sources:
        _program.printed = _program.returned = ""
        names.source = setup + source
        status, error = _run(source, setup, entry_point, dict(given))
        if _program.broken:
            yield "crashed", "", _program.end(), printable(_program.printed)
            return
        yield status, printable(_program.returned), printable(error), printable(_program.printed)
        if stop_at_failure and status != "passed":
            return


def _helpers(starter: str, given: dict[str, Any]) -> dict[str, Any]:
    """The starter's imports and finished functions, safe from being redefined by the program."""
    namespace = dict(given)
    try:
        code = compile(starter, "starter.py", "exec")
    except IndentationError:
        code = compile(starter.rstrip() + "\n    pass", "starter.py", "exec")
    with suppress(Exception):
        exec(code, namespace)
    for name, value in list(namespace.items()):
        is_own_class = isinstance(value, type) and value.__module__ == TESTS_MODULE
        if is_own_class or _is_stub(value):
            del namespace[name]
    return {name: value for name, value in namespace.items() if not name.startswith("__")}


def _is_stub(value: Any) -> bool:
    """A function that the program is left to write."""
    code = getattr(value, "__code__", None)
    return code is not None and (code.co_code in _EMPTY_BODIES or code.co_names == ("NotImplementedError",))


def _empty() -> None:
    pass


def _documented() -> None:
    """A docstring shifts the constants."""


def _documented_pass() -> None:
    """And a `pass` after it may leave an instruction."""
    pass


_EMPTY_BODIES = {function.__code__.co_code for function in (_empty, _documented, _documented_pass)}


def _run(source: str, setup: str, entry_point: str, namespace: dict[str, Any]) -> tuple[str, str]:
    try:
        if entry_point:
            with suppress(NameError):  # tests may go by another name; a builtin of this name must not answer
                namespace["__builtins__"].pop(entry_point, None)
                namespace[entry_point] = namespace["__builtins__"]["candidate"] = _entry(entry_point)
        if setup:
            exec(setup, namespace)
        exec(compile(source, "test.py", "exec", dont_inherit=True, optimize=0), namespace)
    except AssertionError as error:
        raised_by_test = type(error) is AssertionError
        return "failed" if raised_by_test else "crashed", describe(error) if error.args else ""
    except BaseException as error:
        return "crashed", describe(error)
    return "passed", ""


def _lookup(name: str) -> Any:
    try:
        return _program.request("lookup", name)
    except KeyError:
        raise NameError(f"name {name!r} is not defined") from None


_entry = cache(_lookup)


def _show(value: Any) -> str:
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)  # or showing one could use up the test's time
    try:
        text = repr(value)
    except ValueError:
        return "<a number too long to show>"
    finally:
        allow_long_numbers()
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
