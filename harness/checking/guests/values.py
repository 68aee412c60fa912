"""Python values as JSON. Decoding builds only standard types, whatever the sender wrote."""

import builtins
import collections
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

# The nearest standard class decides, so a subclass arrives without its own `__eq__`.
_COLLECTIONS: dict[str, Any] = {
    kind.__name__: kind for kind in (tuple, list, set, frozenset, collections.deque, bytes, bytearray)
}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (collections.Counter, collections.OrderedDict, dict)}
_CLASSES: dict[str, Any] = {
    **_COLLECTIONS,
    **_MAPPINGS,
    **{kind.__name__: kind for kind in (bool, int, float, complex, str, type(None))},
}
# Classes whose `__reduce__` gives plain arguments. Their modules are slow to import, so they go by name.
_REDUCIBLE = frozenset(
    {
        ("builtins", "range"),
        ("builtins", "slice"),
        ("decimal", "Decimal"),
        ("fractions", "Fraction"),
        *(("datetime", name) for name in ("date", "time", "datetime", "timedelta", "timezone")),
    }
)


def encode(value: Any, other: Callable[[Any], Any]) -> Any:
    """`other` encodes what is not plain data."""
    kind = type(value)
    if value is None or kind is bool or kind is str or kind is float:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else ["int", hex(value)]  # decimal conversion is limited
    if kind is list or kind is tuple:
        return [kind.__name__, [encode(item, other) for item in value]]
    if "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].generic | sys.modules["numpy"].ndarray):
        plain = value.tolist()
        return encode(float(plain) if type(plain) is kind else plain, other)
    if issubclass(kind, int):
        return encode(int.__int__(value), other)
    if issubclass(kind, float | str):
        return value
    if issubclass(kind, complex):
        return ["complex", value.real, value.imag]
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return ["namedtuple", kind.__name__, list(kind._fields), [encode(item, other) for item in value]]
    for name, base in _COLLECTIONS.items():
        if issubclass(kind, base):
            return [name, [encode(item, other) for item in value]]
    for name, base in _MAPPINGS.items():
        if issubclass(kind, base):
            return [name, [[encode(key, other), encode(item, other)] for key, item in value.items()]]
    if (kind.__module__, kind.__name__) in _REDUCIBLE:
        return ["reduced", kind.__module__, kind.__name__, encode(value.__reduce__()[1], other)]
    if kind is type and value in _CLASSES.values():
        return ["class", value.__name__]
    if kind is type and issubclass(value, Exception):
        base = next(base for base in value.__mro__ if base.__module__ == "builtins")
        return ["exception", value.__name__, base.__name__]
    return other(value)


def decode(data: Any, other: Callable[[Any], Any]) -> Any:
    match data:
        case None | bool() | int() | float() | str():
            return data
        case [str(name), list(items)] if name in _COLLECTIONS:
            return _COLLECTIONS[name]([decode(item, other) for item in items])
        case [str(name), list(pairs)] if name in _MAPPINGS:
            return _MAPPINGS[name]({decode(key, other): decode(item, other) for key, item in pairs})
        case ["int", digits]:
            return int(digits, 16)
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["namedtuple", name, fields, items]:
            return _named_tuple(name, tuple(fields))(*(decode(item, other) for item in items))
        case ["reduced", module, name, arguments] if (module, name) in _REDUCIBLE:
            return getattr(import_module(module), name)(*decode(arguments, other))
        case ["class", name]:
            return _CLASSES[name]
        case ["exception", name, base]:
            return _exception_class(name, base)
    return other(data)


@cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name, fields, rename=True)


@cache
def _exception_class(name: str, base_name: str) -> type[Exception]:
    base: type[Exception] = getattr(builtins, base_name)
    if not issubclass(base, Exception):
        raise TypeError(f"{base_name} is not an exception")
    return base if name == base_name else type(name, (base,), {})
