"""Under a cap, jobs advance together, so that wherever the money ends they have done the same problems."""

from collections.abc import Sequence
from pathlib import Path

from ..records.reader import read_marks
from .job import Job
from .pool import FAULTS_IN_A_ROW
from .resources import Resources
from .run import run_job

FIRST_STAGE, GROWTH = 4, 7
CAUTION = 0.7  # the part of what is left that one stage is expected to spend


async def run_in_stages(jobs: Sequence[Job], resources: Resources) -> None:
    bill, done, step = resources.bill, 0, FIRST_STAGE
    while jobs:
        done += step
        folders = [await run_job(job, resources, first=done) for job in jobs]
        jobs = [job for job, folder in zip(jobs, folders, strict=True) if _goes_on(job, folder, done)]
        bill.require_known()
        if (used := bill.used) >= 1:
            return
        affordable = CAUTION * (1 - used) / used if used else GROWTH  # as a multiple of what is done
        step = max(1, int(done * min(affordable, GROWTH)))


def _goes_on(job: Job, folder: Path, done: int) -> bool:
    """A job whose server or sandbox is down waits for the resume."""
    if done >= len(job.problems):
        return False
    tried = {ref.id for ref in job.problems[:done]}
    return sum(mark.correct is None and mark.id in tried for mark in read_marks(folder)) < FAULTS_IN_A_ROW
