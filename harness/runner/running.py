"""Brings a run folder up to date with a job: grades again what is stale, and solves what is missing."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from ..contracts.model import Model
from ..models.cache import CachedModel
from ..records.reading import read_run, read_samples, read_verdicts
from ..records.schema import Run, Sample, Sitting, Summary
from ..records.writing import RunFolder, Writer
from ..selection import Pick
from ..tally import Key
from .grading import Grader
from .job import Job
from .pool import Pool
from .provenance import commit, describe
from .resources import NoSandbox, Resources
from .sampling import Sampler, problem_digest

# These answer from files already, and the same request may stand for different problems.
UNCACHED = ("replay", "recorded")


def keys_of(job: Job, picks: Iterable[Pick]) -> set[Key]:
    return {(pick.id, index) for pick in picks for index in job.samples_of(pick.id)}


async def run_job(job: Job, resources: Resources) -> None:
    """Whether it ends, fails or is cancelled, run.json then tells the truth about the folder."""
    settings = job.settings
    if job.base:
        await run_job(job.base, resources)
    sandbox = (
        await resources.sandbox(job.config["sandbox"], job.launcher, job.benchmark.environment)
        if job.needs_sandbox
        else NoSandbox()
    )
    grader = Grader(job.benchmark, job.catalog, sandbox)
    folder = RunFolder(job.path, f"{settings.share.start}-of-{settings.share.step}")
    async with claimed(folder):
        folder.begin(partial(describe, job, grader.stamp))
        try:
            with folder.writer() as writer:
                await _Sitting(job, resources, grader, folder, writer).work()
        finally:
            summarise(folder, keys_of(job, job.picks))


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


def summarise(folder: RunFolder, asked: set[Key]) -> None:
    def summarised(run: Run) -> Run:
        verdicts = [correct for key, correct in read_verdicts(folder.path) if key in asked and correct is not None]
        summary = Summary.of(len(verdicts), sum(verdicts), len(asked))
        return replace(run, summary=summary, complete=summary.n == summary.asked)

    if folder.update(summarised).complete:
        folder.release_claim()  # first, or two shards that end together would each leave it to the other
        folder.compact()


class _Sitting:
    """One process's work on its shard of a run."""

    def __init__(self, job: Job, resources: Resources, grader: Grader, folder: RunFolder, writer: Writer) -> None:
        self._job = job
        self._resources = resources
        self._grader = grader
        self._folder = folder
        self._writer = writer
        self._label = f"{job.labels['method']} on {job.labels['bench']}"
        self._mine = {pick.id for pick in job.picks[job.settings.share]}
        # Stored problems outside the selection are the first shard's to grade again.
        self._others = {pick.id for pick in job.picks} - self._mine

    async def work(self) -> None:
        verdicts, stale = self._survey()
        if self._job.base:
            await self._inherit(self._job.base, verdicts.keys() - stale)
            return
        if stale:
            await self._grade((s for s in read_samples(self._job.path) if s.key in stale), len(stale))
            verdicts, _ = self._survey()
        picks = [pick for pick in self._job.order.in_rounds(self._job.picks) if pick.id in self._mine]
        missing = [(pick, i) for pick in picks for i in self._job.samples_of(pick.id) if (pick.id, i) not in verdicts]
        if missing:
            await self._solve(missing, [bool(correct) for key, correct in verdicts.items() if key[0] in self._mine])

    def _is_mine(self, sample: Sample) -> bool:
        return sample.id in self._mine or (not self._job.settings.shard and sample.id not in self._others)

    def _survey(self) -> tuple[dict[Key, bool | None], set[Key]]:
        """The verdicts of the solutions that still answer their problem, and which of those are out of date."""
        verdicts: dict[Key, bool | None] = {}
        stale: set[Key] = set()
        for sample in filter(self._is_mine, read_samples(self._job.path)):
            if sample.solution and sample.problem_digest == problem_digest(self._job.benchmark.problem(sample.id)):
                verdicts[sample.key] = sample.correct
                if sample.grading != self._grader.stamp:
                    stale.add(sample.key)
            elif sample.solution:
                reason = "The problem's text has changed since it was solved."
                self._writer.add_sample(
                    replace(sample, status="infrastructure", correct=None, reason=reason, written=time.time())
                )
        return verdicts, stale

    async def _inherit(self, base: Job, current: set[Key]) -> None:
        """An extended test set grades the base run's solutions, and makes none of its own."""
        tries = {sample.try_id for sample in read_samples(self._job.path) if sample.key in current}
        wanted = {
            sample.key
            for sample in read_samples(base.path)
            if self._is_mine(sample) and sample.correct is not None and sample.try_id not in tries
        }
        sittings = read_run(base.path).sittings
        self._folder.update(lambda run: replace(run, sittings=sittings))
        # The program already selected is graded, even where an oracle selected it.
        inherited = (
            replace(sample, attempts=tuple(replace(row, correct=None) for row in sample.attempts))
            for sample in read_samples(base.path)
            if sample.key in wanted
        )
        if wanted:
            await self._grade(inherited, len(wanted))

    async def _grade(self, samples: Iterable[Sample], count: int) -> None:
        work = (partial(self._grader.regraded, self._job.benchmark.problem(sample.id), sample) for sample in samples)
        await Pool(self._writer.add_sample, self._job.settings.concurrency).run(f"grading {self._label}", work, count)

    async def _solve(self, missing: list[tuple[Pick, int]], earlier: list[bool]) -> None:
        job = self._job
        async with AsyncExitStack() as exits:
            model = self._cached(await self._resources.model(job.config["model"], job.model))
            brought: dict[int, asyncio.Future[Model]] = {}

            async def start(own: Model) -> Model:
                exits.push_async_callback(own.close)
                await (cached := self._cached(own)).start()
                return cached

            async def prepare_model(own: Model) -> Model:
                if job.model.identity.get("back end") in UNCACHED:
                    return model
                if id(own) not in brought:
                    brought[id(own)] = asyncio.ensure_future(start(own))
                return await asyncio.shield(brought[id(own)])

            facts = dict(await model.start())
            sandbox = self._grader.sandbox
            sitting = Sitting(
                started=datetime.now(UTC).isoformat(timespec="seconds"),
                hardware=facts.pop("hardware", "unknown"),
                concurrency=job.settings.concurrency,
                sandbox=f"{sandbox.name} {sandbox.digest}" if job.needs_sandbox else "none",
                model=facts,
                commit=commit(),
            )
            self._record(sitting)
            sampler = Sampler(job, model, prepare_model, self._grader, self._writer)
            pool = Pool(self._writer.add_sample, job.settings.concurrency)
            began = time.monotonic()
            try:
                await pool.run(self._label, (partial(sampler.sample, *key) for key in missing), len(missing), earlier)
            finally:
                self._record(replace(sitting, seconds=time.monotonic() - began, solved=pool.finished))

    def _cached(self, model: Model) -> Model:
        settings = self._job.settings
        if not settings.cache or model.identity.get("back end") in UNCACHED:
            return model
        return CachedModel(model, refresh=settings.rerun)

    def _record(self, sitting: Sitting) -> None:
        self._folder.update(lambda run: replace(run, sittings=run.sittings | {self._writer.name: sitting}))
