"""Takes a job to its run folder, and leaves that folder's summary true."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..account import Account
from ..errors import UsageError
from ..records.reading import read_marks, read_run
from ..records.schema import Run
from ..records.weights import Facts, weight_facts
from ..records.writing import RunFolder
from .folders import choose_extension, choose_folder
from .grading import Grader
from .job import Job
from .provenance import describe
from .reproduction import reproduces
from .resources import NoSandbox, Resources
from .shard import Shard
from .watching import OtherWeightsError

MOST_SWITCHES = 3  # of weights within one job; by then the name stands for several models at once


async def run_job(job: Job, resources: Resources) -> Path:
    """Returns the run's folder. Whether it ends, fails or is cancelled, run.json then tells the truth about it."""
    base = await run_job(job.base, resources) if job.base else None
    sandbox = (
        await resources.sandbox(job.config["sandbox"], job.launcher, job.benchmark.environment)
        if job.needs_sandbox
        else NoSandbox()
    )
    grader = Grader(job.benchmark, job.catalog, sandbox, job.grading_code)
    if base:
        path = await choose_extension(job, base, grader.stamp)
        await _continue(job, grader, path, partial(Shard.inherit, base=base))
        return path
    model = await resources.model(job.config["model"], job.model)
    facts: Facts = await model.peek() if hasattr(model, "peek") else {}
    since = job.settings.since
    for _ in range(MOST_SWITCHES + 1):
        path, relatives = await choose_folder(job, facts, since, grader.stamp, partial(reproduces, job, sandbox))
        try:
            await _continue(job, grader, path, partial(Shard.complete, model=model, known=facts, relatives=relatives))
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


async def _continue(job: Job, grader: Grader, path: Path, work: Callable[[Shard], Awaitable[None]]) -> None:
    folder = RunFolder(path, f"{job.settings.share.start}-of-{job.settings.share.step}")
    async with claimed(folder):
        earlier = read_run(path)
        if earlier.code != job.code and not job.base:
            raise OtherWeightsError({})  # another command has taken it over while this one waited
        folder.begin(partial(describe, job, grader.stamp))
        try:
            with folder.writer() as writer:
                await work(Shard(job, grader, folder, writer))
        except OtherWeightsError:
            folder.update(lambda run: replace(run, selections=earlier.selections))
            raise
        finally:
            summarise(folder)


@asynccontextmanager
async def claimed(folder: RunFolder) -> AsyncIterator[None]:
    announced = False
    while not folder.try_claim():
        if not announced:
            print(f"Another command is writing {folder.path}; waiting for it.", file=sys.stderr)
            announced = True
        await asyncio.sleep(0.2)
    try:
        yield
    finally:
        folder.release_claim()


def summarise(folder: RunFolder) -> None:
    def summarised(run: Run) -> Run:
        account = Account(run, read_marks(folder.path))
        latest = account.asked_by(run.selections[-1])
        return replace(
            run, summary=latest.summary, headline=latest.accuracy, complete=latest.complete, rows=len(account.marks)
        )

    if folder.update(summarised).complete:
        folder.release_claim()  # first, or two shards that end together would each leave it to the other
        folder.compact()
