"""A model that writes given programs line by line, as a real back end would."""

import asyncio
import random

from harness import Problem, Reply, Usage
from harness.checking import parse_cases
from harness.methods.egcfg import EgCfg
from harness.models.scripted import ScriptedModel

RIGHT = "```python\ndef double(x):\n    y = x * 2\n    return y\n```"
WRONG = "```python\ndef double(x):\n    y = x + 1\n    return y\n```"
FITTED = "```python\ndef double(x):\n    y = x * x\n    return y\n```"  # right for 2 and 0 only
PROBLEM = Problem(
    "1",
    "t",
    "function",
    "Double a number.",
    entry_point="double",
    visible_tests=parse_cases("assert double(2) == 4\nassert double(0) == 0"),
)


PUBLISHED = {"horizons": (2, 3, 6, 8), "top_k": None, "trace": "full", "verdicts": False, "drafts": "all"}


def one_attempt(**options):
    """With the paper's signal."""
    grid = {"horizons": (2,), "templates": ("long",), "temperatures": (0.7,), "gammas": (3,)}
    return EgCfg(**PUBLISHED | grid | options)


def continued(request, program):
    """The rest of `program`, from the line and column that the prefill has reached. A character is a token."""
    *lines, last = request.prefill.split("\n")
    rest = "".join(program.splitlines(keepends=True)[len(lines) :])[len(last) :]
    text, finish = "", "end"
    for character in rest:
        text += character
        if stop := next((stop for stop in request.stop + request.prefill_stop if text.endswith(stop)), None):
            text, finish = text.removesuffix(stop), "stop"
        elif text.count("\n") == request.max_lines:
            finish = "lines"
        elif len(text) == request.max_tokens:
            finish = "length"
        if finish != "end":
            break
    whole = request.prefill + text
    usage = Usage(len(request.messages[-1].content), 0, len(text))
    return Reply(whole, finish, usage=usage, token_ids=tuple(map(ord, whole)) if finish == "lines" else ())


class Coder(ScriptedModel):
    """`choose` names the program that a request continues. Replies take a random time, to upset any order."""

    def __init__(self, choose):
        super().__init__(lambda request: continued(request, choose(request)), ("prefill", "guidance"))

    async def generate(self, request):
        await asyncio.sleep(random.random() / 500)
        return await super().generate(request)


def improving_coder():
    """Wrong when unguided, fitted to the visible tests under gamma 0.5, and right under gamma 3."""
    return Coder(lambda request: {0.5: FITTED, 3: RIGHT}.get(request.guidance and request.guidance.gamma, WRONG))
