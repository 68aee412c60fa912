"""One guided attempt. For each line: sample candidates, trace them, and decode the line under their signal."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from harness import Context, ContextOverflowError, Guidance, Problem, Reply, Request, Solution, traces

from .options import Options, Setting
from .preambles import Preamble, continuing
from .repair import repair
from .signals import Entry, Signal, Tracer, best_of, signals
from .templates import with_signal

TOP_UP_HEAT = 1.2
CHARACTERS_PER_TOKEN = 3
OWN_TESTS = ("\nassert ", "\nprint(")  # with which a model goes on after its function


@dataclass
class GuidedDecoding:
    problem: Problem
    options: Options
    setting: Setting
    preamble: Preamble
    tracer: Tracer
    context: Context
    lines: list[traces.GuidedLine] = field(default_factory=list)  # the record
    seconds: float = 0.0  # in the model, so that neither a queue nor a replay moves the time limit
    _code: str | None = None  # what was written before the latest line, in its normal form

    async def run(self, plain: Request) -> Solution:
        """The request grows by a line at a time, and carries the token ids that the model chose."""
        so_far = continuing(plain, self.preamble)
        entries: Sequence[Entry] = ()
        while so_far.max_tokens > 0 and self.seconds < 60 * self.options.minutes:
            try:
                entries = await self._entries(so_far, entries)
                reply = await self._next_line(so_far, entries)
            except ContextOverflowError:  # even without a signal
                break
            if reply.finish != "lines":
                return Solution(reply.text, truncated=reply.truncated)
            tokens_left = so_far.max_tokens - _new_tokens(so_far, reply)
            so_far = replace(so_far, prefill=reply.text, prefill_ids=reply.token_ids, max_tokens=tokens_left)
        return Solution(so_far.prefill, truncated=True)

    async def _entries(self, so_far: Request, earlier: Sequence[Entry]) -> Sequence[Entry]:
        """The best draft stands once it passes every test, and through lines that add nothing, such as a docstring."""
        if self.options.drafts == "all":
            return await self.tracer.entries(await self._candidates(so_far), self.context)
        code, self._code = self._code, self.tracer.runnable(repair(so_far.prefill[self.preamble.code_start :]) or "")
        if earlier and (code == self._code or all(entry.passed for entry in earlier)):
            return earlier
        return best_of(await self.tracer.entries(await self._candidates(so_far), self.context), earlier)

    async def _candidates(self, so_far: Request) -> list[str]:
        wanted, temperature = self.options.candidates, self.setting.temperature
        found = await self._sample(so_far, wanted, temperature)
        if self.options.top_up and len(set(found)) < wanted:
            found += await self._sample(so_far, self.options.top_up, TOP_UP_HEAT * temperature)
        return list(dict.fromkeys(found))[:wanted]

    async def _sample(self, so_far: Request, count: int, temperature: float) -> list[str]:
        horizon = self.setting.horizon
        request = replace(
            so_far, purpose="candidates", max_lines=horizon, temperature=temperature, top_p=self.options.top_p
        )
        if self.problem.kind == "function":
            request = replace(request, stop=OWN_TESTS)
        replies = await self.context.gather([partial(_generate, request)] * count)
        self.seconds += max(reply.seconds for reply in replies)
        written = so_far.prefill[self.preamble.code_start :]
        continuations = ("\n".join(reply.text[len(so_far.prefill) :].split("\n")[:horizon]) for reply in replies)
        return [code for continuation in continuations if (code := repair(written + continuation))]

    async def _next_line(self, so_far: Request, entries: Sequence[Entry]) -> Reply:
        request = replace(so_far, purpose="guidance", max_lines=1)
        shortened = False
        for signal in signals(self.problem, entries, self.options.trace):
            if reply := await self._guided(request, signal):
                break
            shortened = True
        else:
            signal, reply = Signal("", []), await self.context.generate(request)
        self.seconds += reply.seconds
        start = len(request.prefill)
        self.lines.append(
            {
                "text": reply.text[start:],
                "signal": signal.text,
                "shortened": shortened,
                "candidates": signal.candidates,
                "changes": [vars(replace(change, offset=change.offset - start)) for change in reply.changes],
            }
        )
        return reply

    async def _guided(self, request: Request, signal: Signal) -> Reply | None:
        """None if the signal leaves no room for the line."""
        guidance = Guidance(with_signal(request.messages, signal.text), self.setting.gamma, self.options.top_k)
        try:
            reply = await self.context.generate(replace(request, guidance=guidance))
        except ContextOverflowError:
            return None
        met_context_end = reply.truncated and (reply.usage.generated or request.max_tokens) < request.max_tokens
        return None if met_context_end else reply


async def _generate(request: Request, context: Context) -> Reply:
    return await context.generate(request)


def _new_tokens(request: Request, reply: Reply) -> int:
    """A server writes past the end of the line, so its count of generated tokens is only an upper bound."""
    if request.prefill_ids and reply.token_ids:
        return max(1, len(reply.token_ids) - len(request.prefill_ids))
    estimate = (len(reply.text) - len(request.prefill)) // CHARACTERS_PER_TOKEN + 1
    generated = reply.usage.generated or estimate
    return generated if reply.token_ids else min(generated, estimate)
