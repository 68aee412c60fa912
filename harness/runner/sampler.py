"""Makes one sample: solve, grade, and gather what it used into a row."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ..contracts.model import Model
from ..contracts.problems import Problem, Solution, Verdict
from ..digests import digest
from ..errors import InfrastructureError, UsageError
from ..records.schema import AttemptRow, Sample
from ..records.writer import Writer
from ..solving.attempts import Solved
from .grader import Grader
from .job import Job
from .order import ProblemRef


def problem_digest(problem: Problem) -> str:
    """The exemplars are left out: the run's hash covers them."""
    return digest(replace(problem, library={}, preload=()))[:16]


@dataclass(frozen=True)
class Sampler:
    job: Job
    model: Model
    prepare_model: Callable[[Model], Awaitable[Model]]
    grader: Grader
    writer: Writer

    async def sample(self, ref: ProblemRef, index: int) -> Sample:
        problem = self.job.benchmark.problem(ref.id)
        row = Sample(
            id=ref.id,
            sample=index,
            task=ref.task,
            position=ref.position,
            status="infrastructure",
            correct=None,
            question=problem.statement,
            problem_digest=problem_digest(problem),
            sitting=self.writer.name,
            try_id=self.writer.new_try(),
        )
        verdicts: dict[Solution, Verdict] = {}

        async def oracle(solution: Solution) -> bool:
            if solution not in verdicts:
                verdicts[solution] = await self.grader.verdict(problem, solution)
            return verdicts[solution].status == "correct"

        try:
            solved = await self.job.solve(
                problem,
                self.model,
                self.grader.sandbox,
                oracle,
                sample=index,
                try_id=row.try_id,
                log=self.writer.add_call,
                prepare_model=self.prepare_model,
            )
        except InfrastructureError as error:
            return replace(row, reason=str(error), written=time.time())
        if index and solved.ledger.usage and not solved.ledger.has_sampled and self.job.may_be_greedy:
            raise UsageError(
                f"{self.job.labels['method']} made only greedy calls, so its samples would all be the same; "
                "give it a `temperature` option and set method.temperature=0.8, or leave out samples."
            )
        return await self.grader.graded(problem, with_solution(row, solved), verdicts)


def with_solution(row: Sample, solved: Solved) -> Sample:
    best, ledger = solved.best, solved.ledger
    attempts = (
        AttemptRow(
            attempt.solution,
            attempt.score,
            attempt.accepted,
            charged,
            passed,
            dict(attempt.tags),
            trace={} if attempt is best else dict(attempt.trace),
            tests=tuple(map(dict, attempt.tests)),
        )
        for attempt, charged, passed in zip(solved.attempts, solved.charged, solved.passed, strict=True)
    )
    return replace(
        row,
        solution=best.solution,
        reply=best.reply or best.solution.text,
        trace=dict(best.trace),
        tags=dict(best.tags),
        attempts=tuple(attempts),
        chosen=solved.chosen,
        stopped_by=solved.stopped_by,
        notes=tuple(sorted(ledger.notes)),
        usage=ledger.usage,
        charged_tokens=ledger.charged,
        executions=ledger.executions,
        reused_calls=ledger.reused_calls,
        discarded=tuple(ledger.discarded),
        latency=ledger.latency(solved.seconds),
    )
