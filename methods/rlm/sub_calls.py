"""The host's side of `sub_query` and `sub_rlm`. Their arguments come from generated code, and are checked."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from harness import Context, ContextOverflowError, InfrastructureError, Message, Request, Solution, traces

from .budgets import PROMPTS, Budgets

TRACED_CHARACTERS = 500  # of a sub-call's prompt and reply; calls.jsonl has them whole
REFUSALS = 64  # past the budget, before the REPL is ended
_QUERY, _RECURSION = TypeAdapter(tuple[str, list[str]]), TypeAdapter(tuple[str, str | None])


class AbuseError(Exception):
    """The block's sub-calls are past all use, which ends its REPL."""


@dataclass
class Spending:
    """Shared by a problem's loops at every depth."""

    sub_calls: int = 0
    refusals: int = 0


@dataclass(frozen=True)
class SubCalls:
    budgets: Budgets
    spending: Spending
    context: Context
    text: str
    rounds: list[traces.Round]  # the calling loop's trace
    nest: Callable[[str, str, list[traces.Round], Context], Awaitable[Solution]] | None  # None once the depth is spent

    async def query(self, *arguments: Any) -> list[str]:
        prompt, texts = _QUERY.validate_python(arguments)
        if not 0 < len(texts) <= self.budgets.batch_size:
            raise AbuseError("its batch had a size that is not allowed")
        prompts = [f"{prompt}\n\n{text}".strip() + "\n" for text in texts]
        calls = [
            partial(self._answer, self._granted("sub_query", each), partial(self._complete, each)) for each in prompts
        ]
        return await self._child().gather(calls)

    async def recurse(self, *arguments: Any) -> str:
        prompt, source = _RECURSION.validate_python(arguments)
        text = self.text if source is None else source
        if self.nest is None:
            return (await self.query(prompt, [text]))[0]
        row = self._granted("sub_rlm", prompt)
        return await self._answer(row, partial(self.nest, prompt, text, row["rounds"] if row else []), self._child())

    def _child(self) -> Context:
        return self.context.branch("sub", model=self.budgets.child)

    def _granted(self, function: str, prompt: str) -> traces.SubCall | None:
        """Takes one sub-call from the budget, and gives it a row in the trace."""
        if self.spending.sub_calls == self.budgets.sub_calls:
            self.spending.refusals += 1
            if self.spending.refusals > REFUSALS:
                raise AbuseError(f"it kept asking after all {self.budgets.sub_calls} sub-calls were spent")
            return None
        self.spending.sub_calls += 1
        row = traces.SubCall(function=function, prompt=prompt[:TRACED_CHARACTERS], reply="", rounds=[])
        self.rounds[-1]["sub_calls"].append(row)
        return row

    async def _answer(
        self, row: traces.SubCall | None, ask: Callable[[Context], Awaitable[Solution]], child: Context
    ) -> str:
        if row is None:
            return PROMPTS.render("failed", reason="the budget of sub-calls is spent")
        try:
            solution = await ask(child)
        except ContextOverflowError as error:
            solution = Solution(failure="no_answer", reason=str(error))
        answer = PROMPTS.render("failed", reason=solution.reason) if solution.failure else solution.text.strip()
        row["reply"] = answer[:TRACED_CHARACTERS]
        return answer

    async def _complete(self, prompt: str, child: Context) -> Solution:
        request = Request((Message("user", prompt),), self.budgets.child_max_tokens, "sub-query")
        try:
            async with asyncio.timeout(self.budgets.child_seconds):
                return Solution((await child.generate(request)).text)
        except TimeoutError as error:
            # Slowness is the machine's doing, so it must not turn into a wrong answer.
            raise InfrastructureError(
                f"A sub-call took over {self.budgets.child_seconds:g} s; lower concurrency, or raise child_seconds."
            ) from error
