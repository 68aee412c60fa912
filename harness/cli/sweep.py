"""Runs the jobs of one command in this process, and prints what came of them."""

import asyncio
import shlex
import signal
import sys
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from ..claims.statements import Statement, keep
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
from ..runner.settings import SWEEP
from ..text import plural, some
from .controls import control_config, plan_control
from .experiment import statement_of, wants_control
from .tables import Shown, say, show_comparison, show_run
from .usage import DONE, INCOMPLETE


@dataclass
class Sweep:
    jobs: list[Job]
    statement: Statement | None
    controls: dict[int, Options]  # by the `id` of the job; each is planned when that has run

    def control_after(self, job: Job) -> list[Job]:
        control = plan_control(job, self.controls[id(job)]) if id(job) in self.controls else None
        if control and job.settings.rerun:
            set_aside(control)
        return [control] if control else []

    def begin(self) -> None:
        """Claims are stored before any run, and the extent is said while it can still be changed."""
        prepare_folders(self.jobs)
        for results_dir in {job.settings.results_dir.expanduser() for job in self.jobs}:
            self.statement = self.statement and keep(self.statement, results_dir)
        jobs = [job for job in self.jobs for _ in range(1 + (id(job) in self.controls))]
        if len(jobs) > 1:
            controls = f" ({plural(len(self.controls), 'control')} among them)" * bool(self.controls)
            problems = plural(sum(len(job.problems) for job in jobs), "problem")
            say(f"Ahead: {len(jobs)} jobs{controls} and {problems} in all; any that are finished are not run again.")


def plan_all(configs: Sequence[Options], arguments: Sequence[str]) -> Sweep:
    """In the order of their models, so that each is loaded once."""
    statement = statement_of(configs, arguments)
    jobs, controlled, now = [], [], time.time()
    for config in configs:
        try:
            jobs.append(plan(config | {"since": now} if config["rerun"] else config))
            require_sampling(jobs[-1])
            controlled += [jobs[-1]] if wants_control(config) and not jobs[-1].traits.imported else []
        except UnsuitedError as reason:
            if len(configs) == 1:
                raise
            say(f"Skipped: {reason}")
    if not jobs:
        raise UsageError("No method of this sweep suits its benchmarks and models; see the reasons above.")
    if configs[0][SWEEP]["control"] is True:  # for those that have one, if any does
        controlled = [job for job in controlled if job.traits.control] or controlled
    models = [digest(job.config["model"]) for job in jobs]
    jobs.sort(key=lambda job: models.index(digest(job.config["model"])))
    return Sweep(jobs, statement, {id(job): control_config(job, arguments) for job in controlled})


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


def run_all(sweep: Sweep, arguments: Sequence[str]) -> int:
    for launcher in {digest(job.config["sandbox"]): job.launcher for job in sweep.jobs if job.needs_sandbox}.values():
        launcher.check()
    sweep.begin()
    begun: list[Job] = []

    async def work(resources: Resources) -> None:
        waiting = deque(sweep.jobs)
        while waiting:
            begun.append(job := waiting.popleft())
            await run_job(job, resources)
            waiting.extendleft(sweep.control_after(job))

    ended = with_resources(work)
    return show_results(begun, sweep.statement, arguments, ended=ended)


def show_results(
    jobs: Sequence[Job], statement: Statement | None, arguments: Sequence[str], *, ended: bool = True
) -> int:
    shown = _shown(jobs)
    for each in shown:
        show_run(each)
    if len(shown) > 1:
        show_comparison(shown)
    if statement or (len(shown) > 1 and any(each.run.traits.control for each in shown)):
        _show_verdicts([*shown, *_shown([job.base for job in jobs if job.base])], statement)
    if ended and all(map(latest_folder, jobs)) and all(each.result.complete for each in shown):
        return DONE
    resumed = [argument for argument in arguments if argument.lower() != "rerun=true"]
    say(f"\nIncomplete. To resume: {shlex.join([_python(), '-m', 'harness', *resumed])}")
    return INCOMPLETE


def _shown(jobs: Sequence[Job]) -> list[Shown]:
    distinct = dict.fromkeys((latest_folder(job), job.selection) for job in jobs)
    return [Shown.of(path, Account.read(path), selection) for path, selection in distinct if path]


def _show_verdicts(shown: Sequence[Shown], statement: Statement | None) -> None:
    """On finished runs only: a verdict on part of one would invite stopping when it looks good."""
    from ..claims.controls import with_controls
    from ..claims.measured import over_seeds
    from ..claims.verdicts import judge
    from .verdicts import show_controls, show_findings

    finished = {(each.path, each.result.keys): each.measured for each in shown if each.result.complete and each.n}
    results = over_seeds(finished.values())
    show_controls(with_controls(results))
    if statement:
        findings = judge(statement, results)
        tested = {finding.claim.subject for finding in findings}
        if untested := [str(each.claim) for each in statement.claims if each.claim.subject not in tested]:
            say(f"\nNo verdict without finished runs of both methods: {some([*dict.fromkeys(untested)], 12)}.")
        show_findings(findings)


def _python() -> str:
    return sys.orig_argv[0] if "harness" in sys.orig_argv else "python"
