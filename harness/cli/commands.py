"""What each command does. Each takes its arguments and returns the exit status."""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ..building import construct
from ..errors import UsageError
from ..records.reading import CHECKS, read_run, read_samples
from ..runner.job import plan
from ..runner.regrading import on_this_machine, regrade
from ..runner.resources import Resources
from ..runner.running import run_job
from ..tally import Key, Tally
from .composing import Config, compose_jobs
from .launching import is_launcher_option, launch_all
from .sweeping import plan_all, run_all, with_resources
from .tables import Result, say, show_run
from .usage import DONE, INCOMPLETE, REGRESSION


def run(arguments: list[str]) -> int:
    own = [argument for argument in arguments if not is_launcher_option(argument)]
    if not (configs := compose_jobs("config", own)):
        return DONE  # Hydra has answered a flag such as --cfg
    return (run_all if own == arguments else launch_all)(plan_all(configs), arguments)


def score(arguments: list[str]) -> int:
    configs = compose_jobs("score", arguments)
    if len(configs) == 1 and _path(configs[0], "outputs").is_dir():
        return _score_run(configs[0])
    if not any(argument.startswith(("bench=", "experiment=")) for argument in arguments):
        raise UsageError("score needs to know which benchmark the outputs answer; add bench=NAME.")
    for config in configs:
        config["names"]["model"] = str(config.pop("name") or _path(config, "outputs").stem)
        config["model"], config["changes"]["model"] = {}, {}
    return run_all(plan_all(configs), ["score", *arguments]) if configs else DONE


def _score_run(config: Config) -> int:
    path = _path(config, "outputs")
    asked: set[Key] = set()

    async def work(resources: Resources) -> None:
        asked.update(await regrade(path, config, resources))

    if not with_resources(work):
        raise KeyboardInterrupt
    result = Result(path, read_run(path), Tally(read_samples(path), asked))
    show_run(result)
    return INCOMPLETE if result.partial else DONE


def report(arguments: list[str]) -> int:
    from ..report import write_report

    for config in compose_jobs("config", arguments):
        say(f"Report: {write_report(_path(config, 'results_dir'))}")
    return DONE


def export(arguments: list[str]) -> int:
    from ..records.export import export as export_runs

    for config in compose_jobs("export", arguments):
        say(f"Exported {len(export_runs(_path(config, 'results_dir'), _path(config, 'to')))} runs to {config['to']}.")
    return DONE


@dataclass(frozen=True)
class _Gate:
    baseline: Path
    candidate: Path | None
    replay: bool
    tolerance: Annotated[float, Field(ge=0, lt=1)]
    alpha: Annotated[float, Field(gt=0, lt=1)]
    markdown: Path | None
    junit: Path | None


def check(arguments: list[str]) -> int:
    from ..gate import check as passes

    status = DONE
    for config in compose_jobs("check", arguments):
        gate: _Gate = construct(_Gate, {field.name: config[field.name] for field in fields(_Gate)})
        candidate = gate.candidate or _run_again(gate, config)
        options = {"markdown": gate.markdown, "junit": gate.junit}
        if not passes(gate.baseline, candidate, tolerance=gate.tolerance, alpha=gate.alpha, **options):
            status = REGRESSION
    return status


def _run_again(gate: _Gate, current: Config) -> Path:
    """The baseline's configuration on the baseline's problems, in a new folder and with no response cache."""
    keys = [sample.key for sample in read_samples(gate.baseline)]
    config = on_this_machine(read_run(gate.baseline).config, current) | {
        "results_dir": str(_path(current, "results_dir") / CHECKS / str(time.time_ns())),
        "cache": False,
        "limit": None,
        "ids": sorted({problem_id for problem_id, _ in keys}),
        "samples": max((index for _, index in keys), default=0) + 1,
    }
    if gate.replay:
        config["model"] = {"_target_": "harness.models.replay.ReplayModel", "run": str(gate.baseline)}
    job = plan(config)
    with_resources(lambda resources: run_job(job, resources))
    say(f"Candidate: {job.path}")
    return job.path


def doctor(arguments: list[str]) -> int:
    from .doctor import examine

    for config in compose_jobs("config", arguments):
        examine(config, arguments)
    return DONE


def _path(config: Config, option: str) -> Path:
    return Path(str(config[option])).expanduser()


BY_NAME: dict[str, Callable[[list[str]], int]] = {
    command.__name__: command for command in (score, report, check, export, doctor)
}
