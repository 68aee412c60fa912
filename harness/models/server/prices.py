"""What a server's answers cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...records.usage import add_known
from .wire import Answer


@dataclass(frozen=True)
class Prices:
    """Per million tokens. Without them, the cost is what the server says it charged."""

    prompt: float | None
    cached: float | None
    generated: float | None

    def of(self, answers: Sequence[Answer]) -> float | None:
        if self.prompt is None or self.generated is None:
            return add_known(answer.counts.cost for answer in answers)
        prompt = add_known(answer.counts.prompt_tokens for answer in answers)
        generated = add_known(answer.counts.generated for answer in answers)
        if prompt is None or generated is None:
            return None
        cached = sum(answer.counts.cached_tokens or 0 for answer in answers)
        cached_price = self.prompt if self.cached is None else self.cached
        return ((prompt - cached) * self.prompt + cached * cached_price + generated * self.generated) / 1e6
