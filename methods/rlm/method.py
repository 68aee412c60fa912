"""The root loop as a method."""

from collections.abc import AsyncGenerator
from typing import Any

from harness import (
    Attempt,
    BudgetExceededError,
    Context,
    ContextOverflowError,
    Problem,
    Solution,
    traces,
)

from .budgets import PROMPTS, Budgets
from .loop import Loop
from .sub_calls import Spending


class RecursiveLanguageModel(Budgets):
    files = (PROMPTS.path,)

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        # A problem with no long input is its own input.
        loop = Loop(self, Spending(), PROMPTS.render("task", problem=problem), problem.context or problem.statement)
        try:
            solution = await loop.run(context)
        except (BudgetExceededError, ContextOverflowError) as limit:
            # The rounds so far are worth keeping, although they gave no answer.
            loop.ended = str(limit) or "the token budget ran out"
            failure = Solution(failure="no_answer" if str(limit) else "truncated", reason=loop.ended)
            yield Attempt(failure, accepted=False, **_account(loop))
            raise
        yield Attempt(solution, **_account(loop))


def _account(loop: Loop) -> dict[str, Any]:
    return {
        "reply": loop.rounds[-1]["reply"] if loop.rounds else "",
        "trace": traces.Repl(type="rlm", rounds=loop.rounds, ended=loop.ended),
        "tags": {
            "rounds": len(loop.rounds),
            "malformed_turns": loop.malformed_turns,
            "sub_calls": loop.spending.sub_calls,
            "forced_answer": loop.forced,
        },
    }
