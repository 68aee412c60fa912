"""Show values as literals, in bounded space and time, without running any of the program's code."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

VALUE_CHARACTERS = 500
_DEPTH = 16


class _NotPlainError(Exception):
    pass


def render(value: object) -> str | None:
    """None for anything but bool, int, float, str, None, and tuples, lists, sets and dicts of those."""
    text = ""
    try:
        for piece in _pieces(value, _DEPTH):
            text += piece
            if len(text) > VALUE_CHARACTERS:
                return _elided(text, value)
    except _NotPlainError:
        return None
    return text


def render_all(variables: Mapping[str, object]) -> dict[str, str]:
    named = ((name, value) for name, value in variables.items() if isinstance(name, str))
    rendered = ((name, render(value)) for name, value in named if not name.startswith("__"))
    return {name: text for name, text in rendered if text is not None}


def clip(text: str, limit: int = VALUE_CHARACTERS) -> str:
    """Bounded, and free of the lone surrogates that no file can hold."""
    return (text if len(text) <= limit else text[: limit - 3] + "...").encode(errors="replace").decode()


def _elided(text: str, value: Any) -> str:
    # The length also reveals that a long container has grown.
    base = next(base for base in (str, tuple, list, set, dict) if isinstance(value, base))
    mark = f"... (length {base.__len__(value)})"
    return text[: VALUE_CHARACTERS - len(mark)] + mark


def _pieces(value: object, depth: int) -> Iterator[str]:
    # Methods come from the base types, so a Counter shows as a dict and no override runs.
    if value is None or isinstance(value, bool):
        yield repr(value)
    elif isinstance(value, int):
        yield int.__repr__(value) if value.bit_length() <= 3 * VALUE_CHARACTERS else f"... ({value.bit_length()} bits)"
    elif isinstance(value, float):
        yield float.__repr__(value)
    elif isinstance(value, str):
        yield repr(str.__getitem__(value, slice(VALUE_CHARACTERS)))
    elif not depth:
        yield "..."
    elif isinstance(value, list):
        yield from _joined("[", list.__iter__(value), "]", depth)
    elif isinstance(value, tuple):
        yield from _joined("(", tuple.__iter__(value), ",)" if tuple.__len__(value) == 1 else ")", depth)
    elif isinstance(value, set):
        members = sorted(islice(set.__iter__(value), VALUE_CHARACTERS // 2), key=_order)
        yield from _joined("{", members, "}", depth) if members else ["set()"]
    elif isinstance(value, dict):
        yield "{"
        for position, (key, member) in enumerate(dict.items(value)):
            yield ", " if position else ""
            yield from _pieces(key, depth - 1)
            yield ": "
            yield from _pieces(member, depth - 1)
        yield "}"
    else:
        raise _NotPlainError


def _joined(opening: str, members: Iterable[object], closing: str, depth: int) -> Iterator[str]:
    yield opening
    for position, member in enumerate(members):
        yield ", " if position else ""
        yield from _pieces(member, depth - 1)
    yield closing


def _order(member: Any) -> tuple[int, Any]:
    return (0, member) if type(member) in (bool, int, float) else (1, render(member) or "")
