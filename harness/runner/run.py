"""Takes a job to its run folder, and has its shard worked through."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..errors import UsageError
from ..records.schema import Run
from ..records.weights import Facts, weight_facts
from ..records.writer import RunFolder
from .grader import Grader
from .job import Job
from .lifecycle import writing_to
from .provenance import describe
from .reproduction import reproduces
from .resources import Resources
from .resume import choose_extension, choose_folder
from .shard import Shard
from .weights_guard import OtherWeightsError

MOST_SWITCHES = 3  # of weights within one job; by then the name stands for several models at once


async def run_job(job: Job, resources: Resources, first: int | None = None) -> Path:
    """Returns the run's folder. Whether it ends, fails or is cancelled, run.json then tells the truth about it.

    Only the `first` so many of its problems are solved for now.
    """
    base = await run_job(job.base, resources, first) if job.base else None
    await prepare_exemplars(job, resources)
    model = await resources.model(job.config["model"], job.model)
    facts: Facts = await model.peek() if hasattr(model, "peek") and not base else {}
    sandbox = await resources.sandbox(job.config["sandbox"], job.benchmark, needed=job.needs_sandbox)
    grader = Grader(job.benchmark, job.catalog, sandbox, job.grading_code)
    if base:
        path = await choose_extension(job, base, grader.stamp)
        await _continue(job, grader, path, partial(Shard.inherit, base=base))
        return path
    since = job.settings.since
    for _ in range(MOST_SWITCHES + 1):
        path, relatives = await choose_folder(job, facts, since, grader.stamp, partial(reproduces, job, sandbox))
        resources.bill.include(path, model)
        work = partial(Shard.complete, model=model, known=facts, relatives=relatives, bill=resources.bill, first=first)
        try:
            await _continue(job, grader, path, work)
        except OtherWeightsError as error:
            facts = {**facts, **weight_facts(error.facts)}
            if any(name.endswith("snapshot") for name in facts):
                since = time.time()  # the cache may not know yet
        else:
            return path
    raise UsageError(
        f"The server keeps changing the model behind {job.labels['model']}; "
        "name a single one, or accept the mixture with model.notice_changes=false."
    )


async def prepare_exemplars(job: Job, resources: Resources) -> None:
    """Before a model loads, since running them may show a mistake."""
    for problem in job.with_own_exemplars if hasattr(job.method, "prepare_exemplars") else ():
        sandbox = await resources.sandbox(job.config["sandbox"], job.benchmark, needed=job.needs_sandbox)
        await job.method.prepare_exemplars(problem, sandbox)  # type: ignore[attr-defined]


async def _continue(job: Job, grader: Grader, path: Path, work: Callable[[Shard], Awaitable[None]]) -> None:
    folder = RunFolder(path, f"{job.settings.share.start}-of-{job.settings.share.step}")

    def begun(earlier: Run) -> Run:
        if earlier.code != job.code and not job.base:
            raise OtherWeightsError({})  # another command has taken it over while this one waited
        return describe(job, grader.stamp, earlier)

    async with writing_to(folder, begun) as (earlier, writer):
        try:
            await work(Shard(job, grader, folder, writer))
        except OtherWeightsError:
            folder.update(lambda run: replace(run, selections=earlier.selections))
            raise
