"""What each command does. Each takes its arguments and returns the exit status, and imports only what it needs."""

from pathlib import Path

from ..contracts.config import Options
from ..errors import UsageError
from .config import compose_jobs, run_folder
from .options import BENCH, METHOD, SANDBOX, allow_only, refuse, typed_options
from .usage import DONE, INCOMPLETE

_CHOOSING = (*METHOD, "name", "experiment", "bench.tasks", "limit", "ids", "seed", "protocol", "rerun", "shard*")


def run(arguments: list[str]) -> int:
    from .launchers import is_launcher_option, launch_all
    from .sweep import plan_all, run_all

    own = [argument for argument in arguments if not is_launcher_option(argument)]
    if not (configs := compose_jobs("config", own)):
        return DONE  # Hydra has answered a flag such as --cfg
    if own == arguments and any(config["gpus"] or "url" not in config["model"] for config in configs):
        refuse(arguments, ["gpus"], "without launcher=")
    return (run_all if own == arguments else launch_all)(plan_all(configs, own), arguments)


def score(arguments: list[str]) -> int:
    from .sweep import plan_all, run_all

    allow_only(arguments, "score", *BENCH, *METHOD, *SANDBOX, "experiment")
    if not (configs := compose_jobs("score", arguments)):
        return DONE
    if all(run_folder(config, "outputs").is_dir() for config in configs):
        refuse(arguments, _CHOOSING, "on a run folder, which is graded whole and as it is")
        return max(_score_run(config, arguments) for config in configs)
    if not {"bench", "experiment"} & set(typed_options(arguments)):
        raise UsageError("score needs to know which benchmark the outputs answer; add bench=NAME.")
    for config in configs:
        config["names"]["model"] = str(config.pop("name") or _path(config, "outputs").stem)
        config["model"], config["changes"]["model"] = {}, {}
    return run_all(plan_all(configs, arguments), ["score", *arguments])


def _score_run(current: Options, arguments: list[str]) -> int:
    from ..records.account import Account
    from ..runner.regrade import regrade
    from .stored import stored_config
    from .sweep import with_resources
    from .tables import Shown, show_run

    path = run_folder(current, "outputs")
    config = stored_config(path, current, arguments, ["bench"]) | {"concurrency": current["concurrency"]}
    if not with_resources(lambda resources: regrade(path, config, resources)):
        raise KeyboardInterrupt
    account = Account.read(path)
    shown = Shown.of(path, account, account.run.selections[-1])
    show_run(shown)
    return DONE if shown.result.complete else INCOMPLETE


def report(arguments: list[str]) -> int:
    from ..claims.verdicts import Finding
    from ..report import write_report
    from .experiment import statement_of
    from .tables import say
    from .verdicts import show_findings

    allow_only(arguments, "report", "experiment")
    configs = compose_jobs("config", arguments)
    findings: list[Finding] = []
    for results_dir in dict.fromkeys(_path(config, "results_dir") for config in configs):
        stated = filter(None, [statement_of(configs, arguments)])
        say(f"Report: {write_report(results_dir, stated, findings.extend)}")
    show_findings(findings)
    return DONE


def export(arguments: list[str]) -> int:
    from ..claims.statements import keep, kept_in
    from ..records.export import export as export_runs
    from .tables import say

    allow_only(arguments, "export", "experiment")
    configs = compose_jobs("export", arguments)
    for results_dir, to in dict.fromkeys((_path(config, "results_dir"), _path(config, "to")) for config in configs):
        say(f"Exported {len(export_runs(results_dir, to))} runs to {to}.")
        for statement in kept_in(results_dir):
            keep(statement, to)
    return DONE


def check(arguments: list[str]) -> int:
    from .regression import check as run_check

    return run_check(arguments)


def doctor(arguments: list[str]) -> int:
    from .doctor import examine

    allow_only(arguments, "doctor")
    examine(arguments)
    return DONE


def _path(config: Options, option: str) -> Path:
    return Path(str(config[option])).expanduser()


BY_NAME = {command.__name__: command for command in (score, report, check, export, doctor)}
