"""One model taking turns with one REPL. Its code may ask a child model, or start a loop like this one."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError

from harness import (
    Context,
    InfrastructureError,
    Limits,
    Message,
    Outcome,
    Purpose,
    Reply,
    Request,
    Session,
    Solution,
    traces,
)

from ..repl import RECURSIVE
from .budgets import PROMPTS, Budgets
from .sub_calls import AbuseError, Spending, SubCalls
from .turns import FENCE, block_of, whole_turn


@dataclass(frozen=True)
class _Ran:
    output: str = ""
    stored: int = 0
    error: str = ""
    answer: str | None = None


_RAN = TypeAdapter(_Ran)


@dataclass
class Loop:
    budgets: Budgets
    spending: Spending
    task: str
    text: str
    level: int = 0
    rounds: list[traces.Round] = field(default_factory=list)
    ended: str = ""
    forced: bool = False
    malformed_turns: int = 0
    _session: Session | None = None
    _restarts: int = 0

    async def run(self, context: Context) -> Solution:
        budgets = self.budgets
        opening = PROMPTS.render("opening", task=self.task, text=self.text, budgets=budgets)
        messages = [Message("user", opening)]
        malformed_in_a_row = 0
        async with AsyncExitStack() as repl:
            while len(self.rounds) < budgets.rounds and self._restarts <= budgets.restarts:
                reply = await self._turn(context, messages)
                if (code := block_of(reply, budgets.strict)) is None:
                    self.malformed_turns += 1
                    self.rounds[-1]["error"] = "not exactly one repl block"
                    if (malformed_in_a_row := malformed_in_a_row + 1) == budgets.malformed_turns:
                        self.ended = f"{malformed_in_a_row} malformed turns in a row"
                        return Solution(failure="no_answer", reason=self.ended)
                    messages.append(Message("user", PROMPTS.render("reminder")))
                    continue
                malformed_in_a_row = 0
                handle = f"output_{len(self.rounds)}"
                ran = await self._execute(code, handle, context, repl)
                self.rounds[-1] |= {"code": code, "output": ran.output, "error": ran.error}
                if ran.answer is not None:
                    self.ended = "finalized"
                    return Solution(ran.answer, form="value")
                messages.append(Message("user", PROMPTS.render("result", ran=ran, handle=handle)))
        self.ended = "the rounds ran out" if self._restarts <= budgets.restarts else "the REPL was lost too often"
        self.forced = True
        messages[-1] = Message("user", messages[-1].content + PROMPTS.render("last_request"))
        reply = await self._turn(context, messages)
        return Solution(reply.text, truncated=reply.truncated)

    async def _turn(self, context: Context, messages: list[Message]) -> Reply:
        max_tokens = self.budgets.child_max_tokens if self.level else self.budgets.max_tokens
        purpose: Purpose = "sub-query" if self.level else "generate"
        request = Request(tuple(messages), max_tokens, purpose, plain_stop=(f"\n{FENCE}\n",))
        reply = await context.generate(request if self.level else self.budgets.sampled(request))
        messages.append(Message("assistant", whole_turn(reply)))
        self.rounds.append({"reply": reply.text, "code": "", "output": "", "error": "", "sub_calls": []})
        return reply

    async def _execute(self, code: str, handle: str, context: Context, repl: AsyncExitStack) -> _Ran:
        """A block that loses the REPL costs its variables; the next block gets a new one."""
        budgets = self.budgets
        if self._session is None:
            nest = self._nested if self.level + 1 < budgets.depth else None
            sub_calls = SubCalls(budgets, self.spending, context, self.text, self.rounds, nest)
            callbacks: dict[str, Callable[..., Awaitable[Any]]] = {
                "sub_query": sub_calls.query,
                "sub_rlm": sub_calls.recurse,
            }
            opening = context.sandbox.session(RECURSIVE, limits=Limits(seconds=budgets.seconds), callbacks=callbacks)
            self._session = await repl.enter_async_context(opening)
            if (started := await self._session.call("start", self.text, budgets.batch_size)).status != "returned":
                raise InfrastructureError(f"The REPL could not take the input ({started.error}).")
        try:
            outcome = await self._session.call("run", code, handle, budgets.longest_output, budgets.output_preview)
            if outcome.status == "returned":
                return _RAN.validate_python(outcome.value)
        except (AbuseError, ValidationError) as error:
            outcome = Outcome("died", error=str(error) if isinstance(error, AbuseError) else "it broke the protocol")
        await repl.aclose()
        self._session = None
        self._restarts += 1
        return _Ran(error=PROMPTS.render("lost", outcome=outcome, budgets=budgets))

    async def _nested(self, task: str, text: str, rounds: list[traces.Round], context: Context) -> Solution:
        return await Loop(self.budgets, self.spending, task, text, self.level + 1, rounds).run(context)
