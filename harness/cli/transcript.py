"""Requests and replies as plain text, for `preview` and `show`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..escape import terminal


def write(text: str = "") -> None:
    print(terminal(text))


def heading(title: str, rule: str = "-") -> str:
    return f"\n{rule * 3} {title} ".ljust(80, rule)


def block(label: str, value: Any) -> Iterator[str]:
    """Nothing for an empty value."""
    if value not in (None, "", [], (), {}):
        yield f"[{label}]\n{value if isinstance(value, str) else as_json(value)}"


def turns(messages: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for message in messages:
        yield f"[{message['role']}]\n{message['content'] or ''}"
        yield from block("its tool calls", message.get("tool_calls"))


def settings(values: Mapping[str, Any]) -> str:
    return "Settings: " + ", ".join(f"{name}={as_json(value)}" for name, value in values.items())


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=vars)
