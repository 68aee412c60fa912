"""A method: the model reads the question several times before it answers."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveInt

from harness import Attempt, Context, Message, Problem, Prompts, Request, Solution

PROMPTS = Prompts(Path(__file__).with_suffix(".yaml"))


@dataclass(frozen=True)
class Rereading:
    readings: PositiveInt = 2
    max_tokens: PositiveInt = 256

    version = 1
    kinds = frozenset({"question"})
    needs = frozenset()
    files = (PROMPTS.path,)
    executes = False

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        prompt = PROMPTS.render("question", problem=problem, readings=self.readings)
        reply = await context.generate(Request((Message("user", prompt),), self.max_tokens, stop=("\nQ:",)))
        yield Attempt(Solution(reply.text, truncated=reply.truncated))
