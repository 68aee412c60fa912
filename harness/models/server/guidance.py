"""Guided decoding from a server's top log-probabilities, at two requests a token."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...contracts.model import Reply, Request, TokenChange
from ...errors import ContextOverflowError, InfrastructureError, UsageError
from ..guidance import likeliest, top_choice
from ..template import Template
from .limits import cut
from .prompts import ServerPrompt
from .wire import Answer, Token

END = Token("")
UNGUIDED_CHARACTER = "multi-byte character left unguided"
_SPECIAL = re.compile(r"</s>|<[|\uff5c][^<>]+[|\uff5c]>|<end_of_turn>|<eos>|")
_LONGEST_CHARACTER = 4  # in byte tokens


@dataclass
class GuidedDecoding:
    """One request's. `steps` then holds every answer, for the accounts."""

    ask: Callable[[dict[str, Any], int], Awaitable[Answer]]  # takes the prompt's fields and a token limit
    template: Template | None
    top: int
    is_approximate: bool  # the request asked for more tokens than these
    steps: list[list[Answer]] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    async def run(self, request: Request, plain: ServerPrompt, guided: ServerPrompt, gamma: float) -> Reply:
        changes: list[TokenChange] = []
        notes = {f"approximate guidance (top {self.top})"} if self.is_approximate else set()
        reply = Reply("", "length")
        while reply.finish == "length" and len(self.tokens) < request.max_tokens:
            try:
                p, q = map(self._distribution, await self._step((plain, guided), 1))
            except ContextOverflowError:
                if not self.tokens:
                    raise
                break
            chosen = favourite = None
            if p and q:
                chosen, favourite = top_choice(p, q, gamma), max(p, key=p.__getitem__)
            if chosen is None or favourite is None or (self.template is None and "\ufffd" in self._spell(chosen)):
                notes.add(UNGUIDED_CHARACTER)
                (answer,) = await self._step((plain,), _LONGEST_CHARACTER)
                chosen = favourite = Token((answer.choice.content or "")[:1])
            if chosen != favourite:
                offset = len(plain.prefill) + len(reply.text)
                changes.append(TokenChange(offset, self._spell(chosen), self._spell(favourite)))
            self.tokens.append(chosen)
            text, limit = cut(self._text(), plain.stops, None)
            lines = request.max_lines is not None and text.count("\n") >= request.max_lines
            reply = Reply(text, limit or ("end" if chosen == END else "lines" if lines else "length"))
        text = plain.prefill + reply.text
        ids_known = reply.finish == "lines" and plain.prefill_ids is not None
        return replace(
            reply,
            text=text,
            token_ids=(*(plain.prefill_ids or ()), *self._ids()) if ids_known else (),
            changes=tuple(change for change in changes if change.offset <= len(text)),
            notes=tuple(sorted(notes)),
        )

    async def _step(self, prompts: tuple[ServerPrompt, ...], max_tokens: int) -> list[Answer]:
        written = self._ids() if self.template else self._text()
        asked = [
            asyncio.ensure_future(self.ask({"prompt": prompt.fields["prompt"] + written}, max_tokens))
            for prompt in prompts
        ]
        try:
            self.steps.append(await asyncio.gather(*asked))
        finally:
            for question in asked:
                question.cancel()
        return self.steps[-1]

    def _distribution(self, answer: Answer) -> dict[Token, float]:
        """Empty within a character, where llama.cpp gives no log-probabilities."""
        choice = answer.choice
        ranked = likeliest(choice.alternatives, self.top).items()
        if not all(logprob < 1e-3 for _, logprob in ranked):
            raise InfrastructureError("The server sent log-probabilities that are above 0 or not numbers.")
        if not ranked and not choice.content and choice.finish_reason == "stop":
            return {END: 0.0}
        if not ranked and choice.content and "\ufffd" not in choice.content:
            raise UsageError("The server gives no log-probabilities, which guidance needs; use model=vllm or model=hf.")
        distribution: dict[Token, float] = {}
        for token, logprob in ranked:
            distribution.setdefault(END if _SPECIAL.fullmatch(self._spell(token)) else token, logprob)
        return distribution

    def _spell(self, token: Token) -> str:
        return self.template.piece([token.id]) if self.template and token.id is not None else token.text or ""

    def _text(self) -> str:
        return self.template.piece(self._ids()) if self.template else "".join(map(self._spell, self.tokens))

    def _ids(self) -> list[int]:
        assert self.template
        encode = self.template.tokenizer.encode
        return [
            number
            for token in self.tokens
            for number in (encode(token.text, add_special_tokens=False) if token.id is None else [token.id])
        ]
