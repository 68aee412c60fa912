"""The unguided start of a reply, up to the point where guidance takes over."""

import re
from dataclasses import dataclass, replace

from harness import Context, Problem, Reply, Request

from ..coding import FENCE, OPEN_FENCE
from .options import Options

_FENCE_LINE = re.compile(rf"^ *{FENCE}.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Preamble:
    text: str
    code_start: int = len(OPEN_FENCE)  # where the open block's code begins in `text`


async def greedy_preamble(problem: Problem, plain: Request, context: Context, written: Reply | None) -> Preamble:
    """`written` is the whole greedy reply, if there is one already."""
    name = _function_name(problem)
    if not name or _definition(name).search(plain.prefill):
        return Preamble(plain.prefill)
    if written:
        text = written.text
    else:
        stop = f" {name}("  # leaves "def" at the end of the reply, which tells this stop from the closing fence
        text = (await context.generate(replace(plain, stop=(stop,)))).text + stop
    found = _definition(name).search(text)
    return Preamble(text[: found.start()] + _opening(problem)) if found else _forced(problem, plain)


async def sampled_preamble(
    problem: Problem, plain: Request, context: Context, options: Options, temperature: float
) -> tuple[Preamble, Reply | None]:
    """Cut from a whole sampled reply, which may reason first. Also gives that reply, if one was needed."""
    name = _function_name(problem)
    if not name:
        return Preamble(plain.prefill), None
    whole = replace(
        plain,
        max_tokens=options.sampled_tokens,
        prefill="",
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
            if found := _definition(name).search(reply.text, fence.end(), end):
                return Preamble(reply.text[: found.start()] + _opening(problem), fence.end()), reply
    return _forced(problem, plain), reply


def _forced(problem: Problem, plain: Request) -> Preamble:
    """For a model that never defines the function by itself."""
    if _definition(_function_name(problem)).search(plain.prefill):
        return Preamble(plain.prefill)
    return Preamble(f"{plain.prefill.rstrip()}\n{_opening(problem)}")


def _function_name(problem: Problem) -> str:
    return {"function": problem.entry_point, "stdio": "solve"}.get(problem.kind, "")


def _opening(problem: Problem) -> str:
    return "def solve():" if problem.kind == "stdio" else f"def {problem.entry_point}("


def _definition(name: str) -> re.Pattern[str]:
    return re.compile(rf"^def {re.escape(name)}\(", re.MULTILINE)
