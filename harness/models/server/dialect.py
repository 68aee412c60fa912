"""What one server accepts, learnt from its refusals. A proxy can stand before any provider, so no address is read."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .complaints import Complaint
from .wire import LIMIT_FIELDS

Settings = dict[str, list[dict[str, Any]]]
"""The ways to word each setting, best first. Where a complaint names several settings, the earliest gives way."""

_OTHER_NAMES = {
    "stop": r"stop[_ ]?sequences?",
    "presence_penalty": "penalty",
    "frequency_penalty": "penalty",
    "limit": r"max_?(output_?|new_)tokens|request too large",
    "prefill": r"prefill|prefix|final assistant|last (role|message)",
}
_SWITCHES = ("thinking", "reasoning", "reasoning_effort")
_UNKNOWN = re.compile(r"unsupported[ _]param|not supported|unknown|unrecogni[sz]ed|not permitted|instead", re.I)
_SMALLEST_CEILING = 256


class RefusedError(Exception):
    """The server understood the request, and will never accept it as it is. The message is safe to show."""

    def __init__(self, message: str, complaint: Complaint) -> None:
        super().__init__(message)
        self.complaint = complaint


@dataclass(frozen=True)
class Dialect:
    refused: Counter[str] = field(default_factory=Counter)  # how many wordings of each setting
    ceiling: int | None = None  # on the token limit
    is_gemini: bool = False

    def worded(self, settings: Settings) -> Settings:
        """The wordings that are left of each setting that has any."""
        return {name: left for name, ways in settings.items() if (left := ways[self.refused[name] :])}

    def after(self, complaint: Complaint, settings: Settings, sent: Mapping[str, Any]) -> "Dialect | None":
        """The dialect to try next, if the complaint suggests one."""
        left = self.worded(settings)
        for name in _suspects(complaint, {name: ways[0] for name, ways in left.items() if ways[0].keys() & sent}):
            if name == "limit" and not _UNKNOWN.search(f"{complaint.codes} {complaint.message}"):
                if ceiling := _ceiling(complaint.message, sent):
                    return replace(self, ceiling=ceiling)
            elif name != "limit" or len(left[name]) > 1:
                is_gemini = self.is_gemini or "Unknown name" in complaint.message
                return replace(self, refused=self.refused + Counter([name]), is_gemini=is_gemini)
        return None

    def joined(self, other: "Dialect") -> "Dialect":
        ceiling = min(filter(None, (self.ceiling, other.ceiling)), default=None)
        return Dialect(self.refused | other.refused, ceiling, self.is_gemini or other.is_gemini)


def _suspects(complaint: Complaint, wordings: Mapping[str, Mapping[str, Any]]) -> list[str]:
    def is_named(name: str, text: str) -> bool:
        names = [*(wordings[name].keys() - {"messages"}), _OTHER_NAMES.get(name, "(?!)")]
        return re.search(rf"\b({'|'.join(names)})\b", text, re.I) is not None

    named = [name for text in (complaint.param, complaint.message) for name in wordings if is_named(name, text)]
    # "This model only works in thinking mode" does not say which switch it means.
    is_about_thinking = re.search(r"\b(thinking|reasoning)\b", complaint.message, re.I)
    return named + [name for name in _SWITCHES if is_about_thinking and name in wordings]


def _ceiling(message: str, sent: Mapping[str, Any]) -> int | None:
    """The largest smaller number that the message names, or else half."""
    limit = max(sent.get(name) or 0 for name in LIMIT_FIELDS)
    numbers = [int(digits.replace(",", "")) for digits in re.findall(r"\b(?:\d{1,3}(?:,\d{3})+|\d{1,9})\b", message)]
    ceiling: int = max((number for number in numbers if _SMALLEST_CEILING <= number < limit), default=limit // 2)
    return ceiling if ceiling >= _SMALLEST_CEILING else None
