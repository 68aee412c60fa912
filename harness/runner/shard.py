"""One process's work on its share of a run: it grades again what is stale, and solves what is missing."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from ..contracts.model import Model
from ..errors import CapReachedError
from ..models.cache import CachedModel
from ..models.replay import Recording, ReusingModel, Unfinished
from ..records.reader import read_run, read_samples
from ..records.schema import Key, Process, Run, Sample
from ..records.shortfall import cause_of
from ..records.weights import Facts, changed_weights
from ..records.writer import RunFolder, Writer
from .bill import Bill, BilledModel
from .early_stop import EarlyStop
from .grader import Grader
from .job import Job
from .order import ProblemRef
from .pool import Pool
from .provenance import commit
from .sampler import Sampler, problem_digest
from .schedule import in_rounds
from .weights_guard import ProcessRecord, WatchedModel


class Shard:
    def __init__(self, job: Job, grader: Grader, folder: RunFolder, writer: Writer) -> None:
        self._job = job
        self._grader = grader
        self._folder = folder
        self._writer = writer
        self._run = read_run(folder.path)
        self._causes: dict[Key, str] = {}
        self._finished_tries: set[str] = set()
        self._label = f"{job.labels['method']} on {job.labels['bench']}"
        self._mine = {ref.id for ref in job.problems[job.settings.share]}
        # Stored problems outside the selection are the first shard's to grade again.
        self._others = {ref.id for ref in job.problems} - self._mine

    async def complete(
        self, model: Model, known: Facts, relatives: Mapping[Path, Run], bill: Bill, first: int | None
    ) -> None:
        """Raises `OtherWeightsError` on finding that `model` is not the one that began the run."""
        verdicts, stale = self._survey()
        if stale:
            await self._grade((s for s in read_samples(self._folder.path) if s.key in stale), len(stale))
            verdicts, _ = self._survey()
        now = {ref.id for ref in self._job.problems[:first]} & self._mine
        problems = [ref for ref in in_rounds(self._job.order, self._job.problems) if ref.id in now]
        await self._solve(problems, model, known, relatives, bill, verdicts)

    async def inherit(self, base: Path) -> None:
        """An extended test set grades the base run's solutions, and makes none of its own."""
        verdicts, stale = self._survey()
        current = verdicts.keys() - stale
        tries = {sample.try_id for sample in read_samples(self._folder.path) if sample.key in current}
        wanted = set()
        for sample in filter(self._is_mine, read_samples(base)):
            if sample.correct is None:  # the base run's infrastructure error is this one's too
                self._writer.add_sample(replace(sample, solution=None, attempts=()))
            elif sample.try_id not in tries:
                wanted.add(sample.key)
        processes = read_run(base).sittings
        self._folder.update(lambda run: replace(run, sittings=processes))
        # The program already selected is graded, even where an oracle selected it.
        inherited = (
            replace(sample, attempts=tuple(replace(row, correct=None) for row in sample.attempts))
            for sample in read_samples(base)
            if sample.key in wanted
        )
        if wanted:
            await self._grade(inherited, len(wanted))

    def _is_mine(self, sample: Sample) -> bool:
        return sample.id in self._mine or (not self._job.settings.shard and sample.id not in self._others)

    def _survey(self) -> tuple[dict[Key, bool | None], set[Key]]:
        """The verdicts of the solutions that still answer their problem, and which of those are out of date."""
        verdicts: dict[Key, bool | None] = {}
        stale: set[Key] = set()
        for sample in filter(self._is_mine, read_samples(self._folder.path)):
            if sample.solution and sample.problem_digest == problem_digest(self._job.benchmark.problem(sample.id)):
                verdicts[sample.key] = sample.correct
                self._causes[sample.key] = cause_of(sample)
                self._finished_tries.add(sample.try_id)
                if sample.grading != self._grader.stamp:
                    stale.add(sample.key)
            elif sample.solution:
                reason = "The problem's text has changed since it was solved."
                self._writer.add_sample(
                    replace(sample, status="infrastructure", correct=None, reason=reason, written=time.time())
                )
        return verdicts, stale

    async def _grade(self, samples: Iterable[Sample], count: int) -> None:
        pool = Pool(self._writer.add_sample, self._job.settings.concurrency)
        await pool.run(f"grading {self._label}", self._grader.regradings(samples), count)

    async def _solve(
        self,
        problems: Sequence[ProblemRef],
        model: Model,
        known: Facts,
        relatives: Mapping[Path, Run],
        bill: Bill,
        verdicts: Mapping[Key, bool | None],
    ) -> None:
        job = self._job
        missing = [(ref, i) for ref in problems for i in job.samples_of(ref.id) if (ref.id, i) not in verdicts]
        if not missing:
            return
        earlier = [bool(correct) for key, correct in verdicts.items() if key[0] in self._mine]
        early_stop = EarlyStop(self._run, [ref.id for ref in problems if job.stops_early], self._causes)
        model = self._cached(model, bill)
        facts = {**known, **await model.start()}
        record = ProcessRecord(self._folder, self._writer.name, self._process(facts))
        unfinished = [Unfinished(self._folder.path, self._finished_tries)] if self._run.sittings else []
        if not job.traits.offline:
            usable = (
                path
                for path, run in relatives.items()
                if run.since >= self._run.since and not changed_weights(run, facts)
            )
            model = WatchedModel(ReusingModel(model, [*unfinished, *map(Recording, usable)]), record)
        async with AsyncExitStack() as exits:
            brought: dict[int, asyncio.Future[Model]] = {}

            async def start(own: Model) -> Model:
                exits.push_async_callback(own.close)
                await (watched := WatchedModel(self._cached(own, bill), record, "child ")).start()
                return watched

            async def prepare_model(own: Model) -> Model:
                if job.traits.offline:
                    return model
                if id(own) not in brought:
                    brought[id(own)] = asyncio.ensure_future(start(own))
                return await asyncio.shield(brought[id(own)])

            sampler = Sampler(job, model, prepare_model, self._grader, self._writer)

            async def solved(ref: ProblemRef, index: int) -> Sample:
                await early_stop.admit((ref.id, index))
                try:
                    return await sampler.sample(ref, index)
                except CapReachedError:
                    early_stop.give_up()
                    raise

            def store(sample: Sample) -> None:
                self._writer.add_sample(sample)
                early_stop.see(sample)

            pool = Pool(store, job.settings.concurrency, spent=bill.__str__)
            began = time.monotonic()
            try:
                await pool.run(self._label, (partial(solved, *key) for key in missing), len(missing), earlier)
            finally:
                record.finish(time.monotonic() - began, pool.finished)

    def _cached(self, model: Model, bill: Bill) -> Model:
        if self._job.traits.offline:
            return model
        billed = BilledModel(model, bill)
        return CachedModel(billed, self._run.since) if self._job.settings.cache else billed

    def _process(self, facts: Facts) -> Process:
        sandbox = self._grader.sandbox
        return Process(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            hardware=facts.get("hardware", "unknown"),
            concurrency=self._job.settings.concurrency,
            sandbox=f"{sandbox.name} {sandbox.digest}" if self._job.needs_sandbox else "none",
            model={name: value for name, value in facts.items() if name != "hardware"},
            commit=commit(),
        )
