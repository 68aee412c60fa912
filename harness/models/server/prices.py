"""What a server's answers cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .wire import Answer

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Prices:
    """Per million tokens. Without them, the cost is what the server says it charged."""

    prompt: float | None
    cached: float | None
    generated: float | None

    def of(self, answers: Sequence[Answer]) -> float | None:
        if self.prompt is None or self.generated is None:
            return total(answer.counts.cost for answer in answers)
        prompt = total(answer.counts.prompt_tokens for answer in answers)
        generated = total(answer.counts.generated for answer in answers)
        if prompt is None or generated is None:
            return None
        cached = sum(answer.counts.cached_tokens or 0 for answer in answers)
        cached_price = self.prompt if self.cached is None else self.cached
        return ((prompt - cached) * self.prompt + cached * cached_price + generated * self.generated) / 1e6


def total(counts: Iterable[Number | None]) -> Number | None:
    listed = list(counts)
    return None if None in listed else sum(count for count in listed if count is not None)
