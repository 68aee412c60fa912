"""Whether a method's code gives a run's stored solutions from the run's recorded replies. It asks no model."""

import json
import math
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ..contracts.model import Model, Reply, Request
from ..contracts.problems import Solution
from ..contracts.sandbox import Sandbox
from ..models.replay import NotRecordedError, ReplayModel
from ..models.thinking import lacked_allowance
from ..records.reader import read_marks, read_samples
from ..records.schema import Sample
from ..records.writer import dump
from .job import Job
from .pool import Pool
from .sampler import problem_digest, with_solution


class _DiffersError(Exception):
    pass


class _StillValid(ReplayModel):
    async def generate(self, request: Request) -> Reply:
        if lacked_allowance(reply := await super().generate(request)):
            raise _DiffersError
        return reply


async def reproduces(job: Job, sandbox: Sandbox, folder: Path) -> bool:
    model = _StillValid(folder)

    async def the_recording(_: Model) -> Model:
        return model

    async def solved_again(stored: Sample) -> Sample:
        problem = job.benchmark.problem(stored.id)
        if stored.solution is None or stored.problem_digest != problem_digest(problem):
            return stored
        attempts = count(1)

        async def oracle(_: Solution) -> bool:
            return next(attempts) == len(stored.attempts) and bool(stored.attempts[-1].correct)

        solved = await job.solve(problem, model, sandbox, oracle, sample=stored.sample, prepare_model=the_recording)
        if _work_of(with_solution(stored, solved)) != _work_of(stored):
            raise _DiffersError
        return stored

    work = (partial(solved_again, sample) for sample in read_samples(folder))
    pool = Pool(lambda _: None, job.settings.concurrency, most_faults=math.inf)
    try:
        await pool.run(f"replaying {folder.name} with today's code", work, sum(1 for _ in read_marks(folder)))
    except (_DiffersError, NotRecordedError):
        return False
    return True


def _work_of(sample: Sample) -> Any:
    """All that the method decides, as JSON holds it."""
    attempts = [
        [row.solution, row.score, row.accepted, row.tags, sample.trace if index == sample.chosen else row.trace]
        for index, row in enumerate(sample.attempts)
    ]
    usage = sorted([row.purpose, row.scope, row.calls] for row in sample.usage)
    return json.loads(dump([attempts, usage, sample.stopped_by]), parse_constant=str)
