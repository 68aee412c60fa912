"""Methods that spend more tokens by sampling another method several times."""

from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from pydantic import PositiveFloat, PositiveInt

from harness import CODE_KINDS, Ability, Attempt, Context, Kind, Method, Problem, Solution, Traits, UsageError, traces
from harness.replies import read_answer

from .coding import Tested, VisibleTests
from .defaults import TopP


@dataclass(frozen=True)
class _Sampled:
    inner: Method
    n: PositiveInt
    temperature: PositiveFloat
    top_p: TopP
    concurrency: PositiveInt = 8

    own_version: ClassVar[int]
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

    async def _draw(self, problem: Problem, context: Context, *, greedy: bool = False) -> Attempt:
        """The inner method's first accepted attempt, or its last."""
        branch = context if greedy else context.branch("", temperature=self.temperature, top_p=self.top_p)
        last = Attempt(Solution(failure="no_answer"))
        async with aclosing(self.inner.solve(problem, branch)) as attempts:
            async for last in attempts:
                if last.accepted:
                    break
        return last


@dataclass(frozen=True)
class SelfConsistency(_Sampled):
    """The majority among the samples that gave an answer; ties go to the earliest."""

    own_version = 1
    own_kinds = frozenset({"question"})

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
        drawn = 0
        async with context.in_order([partial(self._draw, problem)] * self.n, self.concurrency) as attempts:
            async for attempt in attempts:
                drawn += 1
                answer = None if attempt.solution.failure else read_answer(problem, attempt.solution)
                first_with.setdefault(answer, attempt)
                votes.update([] if answer is None else [answer])
                # The majority so far, which stands if the budget ends here.
                leader = first_with[votes.most_common(1)[0][0] if votes else None]
                trace = traces.Votes(type="vote", votes=dict(votes))
                yield replace(leader, accepted=drawn == self.n, supersedes=True, trace=trace, tags={"drawn": drawn})


@dataclass(frozen=True)
class BestOfN(_Sampled):
    """The first program that passes the visible tests, or else the one that passes most."""

    greedy_first: bool = True

    own_version = 1
    own_kinds = CODE_KINDS

    @property
    def to_sample(self) -> str:
        is_greedy = self.n == 1 and self.greedy_first and not getattr(self.inner, "temperature", 0)
        return "method.greedy_first=false" if is_greedy else ""

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        tests = VisibleTests(problem)

        async def draw(greedy: bool, branch: Context) -> Tested:
            return await tests.run((await self._draw(problem, branch, greedy=greedy)).solution, branch)

        tags = {} if problem.visible_tests else {"no_visible_tests": True}
        # The first runs alone: it often passes, and then the others would be wasted.
        yield (await draw(self.greedy_first, context)).attempt(tags=tags)
        async with context.in_order([partial(draw, False)] * (self.n - 1), self.concurrency) as results:
            async for tested in results:
                yield tested.attempt(tags=tags)
