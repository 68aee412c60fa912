"""Values as short, repeatable text. A huge value costs no more than a small one, and stays unchanged."""

import array
import collections
import os
import re
import types
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

MAX_VARIABLES = 30
HEAD_ROWS = 3
HEAD_COLUMNS = 6
_DEPTH = 6
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_NOT_DATA = (types.FunctionType, types.BuiltinFunctionType, types.MethodType, types.ModuleType, type)
_PROGRAM_MODULES = ("solution", "__main__", "builtins")  # a snippet's classes get the last
_HEAP_TYPE = 1 << 9
_SEQUENCES: tuple[Any, ...] = (
    collections.deque,
    array.array,
    type({}.keys()),
    type({}.values()),
    type({}.items()),
)


def variables(scope: Mapping[str, Any], names: frozenset[str] | None, width: int) -> list[tuple[str, str, str]]:
    """Name, type and value of each."""
    data = (
        (name, value)
        for name, value in scope.items()
        if isinstance(name, str) and name.isidentifier() and not name.startswith("__")
        if (names is None or name in names) and not _is_definition(value)
    )
    return [
        (clip(name, width), clip(type(value).__name__, width), show(value, width))
        for name, value in list(islice(data, MAX_VARIABLES))
    ]


def show(value: object, width: int) -> str:
    text = ""
    try:
        for piece in _pieces(value, _DEPTH, width):
            text += piece
            if len(text) > width:
                break
    except Exception:
        return clip(f"<{type(value).__name__}>", width)
    return clip(text, width)


def describe(error: BaseException, width: int) -> str:
    try:
        message = _repeatable(str(error)[: 4 * width])
    except Exception:
        message = ""
    return clip(f"{type(error).__name__}: {message}".removesuffix(": "), width)


def clip(text: str, width: int) -> str:
    """Bounded, and free of the lone surrogates that no record can hold."""
    return (
        (text if len(text) <= width else (text[: max(0, width - 3)] + "...")[:width]).encode(errors="replace").decode()
    )


def _is_definition(value: object) -> bool:
    kind = type(value)
    return issubclass(kind, _NOT_DATA) or kind.__module__ in ("typing", "functools", "__future__")


def _repeatable(text: str) -> str:
    return " ".join(_ADDRESS.sub("", text).replace(os.environ["HOME"], ".").split())


def _pieces(value: Any, depth: int, width: int) -> Iterator[str]:
    # Methods come from the base types, so none that the program wrote is run.
    kind = type(value)
    if value is None or kind is bool:
        yield repr(value)
    elif issubclass(kind, int):
        bits = int.bit_length(value)
        yield int.__repr__(value) if bits <= 10_000 else f"<int of {bits} bits>"
    elif issubclass(kind, float):
        yield float.__repr__(value)
    elif base := next((base for base in (str, bytes, bytearray) if issubclass(kind, base)), None):
        yield repr(base.__getitem__(value, slice(width)))
    elif not depth:
        yield "..."
    elif issubclass(kind, list):
        yield from _joined("[", list.__iter__(value), "]", depth, width)
    elif issubclass(kind, tuple):
        yield from _joined("(", tuple.__iter__(value), ",)" if tuple.__len__(value) == 1 else ")", depth, width)
    elif issubclass(kind, set | frozenset):
        found = islice(set.__iter__(value) if issubclass(kind, set) else frozenset.__iter__(value), width)
        members = sorted(found, key=lambda member: _order(member, depth, width))
        yield from _joined("{", members, "}", depth, width) if members else ["set()"]
    elif issubclass(kind, dict):
        ordered = issubclass(kind, collections.OrderedDict)
        pairs = collections.OrderedDict.items(value) if ordered else dict.items(value)
        yield "{"
        for position, (key, member) in enumerate(pairs):
            yield ", " if position else ""
            yield from _pieces(key, depth - 1, width)
            yield ": "
            yield from _pieces(member, depth - 1, width)
        yield "}"
    elif kind in _SEQUENCES:
        yield from _joined(f"{kind.__name__}([", value, "])", depth, width)
    elif kind.__flags__ & _HEAP_TYPE and kind.__module__ in _PROGRAM_MODULES:
        yield from _fields(kind.__name__, _attributes(value), depth, width)
    elif issubclass(kind, _NOT_DATA):
        yield f"<{kind.__name__} {value.__name__}>"
    elif summary := _summary(value):
        yield from _fields(kind.__name__, summary.items(), depth + 1, width)
    elif kind.__module__ == "numpy" and hasattr(value, "item"):
        yield str(value)
    else:
        yield _repeatable(repr(value)[: 4 * width])


def _joined(opening: str, members: Iterable[object], closing: str, depth: int, width: int) -> Iterator[str]:
    yield opening
    for position, member in enumerate(members):
        yield ", " if position else ""
        yield from _pieces(member, depth - 1, width)
    yield closing


def _fields(name: str, fields: Iterable[tuple[str, object]], depth: int, width: int) -> Iterator[str]:
    yield f"{name}("
    for position, (field, member) in enumerate(fields):
        yield f", {field}=" if position else f"{field}="
        yield from _pieces(member, depth - 1, width)
    yield ")"


def _attributes(value: object) -> Iterable[tuple[str, object]]:
    state: Any = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)  # the instance's dictionary, and its slots
    return (pair for part in parts for pair in (part or {}).items())


def _order(member: Any, depth: int, width: int) -> tuple[int, Any]:
    if type(member) in (bool, int, float):
        return 0, member
    return 1, "".join(islice(_pieces(member, min(depth - 1, 2), width), width))


def _summary(value: Any) -> dict[str, object]:
    """Shape, dtype and head of an array, tensor, sparse matrix, series or frame. Empty for anything else."""
    library = type(value).__module__.partition(".")[0]
    shape = getattr(value, "shape", None) if library in ("numpy", "pandas", "scipy", "torch", "tensorflow") else None
    if shape is None or not len(shape):
        return {}
    shape = tuple(map(int, shape))
    if hasattr(value, "columns"):
        corner = value.iloc[:HEAD_ROWS, :HEAD_COLUMNS]
        dtypes = dict(zip(corner.columns, map(str, corner.dtypes), strict=True))
        return {"shape": shape, "dtypes": dtypes, "head": _rounded(corner.astype(object).to_numpy().tolist())}
    cut = (*[slice(HEAD_ROWS)] * (len(shape) - 1), slice(HEAD_COLUMNS))
    if library == "pandas":
        head = value.iloc[cut[0]].to_dict() if hasattr(value, "iloc") else list(value[cut[0]])
    elif library == "scipy":
        head = value.tocsr()[cut].toarray().tolist()
    else:
        head = (value[cut].numpy() if library == "tensorflow" else value[cut]).tolist()
    return {"shape": shape, "dtype": str(getattr(value.dtype, "name", value.dtype)), "head": _rounded(head)}


def _rounded(head: object) -> object:
    """Four digits, or a row of floats would fill the whole width."""
    if isinstance(head, list):
        return [_rounded(member) for member in head]
    if isinstance(head, dict):
        return {key: _rounded(member) for key, member in head.items()}
    return float(f"{head:.4g}" if abs(head) < 1000 else f"{head:.1f}") if isinstance(head, float) else head
