"""Under a cap, jobs advance together, so that wherever the money ends they have done the same problems."""

from collections.abc import Sequence

from .job import Job
from .resources import Resources
from .run import run_job

FIRST_STAGE, GROWTH = 4, 7
CAUTION = 0.7  # the part of what is left that one stage is expected to spend


async def run_in_stages(jobs: Sequence[Job], resources: Resources) -> None:
    bill, done, step = resources.bill, 0, FIRST_STAGE
    while waiting := [job for job in jobs if len(job.problems) > done]:
        done += step
        for job in waiting:
            await run_job(job, resources, first=done)
        bill.require_known()
        if (used := bill.used) >= 1:
            return
        affordable = CAUTION * (1 - used) / used if used else GROWTH  # as a multiple of what is done
        step = max(1, int(done * min(affordable, GROWTH)))
