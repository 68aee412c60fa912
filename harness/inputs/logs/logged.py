"""A reply as another tool has logged it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..outputs import TheirVerdict
from ..rows import Row

_VERDICTS = dict.fromkeys(("c", "correct", "true", "1", "1.0"), True)
_VERDICTS |= dict.fromkeys(("i", "n", "incorrect", "false", "0", "0.0"), False)


@dataclass(frozen=True)
class Logged:
    place: Row
    item: str  # the tool's name for the problem, which its repeats share
    texts: Sequence[str]  # that may hold the question, the likeliest first
    reply: str | None  # None if the request failed
    truncated: bool = False
    verdicts: Mapping[str, TheirVerdict] = field(default_factory=dict)  # by the name of the tool's rule


def text_in(content: Any) -> str:
    """Of a message, whose content is a text or a list of parts. A thought is left out."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type", "text").endswith("text"))
    return str(content or "")


def asked_in(prompt: Any) -> list[str]:
    """Of a text or a conversation. Earlier turns hold examples, so the user's last comes first."""
    if isinstance(prompt, str):
        return [prompt]
    return [text_in(message.get("content")) for message in reversed(prompt) if message.get("role") == "user"][:1]


def verdict_in(score: Any) -> bool | None:
    """None for a partial score, or one that is no verdict."""
    if isinstance(score, str):
        return _VERDICTS.get(score.lower())
    return bool(score) if isinstance(score, int | float) and score in (0, 1) else None
