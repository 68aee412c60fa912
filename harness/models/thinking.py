"""The options of thinking, which every back end shares."""

from dataclasses import dataclass, fields
from typing import Any

from pydantic import PositiveInt

from ..contracts.model import Reply

TEMPERATURE, TOP_P = 0.6, 0.95
"""For the thoughts of a greedy request, which would otherwise loop. Qwen3's and SmolLM3's cards ask for these."""


@dataclass(eq=False, kw_only=True)
class ThinkingOptions:
    thinking: bool = True
    thinking_tokens: PositiveInt = 16384
    effort: str | None = None

    @property
    def thinking_identity(self) -> dict[str, Any]:
        """For a back end's `identity`. A default is left out, so that it names a run as no option would."""
        options = {field.name: (getattr(self, field.name), field.default) for field in fields(ThinkingOptions)}
        return {name: value for name, (value, default) in options.items() if value != default or name == "thinking"}


def lacked_allowance(reply: Reply) -> bool:
    """Whether a stored reply was cut off by thinking within the method's own limit. Asked again, it would not be."""
    hidden = not reply.text.strip() or (reply.usage.generated or 0) > len(reply.text.encode(errors="replace")) + 1
    is_counted = reply.usage.reasoning is not None or reply.thought_ran_out
    return reply.truncated and not is_counted and (bool(reply.reasoning) or hidden)
