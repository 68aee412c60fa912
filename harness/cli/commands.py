"""What each command does. Each takes its arguments and returns the exit status, and imports only what it needs."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from ..contracts.config import Options
from ..errors import UsageError
from ..records.reader import RUN
from .config import compose_jobs, run_folder
from .options import BENCH, METHOD, SANDBOX, allow_only, is_launcher_option, refuse, typed_options
from .usage import DONE, INCOMPLETE

if TYPE_CHECKING:
    from .outcome import Outcome
    from .sweep import Sweep

_CHOOSING = (
    *METHOD,
    "name",
    "experiment",
    "bench.tasks",
    "limit",
    "ids",
    "seed",
    "protocol",
    "rerun",
    "shard*",
    "requests",
)


def run(arguments: list[str]) -> int:
    from .outcome import show_outcome
    from .sweep import plan_all

    if not (configs := compose_run(arguments)):
        return DONE  # Hydra has answered a flag such as --cfg
    return show_outcome(carry_out(plan_all(configs, arguments), arguments), arguments)


def compose_run(arguments: list[str]) -> list[Options]:
    own = [argument for argument in arguments if not is_launcher_option(argument)]
    configs = compose_jobs("config", own)
    if own == arguments and any(config["gpus"] or "url" not in config["model"] for config in configs):
        refuse(arguments, ["gpus"], "without launcher=")
    return configs


def carry_out(sweep: "Sweep", arguments: list[str]) -> "Outcome":
    from .launchers import launch_all
    from .sweep import run_all

    options = list(filter(is_launcher_option, arguments))
    return launch_all(sweep, options) if options else run_all(sweep)


def score(arguments: list[str]) -> int:
    from ..inputs.logs import logs_in
    from .differences import show_differences
    from .outcome import show_outcome
    from .sweep import plan_all, run_all

    allow_only(arguments, "score", *BENCH, *METHOD, *SANDBOX, "experiment")
    refuse(arguments, ["method.prompts", "method.exemplars"], "on score, which asks no model")
    if not (configs := compose_jobs("score", arguments)):
        return DONE
    folders = (run_folder(config, "outputs") for config in configs)
    if all(folder.is_dir() and ((folder / RUN).exists() or not logs_in(folder)) for folder in folders):
        refuse(arguments, _CHOOSING, "on a run folder, which is graded whole and as it is")
        return max(_score_run(config, arguments) for config in configs)
    if not {"bench", "experiment"} & set(typed_options(arguments)):
        raise UsageError("score needs to know which benchmark the outputs answer; add bench=NAME.")
    for config in configs:
        config["names"]["model"] = str(config.pop("name") or _path(config, "outputs").absolute().stem)
        config["model"], config["changes"]["model"] = {}, {}
    outcome = run_all(plan_all(configs, arguments))
    status = show_outcome(outcome, ["score", *arguments])
    show_differences(outcome)
    return status


def _score_run(current: Options, arguments: list[str]) -> int:
    from ..records.account import Account
    from ..runner.regrade import regrade
    from .event_loop import with_resources
    from .stored import stored_config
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


def figures(arguments: list[str]) -> int:
    from ..report.paper import Choice, write_paper_figures
    from ..runner.instantiate import construct
    from .tables import say

    allow_only(arguments, "figures", "experiment")
    for config in compose_jobs("figures", arguments)[:1]:
        choice = construct(Choice, {field.name: config[field.name] for field in fields(Choice)})
        results_dir = _path(config, "results_dir")
        to = _path(config, "to") if config["to"] else results_dir / "figures"
        for figure in write_paper_figures(results_dir, to, choice):
            say(str(to / f"{figure.name}.pdf"))
        say(f"Each has a PNG and its data as CSV beside it, and the captions are in {to / 'all.md'}.")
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
