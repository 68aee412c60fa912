"""A model whose replies are written in advance, for testing a method's logic."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..contracts.model import Ability, Reply, Request, Usage, plain_text

Script = Callable[[Request], str | Reply]


class ScriptedModel:
    """Answers from a list, in order, or from a function of the request. A word counts as a token."""

    def __init__(self, script: Script | Iterable[str | Reply], abilities: Iterable[Ability] = ()) -> None:
        if callable(script):
            self._script = script
        else:
            replies = list(script)
            self._script = lambda _: replies.pop(0)
        self.abilities = frozenset(abilities)
        self.identity: Mapping[str, Any] = {"back end": "scripted"}
        self.requests: list[Request] = []

    async def start(self) -> Mapping[str, str]:
        return {"hardware": "none"}

    async def generate(self, request: Request) -> Reply:
        self.requests.append(request)
        scripted = self._script(request)
        await asyncio.sleep(0)
        if isinstance(scripted, Reply):
            return scripted
        prompt_words = len(plain_text(request.messages, request.prefill).split())
        return replace(Reply(scripted), usage=Usage(prompt_words, 0, len(scripted.split())))

    async def close(self) -> None:
        pass
