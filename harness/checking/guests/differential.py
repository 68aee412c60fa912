"""Runs a function on many inputs. The program's session only ever holds the inputs; others hold the reference."""

import base64
import hashlib
import io
import marshal
import math
import reprlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .batches import Host, describe, printable
from .values import decode, encode

_PLAIN = 2  # the last version of marshal that writes equal values alike, whichever objects they share
_USUAL_TOLERANCE = 1e-6
_SHOWN = reprlib.Repr()
_SHOWN.maxlist = _SHOWN.maxtuple = _SHOWN.maxset = _SHOWN.maxdict = 20
_SHOWN.maxstring = _SHOWN.maxother = 200


class _Discarded(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _Calls:
    def __init__(self, source: str, entry_point: str, inputs: str, form: str) -> None:
        sys.stdout = sys.stderr = _Discarded()
        self.inputs: list[Any] = marshal.loads(base64.b64decode(inputs))
        self.form, self.done = form, 0
        self.latest: dict[int, Any] = {}
        namespace: dict[str, Any] = {"__name__": "solution"}
        exec(compile(source, "solution.py", "exec", dont_inherit=True), namespace)
        if entry_point not in namespace:
            raise NameError(f"name {entry_point!r} is not defined")
        self.function: Callable[..., Any] = namespace[entry_point]

    def value(self, index: int, *, is_reference: bool) -> Any:
        value = self.function(*self.inputs[index])
        if self.form == "found" and (is_reference or not isinstance(value, bool)):
            return value is not None
        return set(value) if self.form == "set" else value


_calls: _Calls


def expect(host: Host, reference: str, entry_point: str, listed: str, form: str) -> dict[str, Any]:
    """What the reference gives. `listed` is the data's own Python text for the inputs."""
    names = {"inf": math.inf, "nan": math.nan}
    inputs = base64.b64encode(marshal.dumps(eval(listed, names), _PLAIN)).decode()
    calls = _Calls(reference, entry_point, inputs, form)
    prints, slowest, first_float = [], 0.0, len(calls.inputs)
    for index in range(len(calls.inputs)):
        began = time.process_time()
        value = calls.value(index, is_reference=True)
        prints.append(_fingerprint(value))
        first_float = min(first_float, index) if _is_floats(value) else first_float
        del value  # a program is timed with the hashing and freeing too, which for gigabytes outlast the call
        slowest = max(slowest, time.process_time() - began)
    return {"inputs": inputs, "prints": prints, "slowest": slowest, "first_float": first_float}


def begin(host: Host, program: str, entry_point: str, inputs: str, form: str, *slice_limits: Any) -> list[Any]:
    global _calls
    try:
        _calls = _Calls(program, entry_point, inputs, form)
    except BaseException as error:
        return [[], printable(describe(error))]
    return proceed(host, *slice_limits)


def proceed(host: Host, most: int, seconds: float) -> list[Any]:
    """The fingerprints of one slice of the inputs, and the error that ended it, if any."""
    calls, deadline = _calls, time.monotonic() + seconds
    prints: list[str] = []
    calls.latest = {}
    for index in range(calls.done, min(calls.done + most, len(calls.inputs))):
        try:
            calls.latest[index] = value = calls.value(index, is_reference=False)
        except BaseException as error:
            return [prints, printable(describe(error))]
        prints.append(_fingerprint(value))
        calls.done += 1
        if time.monotonic() > deadline:
            break
    return [prints, None]


def values(host: Host, indices: list[int]) -> list[Any]:
    """Of the latest slice, each with its type's name, as NumPy's values arrive as plain ones."""
    latest = [_calls.latest[index] for index in indices]
    return [[type(value).__name__, encode(value, lambda other: ["other"])] for value in latest]


def judge(host: Host, reference: list[str], rule: list[Any], given: list[list[Any]]) -> list[Any] | None:
    """The first of the given values that is wrong: its index, and a description."""
    calls, (tolerance, first_float, oracle) = _Calls(*reference), rule
    accepts = eval(oracle or "lambda *_: None", {"math": math})
    for index, (kind, data) in given:
        arguments = marshal.loads(marshal.dumps(calls.inputs[index], _PLAIN))  # the reference may change them
        expected, value = calls.value(index, is_reference=True), None
        try:
            value = decode(data, partial(_Other, kind))
            if (is_right := accepts(value, *arguments)) is None:
                is_right = _agree(kind, value, expected, tolerance or _USUAL_TOLERANCE * (index >= first_float))
        except Exception:
            is_right = False
        if not is_right:
            shown = f"({', '.join(map(_show, arguments))})\nexpected: {_show(expected)}\ngot: {_show(value)}"
            return [index, printable(shown)]
    return None


class _Other:
    """A value that is not plain data, and so equals nothing."""

    def __init__(self, kind: str, _: object) -> None:
        self._kind = kind

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


def _agree(kind: str, value: Any, expected: Any, tolerance: float) -> bool:
    if kind != "ndarray" and value == expected:
        return True
    is_list = isinstance(expected, list | tuple)
    if not tolerance or kind != type(expected).__name__ or (is_list and len(value) != len(expected)):
        return False
    if type(expected) is float:  # spares importing NumPy
        return bool(abs(value - expected) <= tolerance + 1e-7 * abs(expected) < math.inf)
    import numpy as np

    return bool(np.allclose(value, expected, rtol=1e-7, atol=tolerance))


def _is_floats(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, float) for item in items)


def _fingerprint(value: Any) -> str:
    """Equal ones prove equal values. Empty for a value that is not made of the built-in types alone."""
    try:
        parts = sorted(marshal.dumps(item, _PLAIN) for item in value) if type(value) is set else None
        return hashlib.sha1(marshal.dumps(value, _PLAIN) if parts is None else b"set" + b"".join(parts)).hexdigest()[
            :16
        ]
    except ValueError:
        return ""


def _show(value: Any) -> str:
    try:
        return _SHOWN.repr(value)
    except ValueError:
        return "<a number too long to show>"
