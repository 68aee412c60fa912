"""Hands the shards of planned jobs to one of Hydra's launchers. The harness has no scheduler of its own."""

import os
import sys
import time
import traceback
import uuid
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from omegaconf import DictConfig

from ..contracts.config import Options
from ..errors import BugError, InfrastructureError, UsageError
from ..paths import is_disk_full
from ..records.redaction import remember, scrubbed, secrets_in
from ..records.writer import RunFolder
from ..runner.bill import Bill
from ..runner.job import Job
from ..runner.lifecycle import summarise
from ..runner.plan import plan
from ..runner.resume import latest_folder
from ..runner.run import run_job
from .config import run_hydra
from .event_loop import with_resources
from .literals import quoted
from .outcome import Outcome
from .sweep import Sweep

EXTRAS = {"ray": ("ray", "ray"), "slurm": ("submitit", "slurm"), "local": ("submitit", "slurm")}


def launch_all(sweep: Sweep, options: Sequence[str]) -> Outcome:
    for name, (module, extra) in EXTRAS.items():
        if f"launcher={name}" in options and not find_spec(module):
            raise UsageError(f'launcher={name} is not installed; run: pip install ".[{extra}]"')
    for option, _ in (secret for job in sweep.jobs for secret in secrets_in(job.config)):
        raise UsageError(f"A launcher would write {option} to its files; put the key in OPENAI_API_KEY or HF_TOKEN.")
    sweep.begin()
    _launch(sweep.jobs, options, sweep.bill())
    if controls := [control for job in sweep.jobs for control in sweep.control_after(job)]:
        _launch(controls, options, sweep.bill(controls))
    return Outcome([*sweep.jobs, *controls], sweep.statement, sweep.bill(controls))


def _launch(jobs: Sequence[Job], options: Sequence[str], bill: Bill) -> None:
    settings = jobs[0].settings
    shards = [_shard_config(job, shard) for job in jobs for shard in job.settings.shards_asked]
    working_dir, import_path = Path.cwd(), list(sys.path)

    def run_shard(launched: DictConfig) -> None:
        os.chdir(working_dir)
        sys.path[:] = import_path
        _run_shard(shards[launched.job], Bill(cap, shared))

    logs = settings.results_dir.expanduser().absolute() / "launches" / time.strftime("%Y%m%d-%H%M%S")
    cap, shared = bill.cap, logs / f"spent-{uuid.uuid4().hex[:8]}.json" if bill.cap else None
    if shared:
        logs.mkdir(parents=True, exist_ok=True)
        bill.share_through(shared)
    sweep = ["-m", f"job=range({len(shards)})", f"gpus={settings.gpus}", f"hydra.sweep.dir={quoted(str(logs))}"]
    print(f"Launching {len(shards)} jobs; the launcher's files are in {logs}.", file=sys.stderr)
    try:
        run_hydra("launch", [*sweep, *options], run_shard)
    except (UsageError, BugError):
        raise
    except Exception as error:  # each launcher has its own errors for a lost job, and the records tell the rest
        print(f"The launcher reports {type(error).__name__}: {error}", file=sys.stderr)
    for path in filter(None, (latest_folder(each) for job in jobs for each in (job.base, job) if each)):
        summarise(RunFolder(path))


def _run_shard(config: Options, bill: Bill) -> None:
    remember(dict(os.environ))
    try:
        job = plan(config)
        with_resources(lambda resources: run_job(job, resources), bill)
    except Exception as error:
        if isinstance(error, UsageError | InfrastructureError) or is_disk_full(error):
            raise
        raise BugError(scrubbed(traceback.format_exc())) from None


def _shard_config(job: Job, shard: int) -> Options:
    # The response cache is SQLite, which is not safe in a home folder that many nodes share.
    cache = job.settings.cache and "HARNESS_CACHE" in os.environ
    return {**job.config, "shard": shard, "cache": cache, "rerun": False}
