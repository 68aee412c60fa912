"""Makes the candidate for `check`, where none is named."""

import time
from collections.abc import Sequence
from pathlib import Path

from ..contracts.config import Options
from ..records.reader import CHECKS
from ..regression.baseline import Baseline, Posed
from ..runner.plan import plan
from ..runner.resources import Resources
from ..runner.run import run_job
from ..runner.sampler import problem_digest
from .event_loop import with_resources
from .options import MODEL, refuse, typed_options
from .stored import stored_config
from .sweep import prepare_folders
from .tables import say


def run_again(baseline: Baseline, current: Options, arguments: Sequence[str], *, replay: bool) -> Path:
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
