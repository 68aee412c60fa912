"""Methods that spend more tokens by sampling another method several times."""

from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from pydantic import PositiveFloat, PositiveInt

from harness import (
    CODE_KINDS,
    Ability,
    Attempt,
    Context,
    FileExemplar,
    Kind,
    Method,
    Problem,
    Sandbox,
    Solution,
    Traits,
    UsageError,
    traces,
)
from harness.replies import read_answer

from .coding import Tested, VisibleTests
from .defaults import TopP

MOST_DRAWS = 1000  # under a budget, which replies of no tokens would never spend


@dataclass(frozen=True)
class _Sampled:
    inner: Method
    n: PositiveInt | None
    temperature: PositiveFloat
    top_p: TopP
    concurrency: PositiveInt = 8

    own_version: ClassVar[int]
    unbudgeted_draws: ClassVar[int]
    own_kinds: ClassVar[frozenset[Kind]]
    traits = Traits(draws_option="n")

    @property
    def version(self) -> str:
        return f"{self.own_version}/{self.inner.version}"

    @property
    def kinds(self) -> frozenset[Kind]:
        return self.own_kinds & self.inner.kinds

    @property
    def needs(self) -> frozenset[Ability]:
        return self.inner.needs

    @property
    def files(self) -> Sequence[Path]:
        return self.inner.files

    def exemplars_for(self, problem: Problem) -> Sequence[FileExemplar]:
        return self.inner.exemplars_for(problem) if hasattr(self.inner, "exemplars_for") else ()

    async def prepare_exemplars(self, problem: Problem, sandbox: Sandbox) -> None:
        if hasattr(self.inner, "prepare_exemplars"):
            await self.inner.prepare_exemplars(problem, sandbox)

    def _draws(self, context: Context) -> int:
        return self.n or (MOST_DRAWS if context.budget else self.unbudgeted_draws)

    async def _draw(self, inner: Method, problem: Problem, context: Context, *, greedy: bool = False) -> Attempt:
        """The inner method's first accepted attempt, or its last."""
        branch = context if greedy else context.branch("", temperature=self.temperature, top_p=self.top_p)
        last = Attempt(Solution(failure="no_answer"))
        async with aclosing(inner.solve(problem, branch)) as attempts:
            async for last in attempts:
                if last.accepted:
                    break
        return last


@dataclass(frozen=True)
class SelfConsistency(_Sampled):
    """The majority among the samples that gave an answer; ties go to the earliest."""

    own_version = 1
    own_kinds = frozenset({"question"})
    unbudgeted_draws = 40

    def __post_init__(self) -> None:
        for name, neutral in (("temperature", 0), ("top_p", 1)):
            if getattr(self.inner, name, neutral) != neutral:
                raise UsageError(f"Option method.inner.{name} has no effect, as every sample takes method.{name}.")

    @property
    def executes(self) -> bool:
        return bool(getattr(self.inner, "executes", True))

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        votes: Counter[str] = Counter()
        first_with: dict[str | None, Attempt] = {}
        drawn, draws = 0, self._draws(context)
        async with context.in_order([partial(self._draw, self.inner, problem)] * draws, self.concurrency) as attempts:
            async for attempt in attempts:
                drawn += 1
                answer = None if attempt.solution.failure else read_answer(problem, attempt.solution)
                first_with.setdefault(answer, attempt)
                votes.update([] if answer is None else [answer])
                # The majority so far, which stands if the budget ends here.
                leader = first_with[votes.most_common(1)[0][0] if votes else None]
                trace = traces.Votes(type="vote", votes=dict(votes))
                yield replace(leader, accepted=drawn == draws, supersedes=True, trace=trace, tags={"drawn": drawn})


@dataclass(frozen=True)
class BestOfN(_Sampled):
    """The first program that passes the visible tests, or else the one that passes most.

    An inner method that asks in several `forms` is drawn from each in turn.
    """

    greedy_first: bool = True

    own_version = 1
    own_kinds = CODE_KINDS
    unbudgeted_draws = 10

    @property
    def to_sample(self) -> str:
        only_first = self.greedy_first and (self.n or MOST_DRAWS) <= len(self._forms)
        is_greedy = only_first and not getattr(self.inner, "temperature", 0)
        return "method.greedy_first=false" if is_greedy else ""

    @property
    def _forms(self) -> Sequence[Method]:
        return getattr(self.inner, "forms", [self.inner])

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        tests, forms = VisibleTests(problem), self._forms

        async def draw(index: int, branch: Context) -> Tested:
            greedy = self.greedy_first and index < len(forms)
            attempt = await self._draw(forms[index % len(forms)], problem, branch, greedy=greedy)
            return await tests.run(attempt.solution, branch)

        tags = {} if problem.visible_tests else {"no_visible_tests": True}
        # The first runs alone: it often passes, and then the others would be wasted.
        yield (await draw(0, context)).attempt(tags=tags)
        later = (partial(draw, index) for index in range(1, self._draws(context)))
        async with context.in_order(later, self.concurrency) as results:
            async for tested in results:
                yield tested.attempt(tags=tags)
