"""What methods have in common by default, so that a comparison measures the methods and not their limits."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat

from harness import Ability, Kind, Request

REPLY_TOKENS = 1024
"""Of a reply that holds an answer or a program. Thinking has the model's own allowance."""
TopP = Annotated[float, Field(gt=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class QuestionMethod:
    temperature: NonNegativeFloat = 0.0
    top_p: TopP = 1.0

    version: ClassVar[int] = 1
    kinds: ClassVar[frozenset[Kind]] = frozenset({"question"})
    needs: ClassVar[frozenset[Ability]] = frozenset()

    def sampled(self, request: Request) -> Request:
        return replace(request, temperature=self.temperature, top_p=self.top_p)
