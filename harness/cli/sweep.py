"""Runs the jobs of one command in this process, and prints what came of them."""

import asyncio
import shlex
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing

from ..contracts.config import Options
from ..digests import digest
from ..errors import UsageError
from ..models.cache import forget
from ..paths import make_folder
from ..records.account import Account
from ..runner.job import Job
from ..runner.plan import UnsuitedError, plan, require_sampling
from ..runner.resources import Resources
from ..runner.resume import latest_folder, set_aside
from ..runner.run import run_job
from .tables import Shown, say, show_comparison, show_run
from .usage import DONE, INCOMPLETE


def plan_all(configs: Sequence[Options]) -> list[Job]:
    """In the order of their models, so that each is loaded once."""
    jobs, now = [], time.time()
    for config in configs:
        try:
            jobs.append(plan(config | {"since": now} if config["rerun"] else config))
            require_sampling(jobs[-1])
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


def prepare_folders(jobs: Sequence[Job]) -> None:
    """Before any model loads: each can be written to, and holds no run that rerun=true replaces."""
    for job in filter(None, [*jobs, *(job.base for job in jobs)]):
        make_folder(job.path.parent, "set results_dir to a folder you can write to")
        if job.settings.rerun:
            set_aside(job)
            forget(job.model, job.settings.since)


def run_all(jobs: Sequence[Job], arguments: Sequence[str]) -> int:
    for launcher in {digest(job.config["sandbox"]): job.launcher for job in jobs if job.needs_sandbox}.values():
        launcher.check()
    prepare_folders(jobs)
    begun: list[Job] = []

    async def work(resources: Resources) -> None:
        for job in jobs:
            begun.append(job)
            await run_job(job, resources)

    ended = with_resources(work)
    return show_results(begun, arguments, ended=ended)


def show_results(jobs: Sequence[Job], arguments: Sequence[str], *, ended: bool = True) -> int:
    distinct = dict.fromkeys((latest_folder(job), job.selection) for job in jobs)
    shown = [Shown.of(path, Account.read(path), selection) for path, selection in distinct if path]
    for each in shown:
        show_run(each)
    if len(shown) > 1:
        show_comparison(shown)
    if ended and len(shown) == len(distinct) and all(each.result.complete for each in shown):
        return DONE
    resumed = [argument for argument in arguments if argument.lower() != "rerun=true"]
    say(f"\nIncomplete. To resume: {shlex.join([_python(), '-m', 'harness', *resumed])}")
    return INCOMPLETE


def _python() -> str:
    return sys.orig_argv[0] if "harness" in sys.orig_argv else "python"
