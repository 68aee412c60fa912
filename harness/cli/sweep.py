"""The jobs of one command: plans them, and runs them in this process."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from ..claims.statements import Statement, keep
from ..contracts.config import Options
from ..digests import digest
from ..errors import UsageError
from ..models.cache import forget
from ..paths import make_folder
from ..runner.bill import Bill, Cap
from ..runner.first_request import first_request
from ..runner.instantiate import construct
from ..runner.job import Job
from ..runner.plan import UnsuitedError, plan, require_sampling
from ..runner.resources import Resources
from ..runner.resume import latest_folder, set_aside
from ..runner.run import run_job
from ..runner.settings import SWEEP
from ..runner.stages import run_in_stages
from ..text import plural
from .controls import control_config, plan_control
from .event_loop import with_resources
from .experiment import statement_of, wants_control
from .outcome import Outcome
from .tables import say


@dataclass
class Sweep:
    jobs: list[Job]
    statement: Statement | None
    controls: dict[int, Options]  # by the `id` of the job; each is planned when that has run
    cap: Cap

    def control_of(self, job: Job) -> list[Job]:
        control = plan_control(job, self.controls[id(job)]) if id(job) in self.controls else None
        return [control] if control else []

    def control_after(self, job: Job) -> list[Job]:
        controls = self.control_of(job)
        for control in controls if job.settings.rerun else ():
            set_aside(control)
        return controls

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

    def bill(self, controls: Sequence[Job] | None = None) -> Bill:
        """Under a cap, with what the runs of its jobs and controls have spent so far."""
        bill = Bill(self.cap)
        if self.cap:
            kept = (control for job in self.jobs if not job.settings.rerun for control in self.control_of(job))
            for job in (*self.jobs, *(kept if controls is None else controls)):
                bill.include(latest_folder(job.base or job), job.model)
        return bill


def plan_all(configs: Sequence[Options], arguments: Sequence[str], *, to_run: bool = True) -> Sweep:
    """In the order of their models, so that each is loaded once."""
    statement = statement_of(configs, arguments)
    jobs, controlled, now = [], [], time.time()
    for config in configs:
        try:
            jobs.append(plan(config | {"since": now} if config["rerun"] else config, to_run=to_run))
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
    return Sweep(jobs, statement, {id(job): control_config(job, arguments) for job in controlled}, _cap(configs, jobs))


def _cap(configs: Sequence[Options], jobs: Sequence[Job]) -> Cap:
    first, *others = (config[SWEEP]["cap"] for config in configs)
    if any(other != first for other in others):
        raise UsageError("A cap holds for the whole command; give budget.total_cost or budget.total_tokens one value.")
    cap: Cap = construct(Cap, first, "budget.")
    models = (model for job in jobs for model in (job.model, *getattr(job.method, "__dict__", {}).values()))
    if cap.total_cost and not any(hasattr(model, "cost_of") for model in models):
        raise UsageError("Option budget.total_cost has no effect, as only a server charges; use budget.total_tokens.")
    return cap


def prepare_folders(jobs: Sequence[Job]) -> None:
    """Before any model loads: each can be written to, and holds no run that rerun=true replaces."""
    for job in filter(None, [*jobs, *(job.base for job in jobs)]):
        make_folder(job.path.parent, "set results_dir to a folder you can write to")
        if job.settings.rerun:
            set_aside(job)
            forget(job.model, job.settings.since)


def run_all(sweep: Sweep) -> Outcome:
    for launcher in {digest(job.config["sandbox"]): job.launcher for job in sweep.jobs if job.needs_sandbox}.values():
        launcher.check()
    sweep.begin()
    begun: list[Job] = []

    async def in_turn(resources: Resources) -> None:
        waiting = deque(sweep.jobs)
        while waiting:
            begun.append(job := waiting.popleft())
            await run_job(job, resources)
            waiting.extendleft(sweep.control_after(job))

    async def together(resources: Resources) -> None:
        begun.extend(sweep.jobs)
        await run_in_stages(sweep.jobs, resources)
        begun.extend(controls := [control for job in sweep.jobs for control in sweep.control_after(job)])
        await run_in_stages(controls, resources)

    async def work(resources: Resources) -> None:
        for job in (job for job in sweep.jobs if job.replacements.identity):  # some mistakes show only in use
            await first_request(job, job.benchmark.problem(job.problems[0].id), resources)
        await (together if sweep.cap else in_turn)(resources)

    ended = with_resources(work, bill := sweep.bill())
    return Outcome(begun, sweep.statement, bill, interrupted=not ended)
