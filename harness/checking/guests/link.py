"""The line between the tests' process and the program's.

Plain data is copied. Any other object stays where it is, and the far side gets a `Remote` for it.
"""

import json
import operator
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from .values import decode, encode

MAX_MESSAGE_BYTES = 32 << 20

OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "call": operator.call,
    "state": lambda value: (type(value).__name__, getattr(value, "__dict__", None) or id(value)),
    **{function.__name__: function for function in (getattr, setattr, iter, next, len, bool, str, isinstance)},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem", "contains")},
}


class BrokenLinkError(BaseException):
    """The far side has gone, or sent nonsense. A test's `except Exception` does not hide it."""


class Link:
    def __init__(self, incoming: int, outgoing: int, operations: Mapping[str, Callable[..., Any]]) -> None:
        self.incoming = os.fdopen(incoming, "rb")
        self.outgoing = os.fdopen(outgoing, "wb")
        self.operations = operations
        self.broken = False
        self._lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._borrowed: dict[int, Remote] = {}

    def request(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Have the far side do something, serving its requests meanwhile."""
        self.send(["request", operation, self._encode(arguments), self._encode(keywords) if keywords else None])
        while True:
            message = self.receive()
            try:
                match message:
                    case ["request", *_]:
                        self.serve(message)
                        continue
                    case ["returned", value, changed]:
                        for position, content in changed:
                            _refill(arguments[position], self._decode(content))
                        return self._decode(value)
                    case ["raised", kind, str(text)] if issubclass(kind := self._decode(kind), Exception):
                        error = _rebuild(kind, text, operation)
                    case _:
                        raise ValueError("unknown message")
            except Exception as cause:
                self.broken = True
                raise BrokenLinkError from cause
            raise error

    def serve(self, message: Any) -> None:
        _, operation, sent, keywords = message
        try:
            arguments = self._decode(sent)
            value = self.operations[operation](*arguments, **self._decode(keywords) or {})
            reply = ["returned", self._encode(value), self._changes(arguments, sent[1])]
        except Exception as error:
            reply = ["raised", encode(type(error), lambda _: ["exception", "Exception", "Exception"]), str(error)]
        except SystemExit as error:
            reply = ["raised", ["exception", "SystemExit", "Exception"], str(error)]
        self.send(reply)

    def send(self, message: Any) -> None:
        try:
            self.outgoing.write(json.dumps(message).encode() + b"\n")
            self.outgoing.flush()
        except OSError as error:
            self.broken = True
            raise BrokenLinkError from error

    def receive(self) -> Any:
        try:
            return json.loads(self.incoming.readline(MAX_MESSAGE_BYTES))
        except (ValueError, RecursionError) as error:
            self.broken = True
            raise BrokenLinkError from error

    def _changes(self, arguments: tuple[Any, ...], sent: list[Any]) -> list[tuple[int, Any]]:
        """The arguments that were changed in place."""
        changes = []
        for position, argument in enumerate(arguments):
            if isinstance(argument, list | dict | set):
                with suppress(RecursionError):
                    if (content := self._encode(argument)) != sent[position]:
                        changes.append((position, content))
        return changes

    def _encode(self, value: Any) -> Any:
        return encode(value, self._lend)

    def _decode(self, data: Any) -> Any:
        return decode(data, self._borrow)

    def _lend(self, value: Any) -> Any:
        if type(value) is Remote:
            return ["yours", value._number]
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self._lent[number] = value
        return ["mine", number, type(value).__name__]

    def _borrow(self, data: Any) -> Any:
        match data:
            case ["yours", int(number)]:
                return self._lent[number]
            case ["mine", int(number), str(class_name)]:
                return self._borrowed.setdefault(number, Remote(self, number, class_name))
        raise ValueError("unknown value")


def _refill(container: Any, content: Any) -> None:
    if isinstance(container, list):
        container[:] = content
    elif isinstance(container, dict | set):
        container.clear()
        container.update(content)


def _rebuild(kind: type[Exception], text: str, operation: str) -> Exception:
    if issubclass(kind, StopIteration) and operation != "next":  # it would quietly end a test's `map`
        return RuntimeError("StopIteration")
    # Some built-in exceptions want particular arguments, and KeyError would quote the text again.
    members = {"__init__": lambda self: None, "__str__": lambda self: text}
    error: Exception = type(kind.__name__, (kind,), members)()
    error.args = (text,)
    return error


def _forward(operation: str) -> Callable[..., Any]:
    def forwarded(self: "Remote", /, *arguments: Any, **keywords: Any) -> Any:
        return self._link.request(operation, self, *arguments, **keywords)

    return forwarded


class Remote:
    """An object of the far side. It can be used, but has no say in comparisons."""

    _link: Link
    _number: int
    _class_name: str

    def __init__(self, link: Link, number: int, class_name: str) -> None:
        vars(self).update(_link=link, _number=number, _class_name=class_name)

    __call__ = _forward("call")
    __setattr__ = _forward("setattr")
    __iter__ = _forward("iter")
    __next__ = _forward("next")
    __len__ = _forward("len")
    __bool__ = _forward("bool")
    __str__ = _forward("str")
    __getitem__ = _forward("getitem")
    __setitem__ = _forward("setitem")
    __delitem__ = _forward("delitem")
    __contains__ = _forward("contains")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # protocols such as __array__ and __deepcopy__
            raise AttributeError(name)
        return self._link.request("getattr", self, name)

    def __instancecheck__(self, instance: Any) -> bool:
        return type(instance) is Remote and bool(self._link.request("isinstance", instance, self))

    def __eq__(self, other: object) -> bool:
        if type(other) is not Remote:
            return False
        return self is other or bool(self._link.request("state", self) == self._link.request("state", other))

    def __hash__(self) -> int:
        return hash(self._class_name)

    def __repr__(self) -> str:
        return f"<{self._class_name} object>"
