"""Runs the jobs of one command in this process, and prints what came of them."""

import asyncio
import shlex
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from itertools import takewhile

from ..digests import digest
from ..errors import UsageError
from ..records.reading import RUN, read_run, read_samples, read_verdicts
from ..records.writing import RunFolder
from ..runner.job import Job, UnsuitedError, plan
from ..runner.resources import Resources
from ..runner.running import keys_of, run_job
from ..tally import Tally
from .composing import Config
from .tables import Result, say, show_comparison, show_run
from .usage import DONE, INCOMPLETE


def plan_all(configs: Sequence[Config]) -> list[Job]:
    """In the order of their models, so that each is loaded once."""
    jobs = []
    for config in configs:
        try:
            jobs.append(plan(config))
        except UnsuitedError as reason:
            if len(configs) == 1:
                raise
            say(f"Skipped: {reason}")
    if not jobs:
        raise UsageError("No method of this sweep suits its benchmarks and models; see the reasons above.")
    models = [digest(job.config["model"]) for job in jobs]
    return sorted(jobs, key=lambda job: models.index(digest(job.config["model"])))


def with_resources(work: Callable[[Resources], Awaitable[object]]) -> bool:
    """Run `work` in this process's one event loop. False if Ctrl-C or a scheduler's SIGTERM stopped it."""

    async def main() -> None:
        task = asyncio.current_task()
        assert task is not None
        if handler == signal.SIG_DFL:  # a launcher's own handler knows better: it queues the job again
            signal.signal(signal.SIGTERM, lambda *_: task.get_loop().call_soon_threadsafe(task.cancel))
        async with aclosing(Resources()) as resources:
            await work(resources)

    handler = signal.getsignal(signal.SIGTERM)
    try:
        asyncio.run(main())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return False
    finally:
        if handler == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, handler)
    return True


def set_aside_reruns(jobs: Sequence[Job]) -> None:
    for path in {each.path for job in jobs for each in (job, job.base) if each and job.settings.rerun}:
        RunFolder(path).set_aside()


def run_all(jobs: Sequence[Job], arguments: Sequence[str]) -> int:
    for launcher in {digest(job.config["sandbox"]): job.launcher for job in jobs if job.needs_sandbox}.values():
        launcher.check()
    set_aside_reruns(jobs)
    begun: list[Job] = []

    async def work(resources: Resources) -> None:
        for job in jobs:
            begun.append(job)
            await run_job(job, resources)

    ended = with_resources(work)
    return show_results(begun, arguments, ended=ended)


def show_results(jobs: Sequence[Job], arguments: Sequence[str], *, ended: bool = True) -> int:
    distinct = {(job.path, job.selection): job for job in jobs if (job.path / RUN).exists()}
    results = [_result(job) for job in distinct.values()]
    for result in results:
        show_run(result)
    if len(results) > 1:
        show_comparison(results)
    if ended and results and not any(result.partial for result in results):
        return DONE
    resumed = [argument for argument in arguments if argument.lower() != "rerun=true"]
    say(f"\nIncomplete. To resume: {shlex.join([_python(), '-m', 'harness', *resumed])}")
    return INCOMPLETE


def _result(job: Job) -> Result:
    """A stopped run is shown up to its first gap in the seeded order: what finished sooner is no fair sample."""
    run = read_run(job.path)
    asked = keys_of(job, job.picks)
    if run.complete and run.selections[-1] == job.selection:
        return Result(job.path, run, Tally(read_samples(job.path), asked))
    verdicts = dict(read_verdicts(job.path))
    finished = {key for key, correct in verdicts.items() if correct is not None}
    fair = keys_of(job, takewhile(lambda pick: keys_of(job, [pick]) <= verdicts.keys(), job.picks))
    tally = Tally((sample for sample in read_samples(job.path) if sample.key in fair or sample.correct is None), asked)
    return Result(job.path, run, tally, stored_beyond=len(finished & asked - fair))


def _python() -> str:
    return sys.orig_argv[0] if "harness" in sys.orig_argv else "python"
