"""The repair loop, and the method that turns the programs it tries into attempts."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pydantic import NonNegativeFloat, PositiveInt

from harness import CODE_KINDS, Ability, Attempt, Context, Kind, Problem, Prompts
from harness.checking import CaseResult

from .. import coding
from ..coding import Tested
from ..defaults import REPLY_TOKENS
from .context import SHARED, RepairContext


@dataclass(frozen=True)
class Failing:
    """A program, and what it did on the first test that it fails."""

    program: str
    result: CaseResult

    @classmethod
    def of(cls, tested: Tested) -> "Failing | None":
        failed = next((result for result in tested.results if not result.passed), None)
        return cls(tested.program, failed) if tested.program and failed else None


Revise = Callable[[Failing], AsyncIterator[Tested]]


async def repair(work: RepairContext, tested: Tested, revise: Revise, rounds: int) -> AsyncIterator[Tested]:
    """The first program and then its revisions, until one passes. A reply without a program changes nothing."""
    yield tested
    failing = Failing.of(tested)
    for _ in work.rounds(rounds):
        if tested.passed:
            return
        async for tested in revise(failing) if failing else _ask_again(work):
            yield tested
            if tested.passed:
                return
            failing = Failing.of(tested) or failing


async def _ask_again(work: RepairContext) -> AsyncIterator[Tested]:
    yield await work.ask_again()


@dataclass(frozen=True)
class RepairMethod(ABC):
    max_tokens: PositiveInt = REPLY_TOKENS
    temperature: NonNegativeFloat = 0.0

    version: ClassVar[int] = 1
    kinds: ClassVar[frozenset[Kind]] = CODE_KINDS
    needs: ClassVar[frozenset[Ability]] = frozenset()
    prompts: ClassVar[Prompts]
    keeps_last: ClassVar[bool] = False  # when no program passes; otherwise the one that passes most

    @property
    def files(self) -> tuple[Path, ...]:
        return (coding.PROMPTS.path, SHARED.path, self.prompts.path)

    @abstractmethod
    def programs(self, work: RepairContext) -> AsyncGenerator[Tested, None]:
        """The paper's algorithm, giving each program as soon as it is tested."""

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        work = RepairContext(problem, context, self.prompts, self.max_tokens, self.temperature)
        async with aclosing(self.programs(work)) as programs:
            async for tested in programs:
                yield work.attempt(tested, supersedes=self.keeps_last and tested.program is not None)
                if not problem.visible_tests:
                    return
