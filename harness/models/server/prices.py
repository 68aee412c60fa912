"""What a server's answers cost: by the user's prices, or else as the server says, or else by a list of prices."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...contracts.model import Usage
from ...records.usage import add_known
from .ollama import is_from_ollama
from .wire import Answer


@dataclass(frozen=True)
class Prices:
    """Per million tokens."""

    prompt: float | None
    cached: float | None
    generated: float | None
    name: str = ""  # of the model to look up; empty on a server of the user's own
    url: str = ""

    def of(self, answers: Sequence[Answer]) -> float | None:
        return add_known(map(self._of_answer, answers))

    def notes(self, answers: Sequence[Answer]) -> tuple[str, ...]:
        is_listed = any(map(self._goes_by_list, answers)) and self._provider
        return (f"cost estimated from the list prices of {self._provider}",) if is_listed else ()

    def of_usage(self, usage: Usage) -> float | None:
        if usage.prompt is None or usage.generated is None:
            return None
        cached = min(usage.cached or 0, usage.prompt)
        if self.prompt is not None and self.generated is not None:
            cached_price = self.prompt if self.cached is None else self.cached
            fresh = usage.prompt - cached
            return (fresh * self.prompt + cached * cached_price + usage.generated * self.generated) / 1e6
        if not self._provider:
            return None
        import genai_prices

        counts = genai_prices.Usage(input_tokens=usage.prompt, cache_read_tokens=cached, output_tokens=usage.generated)
        return float(genai_prices.calc_price(counts, self.name, provider_id=self._provider).total_price)

    def _of_answer(self, answer: Answer) -> float | None:
        counts = answer.counts
        if self.prompt is None and not self._goes_by_list(answer):
            return counts.cost
        return self.of_usage(Usage(counts.prompt_tokens, counts.cached_tokens, counts.generated))

    def _goes_by_list(self, answer: Answer) -> bool:
        return self.prompt is None and answer.counts.cost is None and not is_from_ollama(answer)

    @cached_property
    def _provider(self) -> str:
        """By the address; behind a proxy, by the model's name."""
        if not self.name:
            return ""
        import genai_prices

        for url in (self.url, None):
            with suppress(LookupError):
                return genai_prices.calc_price(genai_prices.Usage(), self.name, provider_api_url=url).provider.id
        return ""
