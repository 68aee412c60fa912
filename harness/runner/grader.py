"""Puts verdicts on samples, new or stored."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ..contracts.problems import Benchmark, Catalog, Problem, Solution, Verdict
from ..contracts.sandbox import RunningSandbox
from ..contracts.traits import Traits
from ..errors import InfrastructureError
from ..records.schema import Grading, Sample
from .pool import Work


def grades_in_sandbox(benchmark: Benchmark, catalog: Catalog) -> bool:
    return catalog.kind != "question" or Traits.of(benchmark).grades_in_sandbox


@dataclass(frozen=True)
class Grader:
    benchmark: Benchmark
    catalog: Catalog
    sandbox: RunningSandbox
    code: str

    @cached_property
    def stamp(self) -> Grading:
        environment = self.sandbox.digest if grades_in_sandbox(self.benchmark, self.catalog) else "none"
        return Grading(self.benchmark.grader_version, self.catalog.digest, environment, self.code)

    async def verdict(self, problem: Problem, solution: Solution) -> Verdict:
        if solution.failure:
            return Verdict(solution.failure, reason=solution.reason)
        return await self.benchmark.grade(problem, solution, self.sandbox)

    async def graded(self, problem: Problem, sample: Sample, known: Mapping[Solution, Verdict] | None = None) -> Sample:
        """If grading fails, the solution is kept, so that resuming needs no model call."""
        # Later than the row it replaces, even on a machine whose clock is behind.
        regraded = partial(replace, sample, written=max(time.time(), sample.written + 0.001))
        assert sample.solution is not None
        try:
            verdict = (known or {}).get(sample.solution) or await self.verdict(problem, sample.solution)
        except InfrastructureError as error:
            return regraded(status="infrastructure", correct=None, correct_strict=None, reason=str(error), grading=None)
        return regraded(
            status=verdict.status,
            correct=verdict.status == "correct",
            correct_strict=verdict.correct_strict,
            answer=verdict.answer,
            reason=verdict.reason,
            flag=verdict.flag,
            reference=self.benchmark.reference(problem.id),
            grading=self.stamp,
        )

    def regradings(self, stored: Iterable[Sample]) -> Iterator[Work]:
        return (partial(self._regraded, self.benchmark.problem(sample.id), sample) for sample in stored)

    async def _regraded(self, problem: Problem, sample: Sample) -> Sample:
        """Where an oracle chose among the attempts, it chooses again."""
        if all(attempt.correct is None for attempt in sample.attempts):
            return await self.graded(problem, sample)
        choices = [await self.graded(problem, _choosing(sample, index)) for index in range(len(sample.attempts))]
        if failed := [choice for choice in choices if choice.correct is None]:
            return _choosing(failed[0], sample.chosen or 0)
        best = next((choice for choice in choices if choice.correct), choices[sample.chosen or 0])
        rows = (replace(row, correct=choice.correct) for row, choice in zip(best.attempts, choices, strict=True))
        return replace(best, attempts=tuple(rows))


def _choosing(sample: Sample, index: int) -> Sample:
    if index == sample.chosen:
        return sample
    rows = list(sample.attempts)
    row = rows[index]
    rows[sample.chosen or 0] = replace(rows[sample.chosen or 0], trace=sample.trace)
    rows[index] = replace(row, trace={})
    reply = row.solution.text if row.solution else ""
    return replace(
        sample, solution=row.solution, reply=reply, trace=row.trace, tags=row.tags, chosen=index, attempts=tuple(rows)
    )
