"""Draws a method's attempts at one problem, and keeps the best."""

import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from ..contracts.method import Attempt, Method
from ..contracts.model import Model
from ..contracts.problems import Problem, Solution
from ..contracts.sandbox import Sandbox
from ..errors import BudgetExceededError, ContextOverflowError, FilteredError
from ..records.schema import Limit
from .context import Episode, MeteredContext
from .ledger import Ledger

Oracle = Callable[[Solution], Awaitable[bool]]


@dataclass
class Solved:
    ledger: Ledger
    attempts: list[Attempt] = field(default_factory=list)
    charged: list[int | None] = field(default_factory=list)  # tokens up to each attempt
    passed: list[bool | None] = field(default_factory=list)  # the oracle's word on each attempt
    chosen: int | None = None
    stopped_by: Limit | None = None
    reason: str = ""
    seconds: float = 0.0

    @property
    def best(self) -> Attempt:
        if self.chosen is not None:
            return self.attempts[self.chosen]
        return Attempt(
            Solution(failure="truncated" if self.stopped_by == "budget" else "no_answer", reason=self.reason)
        )

    def _take(self, attempt: Attempt, passed: bool | None) -> None:
        settled = self.chosen is not None and self.best.accepted
        better = attempt.accepted or attempt.supersedes or (attempt.score or 0) > (self.best.score or 0)
        if self.chosen is None or passed or (better and not settled):
            self.chosen = len(self.attempts)
        self.attempts.append(attempt)
        self.ledger.attempts += 1
        self.charged.append(self.ledger.charged)
        self.passed.append(passed)


async def solve(
    method: Method, problem: Problem, model: Model, sandbox: Sandbox, *, oracle: Oracle | None = None, **settings: Any
) -> Solved:
    """Stop at the first accepted attempt or, with an oracle, at the first it passes. `settings` are an `Episode`'s."""
    episode = Episode(problem_id=problem.id, **settings)
    solved = Solved(episode.ledger, reason="The method made no attempt.")
    context = MeteredContext(episode, model, sandbox, episode.ledger.add)
    began = time.monotonic()
    try:
        async with aclosing(method.solve(problem, context)) as attempts:
            async for attempt in attempts:
                paused = time.monotonic()
                passed = await oracle(attempt.solution) if oracle else None
                began += time.monotonic() - paused
                solved._take(attempt, passed)
                if passed if oracle else attempt.accepted:
                    break
    except BudgetExceededError:
        solved.stopped_by, solved.reason = "budget", f"The budget of {episode.budget_tokens} tokens ran out."
    except ContextOverflowError as error:
        solved.stopped_by, solved.reason = "context", str(error)
    except FilteredError as error:
        solved.stopped_by, solved.reason = "filter", str(error)
    solved.seconds = time.monotonic() - began
    return solved
