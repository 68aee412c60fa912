"""The `check` command: makes a candidate where none is named, and hands both runs to the gate."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from ..contracts.config import Options
from ..records.reader import CHECKS, read_run
from ..regression import Gate
from ..regression.baseline import Baseline, Posed
from ..runner.instantiate import construct
from ..runner.plan import plan
from ..runner.resources import Resources
from ..runner.run import run_job
from ..runner.sampler import problem_digest
from .config import compose_jobs, run_folder
from .options import BENCH, METHOD, MODEL, SANDBOX, allow_only, refuse, typed_options
from .stored import stored_config
from .sweep import prepare_folders, with_resources
from .tables import say
from .usage import DONE, REGRESSION

_STATISTICS = ("tolerance", "alpha")
_RUNNING = (*BENCH, *METHOD, *MODEL, *SANDBOX, "seed", "budget.tokens", "concurrency", "data_dir")


@dataclass(frozen=True)
class _Options(Gate):
    replay: bool


def check(arguments: list[str]) -> int:
    allow_only(arguments, "check", *_RUNNING)
    refuse(arguments, ["bench.tasks"], "on check, which takes the baseline's problems")
    configs = compose_jobs("check", arguments)
    if len(configs) > 1:
        refuse(arguments, ["markdown", "junit"], "in a sweep, where each check would write over the last")
    verdicts = [_check_one(config, arguments) for config in configs]
    return DONE if all(verdicts) else REGRESSION


def _check_one(config: Options, arguments: Sequence[str]) -> bool:
    options: _Options = construct(_Options, {field.name: config[field.name] for field in fields(_Options)})
    baseline = Baseline(run_folder(config, "baseline"))
    if config["candidate"]:
        refuse(arguments, (*_RUNNING, *["replay"] * options.replay), "beside candidate, since nothing is run")
        candidate = run_folder(config, "candidate")
        is_exact = read_run(candidate).traits.offline
    else:
        is_exact = options.replay or (baseline.run.traits.offline and "model" not in typed_options(arguments))
    if is_exact:
        refuse(arguments, _STATISTICS, "on stored outputs, where every verdict must be the same")
    if not config["candidate"]:
        candidate = _run_again(baseline, config, arguments, replay=options.replay)
    return options.passes(baseline, candidate)


def _run_again(baseline: Baseline, current: Options, arguments: Sequence[str], *, replay: bool) -> Path:
    """The baseline's configuration on the baseline's samples, in a new folder and with no response cache."""
    from_file = baseline.run.traits.imported and not replay and "model" not in typed_options(arguments)
    is_live = not (replay or from_file)
    if not is_live:
        refuse(arguments, MODEL, "on stored outputs, which ask no model")
    config = stored_config(baseline.folder, current, arguments, ["bench", "method", *["model"] * is_live])
    config |= {"results_dir": str(Path(current["results_dir"]) / CHECKS / str(time.time_ns())), "cache": False}
    config["stop_early"] = False  # a model that has stopped answering is a regression
    config["bench"]["tasks"] = None
    if not from_file:
        config["outputs"] = None
    if replay:
        config["model"] = {"_target_": "harness.models.replay.ReplayModel", "run": str(baseline.folder)}
    jobs = [
        plan(config | {"samples": samples, "ids": [id_ for id_, depth in baseline.depths.items() if depth >= samples]})
        for samples in sorted(set(baseline.depths.values()), reverse=True)
    ]
    benchmark = jobs[0].benchmark
    problems = {
        problem.id: Posed.of(problem_digest(problem), problem.statement, benchmark.reference(problem.id))
        for problem in map(benchmark.problem, baseline.depths)
    }
    baseline.require_same_problems(config["names"]["bench"], problems)
    prepare_folders(jobs)
    folders = []

    async def work(resources: Resources) -> None:
        folders.extend([await run_job(job, resources) for job in jobs])

    if not with_resources(work):
        raise KeyboardInterrupt
    say(f"Candidate: {folders[-1]}")
    return folders[-1]
