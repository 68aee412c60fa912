"""The unguided start of a reply, up to the point where guidance takes over."""

import re
from dataclasses import dataclass, replace

from harness import Context, Problem, Reply, Request

from ..coding import FENCE, OPEN_FENCE
from .options import Options
from .templates import function_name

_FENCE_LINE = re.compile(rf"^ *{FENCE}.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Preamble:
    text: str
    code_start: int = len(OPEN_FENCE)  # where the open block's code begins in `text`


async def unguided_reply(problem: Problem, plain: Request, context: Context) -> Reply:
    """Through the block that defines the function, which is opened for a model that stops short of it."""
    reply = await context.generate(plain)
    would_repeat = reply.truncated and "prefill" not in context.abilities
    if plain.prefill or would_repeat or _definition(problem).search(reply.text):
        return reply
    return await context.generate(continuing(plain, _preamble_of(problem, reply)))


def continuing(plain: Request, preamble: Preamble) -> Request:
    """From the preamble to the closing fence."""
    return replace(plain, prefill=preamble.text, prefill_stop=(FENCE,), stop=())


async def greedy_preamble(problem: Problem, plain: Request, context: Context, written: Reply | None) -> Preamble:
    """`written` is the whole greedy reply, if there is one already."""
    if not function_name(problem):
        return Preamble(plain.prefill)
    if _definition(problem).search(plain.prefill):
        return _preamble_of(problem, Reply(plain.prefill))
    return _preamble_of(problem, written or await context.generate(replace(plain, stop=(*plain.stop, _def(problem)))))


async def sampled_preamble(
    problem: Problem, plain: Request, context: Context, options: Options, temperature: float
) -> tuple[Preamble, Reply | None]:
    """Cut from a whole sampled reply, at the last block that defines the function. Also gives that reply, if any."""
    if not function_name(problem):
        return Preamble(plain.prefill), None
    whole = replace(
        plain,
        max_tokens=options.sampled_tokens,
        prefill="",
        stop=(),
        prefill_stop=(),
        plain_stop=(f"\n{FENCE}\n\n",),
        temperature=temperature,
        top_p=options.top_p,
    )
    for _ in range(options.sampled_tries):
        reply = await context.generate(whole)
        fences = list(_FENCE_LINE.finditer(reply.text))
        ends = [*(fence.start() for fence in fences[1::2]), len(reply.text)]
        for fence, end in reversed(list(zip(fences[::2], ends, strict=False))):
            if found := _definition(problem).search(reply.text, fence.end(), end):
                return Preamble(reply.text[: found.start()] + _opening(problem), fence.end()), reply
    return _opened(problem, ""), reply


def _preamble_of(problem: Problem, reply: Reply) -> Preamble:
    """The same whether the reply is whole or was stopped at the function's first mention."""
    before, defined, _ = reply.text.partition(_def(problem))
    if reply.truncated and not defined:  # it rambled
        return _opened(problem, "")
    lines, newline, last = before.rpartition("\n")
    fences = list(_FENCE_LINE.finditer(before))
    if len(fences) % 2 == 0:
        is_cut = not last.rstrip().endswith((".", ":", FENCE))  # at a signature, in a sentence or with no fence
        return _opened(problem, lines + newline if is_cut else f"{before}\n")
    if last.isspace():  # a method, which no test could call
        return _opened(problem, before[: fences[-1].start()])
    return Preamble(before + ("\n" if last else "") + _opening(problem), fences[-1].end())


def _opened(problem: Problem, prose: str) -> Preamble:
    """For a model that does not open the function by itself: the starter's imports and helpers come first."""
    given = _definition(problem).split(problem.starter)[0].strip()
    code = f"{given}\n\n\n" if given else ""
    return Preamble(prose + OPEN_FENCE + code + _opening(problem), len(prose + OPEN_FENCE))


def _def(problem: Problem) -> str:
    return f"def {function_name(problem)}("


def _opening(problem: Problem) -> str:
    return "def solve():" if problem.kind == "stdio" else _def(problem)


def _definition(problem: Problem) -> re.Pattern[str]:
    return re.compile(f"^{re.escape(_def(problem))}", re.MULTILINE)
