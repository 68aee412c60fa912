"""Whether the model behind a chat endpoint thinks, which only its replies can tell."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from ...errors import InfrastructureError
from .thoughts import Parts
from .wire import Answer


@dataclass(eq=False)
class Habit:
    thinks: bool | None = None
    is_bare: bool = False  # its thoughts have no opening mark
    needs_one_turn: bool = False  # it does not think after past turns
    _doubts_left: int = 3
    _is_failing: bool = False
    _scouting: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Requests go one at a time until it is known, so that a wrong guess is paid for once."""
        if self.thinks is None and not self._is_failing:
            async with self._scouting:
                if self.thinks is None and not self._is_failing:
                    try:
                        yield
                    except InfrastructureError:
                        self._is_failing = True  # the others would each sit through all their retries
                        raise
                    return
        yield

    def learn(self, answer: Answer, parts: Parts) -> None:
        self.is_bare |= parts.is_bare
        if parts.thought:
            self.thinks = True
        elif self.thinks is None and not answer.choice.is_filtered:
            self._doubts_left -= 1  # a reply that is cut may be a bare thought that never ended
            if not answer.choice.is_cut or self._doubts_left <= 0:
                self.thinks = False
