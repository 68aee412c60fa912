"""The `check` command: hands a baseline and its candidate to the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from ..contracts.config import Options
from ..records.reader import read_run
from ..regression import Gate
from ..regression.baseline import Baseline
from ..runner.instantiate import construct
from .config import compose_jobs, run_folder
from .options import BENCH, METHOD, MODEL, SANDBOX, allow_only, refuse, typed_options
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
        from .candidate import run_again  # with the whole runner

        candidate = run_again(baseline, config, arguments, replay=options.replay)
    return options.passes(baseline, candidate)
