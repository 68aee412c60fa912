"""The model as an interpreter: of one step, of the rest of a program, or of all of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from harness import Context, ContextOverflowError, Reply, Request, Solution

from .conclusions import stated_answer
from .deltas import Delta, InvalidDeltaError, read_delta
from .guest.literals import clip, render_all
from .prompter import Prompter
from .trace import FailedStep, Step, Trace, as_trace


class IrrecoverableError(Exception):
    """Interweaving cannot go on. The message says why."""


@dataclass
class Simulator:
    context: Context
    prompter: Prompter
    program: str
    step_tokens: int
    answer_tokens: int
    trace_tokens: int
    retries: int
    max_steps: int

    async def step(self, failed: FailedStep, trace: Trace) -> Delta:
        """Ask until the reply is valid, and add the step to the trace."""
        if len(trace.simulated) >= self.max_steps:
            raise IrrecoverableError(f"The program needs more than {self.max_steps} simulated steps.")
        question = trace.question(failed)
        attempts: list[dict[str, str]] = []
        for _ in range(1 + self.retries):
            try:
                reply = await self._continue(partial(Prompter.step, trace=question, failed=failed), self.step_tokens)
            except ContextOverflowError:
                raise IrrecoverableError("The trace does not fit in the model's context.") from None
            # What follows the trace, whether that was the prefill or the model restated it.
            written = as_trace(reply.text).rpartition(as_trace(question).rstrip())[2].strip()
            try:
                delta = read_delta(written, failed.asked, failed.targets)
            except InvalidDeltaError as error:
                attempts.append({"reply": clip(written), "rejected": clip(str(error))})
                question += f" {clip(written)}\nrejected: {clip(str(error))}\nline: {failed.asked}\ndelta state:"
            else:
                attempts.append({"reply": clip(written), "rejected": ""})
                trace.add(_simulated(failed, render_all(delta.values), attempts, trace))
                return delta
        trace.add(_simulated(failed, {}, attempts, trace))
        raise IrrecoverableError(f"No valid simulation of line {failed.line}: {attempts[-1]['rejected']}.")

    async def conclude(self, trace: Trace) -> tuple[Solution, str]:
        """The answer after a trace that stopped early, with the reply that gave it."""
        try:
            reply = await self._continue(partial(Prompter.conclusion, trace=trace.text()), self.answer_tokens)
        except ContextOverflowError:
            return await self.answer()
        written = reply.text.removeprefix(trace.text())
        return stated_answer(written, reply), written

    async def answer(self) -> tuple[Solution, str]:
        reply = await self.context.generate(self.prompter.answer(self.program, self.answer_tokens))
        return stated_answer(reply.text, reply), reply.text

    async def trace_and_answer(self) -> tuple[Solution, str]:
        reply = await self.context.generate(self.prompter.whole_trace(self.program, self.trace_tokens))
        return stated_answer(reply.text, reply), reply.text

    async def _continue(self, asking: Callable[..., Request], unprefilled_tokens: int) -> Reply:
        """A model that thinks first may ignore its prefill, and so never see the trace. It is asked again."""
        max_tokens = self.step_tokens if self.prompter.can_prefill else unprefilled_tokens
        request = asking(self.prompter, self.program, max_tokens=max_tokens)
        reply = await self.context.generate(request)
        if reply.text.startswith(request.prefill):
            return reply
        self.prompter = replace(self.prompter, can_prefill=False)
        return await self._continue(asking, unprefilled_tokens)


def _simulated(failed: FailedStep, delta: dict[str, str], attempts: list[dict[str, str]], trace: Trace) -> Step:
    step = Step(failed.index, failed.line, failed.source, delta, failed.error, rests_on_simulation=list(delta))
    return replace(step, by="model", attempts=attempts, asked=failed.asked, reminder=trace.reminder(failed))
