"""Repair as one conversation, which grows for a few rounds and then forgets its oldest."""

from collections import deque
from typing import Any

from harness import Message

from ..coding import FENCE, OPEN_FENCE, Tested
from .context import RepairContext


class Dialogue:
    def __init__(self, work: RepairContext, history: int) -> None:
        self._work = work
        self._rounds: deque[list[Message]] = deque(maxlen=history + 1)

    def begin_round(self, program: str) -> None:
        """The program stands for the reply that held it, which may lack its closing fence or run on."""
        self._rounds.append([Message("assistant", f"{OPEN_FENCE}{program.rstrip()}\n{FENCE}")])

    async def ask(self, step: str, **values: Any) -> str:
        request = self._work.request(step, self._messages(), **values)
        text = (await self._work.send(step, request)).text.strip()
        self._rounds[-1] += [request.messages[-1], Message("assistant", text or "...")]
        return text

    async def write(self, step: str, **values: Any) -> Tested:
        request = self._work.code_request(step, self._messages(), **values)
        self._rounds[-1].append(request.messages[-1])
        return await self._work.program_from(step, request)

    def _messages(self) -> tuple[Message, ...]:
        return (*self._work.direct.messages, *(message for round_ in self._rounds for message in round_))
