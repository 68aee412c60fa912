"""`estimate`: runs the first problems of each job, and says what all of them would take."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean

from pydantic import TypeAdapter, ValidationError

from ..errors import UsageError
from ..grouping import grouped
from ..paths import make_folder
from ..records.account import Account, Result, headline
from ..records.statistics import ALPHA, detectable, differences, effective_size, flip_rate, shares, weighted_only
from ..records.usage import add_known
from ..runner.forecast import Forecast, Range, added, forecast
from ..runner.job import Job
from ..runner.plan import plan
from ..runner.resume import latest_folder
from ..text import duration, money, plural, rounded
from .commands import carry_out, compose_run
from .options import refuse
from .outcome import command_line, explain_status
from .sweep import Sweep, plan_all
from .tables import say, terminal_table
from .usage import DONE

PILOT, MOST_TASKS, FEWEST = 20, 40, 4


def estimate(arguments: list[str]) -> int:
    refuse(arguments, ["rerun", "shard"], "on estimate, whose pilot the whole run continues")
    real = [argument for argument in arguments if not argument.startswith("pilot=")]
    size = _pilot_size([argument.partition("=")[2] for argument in arguments if argument not in real])
    if not (configs := compose_run(real)):
        return DONE
    sweep = plan_all(configs, real)
    results_dir = make_folder(sweep.jobs[0].settings.results_dir.expanduser(), "set results_dir to another folder")
    # A control's budget comes from its method's whole run, so its pilot is no part of the run that it will be.
    with tempfile.TemporaryDirectory(prefix=".pilot-", dir=results_dir) as aside:
        pilot = _pilot_of(sweep, size, aside)
        outcome = carry_out(pilot, real)
        if outcome.status != DONE:
            return explain_status(outcome, ["estimate", *arguments])
        wholes = [*sweep.jobs]
        for whole, small in zip(sweep.jobs, pilot.jobs, strict=True):
            wholes += [plan({**control.config, **_extent(whole)}) for control in pilot.control_of(small)]
        results, paid = list(map(_result_of, wholes)), set[object]()
        forecasts = [
            forecast(job, _folder_of(job.base or job), result, paid)
            for job, result in zip(wholes, results, strict=True)
        ]
    _show(forecasts, sweep)
    for line in _detectable(wholes, results, len(sweep.statement.claims) if sweep.statement else 1):
        say(line)
    say(f"\nThis continues from the pilot: {command_line(real)}")
    return DONE


def _pilot_size(typed: Sequence[str]) -> int | None:
    try:
        size = TypeAdapter(int).validate_python(typed[-1]) if typed else None
    except ValidationError:
        size = 0
    if size is not None and size < FEWEST:
        raise UsageError(f"Option pilot cannot be {typed[-1]!r}: it should be a whole number from {FEWEST} up.")
    return size


def _pilot_of(sweep: Sweep, size: int | None, aside: str) -> Sweep:
    jobs, controls = [], {}
    for job in sweep.jobs:
        first = job.problems[: size or max(PILOT, min(len(job.selection.tasks), MOST_TASKS))]
        extent = {"ids": [ref.id for ref in first]} if job.settings.ids else {"limit": len(first)}
        jobs.append(plan({**job.config, **extent}))
        if id(job) in sweep.controls:
            controls[id(jobs[-1])] = sweep.controls[id(job)] | extent | {"results_dir": aside}
    return replace(sweep, jobs=jobs, controls=controls)


def _extent(job: Job) -> dict[str, object]:
    return {"ids": job.settings.ids, "limit": job.settings.limit}


def _folder_of(job: Job) -> Path:
    folder = latest_folder(job)
    assert folder
    return folder


def _result_of(job: Job) -> Result:
    """All that its run holds of it, which may be more than the pilot."""
    return Account.read(_folder_of(job)).asked_by(job.selection)


def _show(forecasts: Sequence[Forecast], sweep: Sweep) -> None:
    def cells(own: Sequence[Forecast]) -> list[str]:
        done, asked = sum(each.done for each in own), sum(len(each.job.problems) for each in own)
        seconds = added(each.seconds for each in own)
        return [
            f"{done:,} of {asked:,}",
            _range(added(each.prompt for each in own), rounded),
            _range(added(each.generated for each in own), rounded),
            _range(added(each.cost for each in own), money),
            f"{duration(seconds.low)} to {duration(seconds.high)}" if seconds and seconds.high else "none",
        ]

    rows = [[*each.job.labels.values(), *cells([each])] for each in forecasts]
    rows += [["all", "", "", *cells(forecasts)]] if len(forecasts) > 1 else []
    header = ["bench", "method", "model", "done", "prompt tokens", "generated tokens", "cost", "time left"]
    say(terminal_table("Estimate for the whole command, with ranges", header, rows, range(3)))
    say("")
    cost, spent = added(each.cost for each in forecasts), add_known(each.spent for each in forecasts)
    if cost is None:
        say("The cost is unknown; set model.prompt_price and model.generated_price, in dollars a million tokens.")
    elif spent:
        say(f"Of that cost, the problems that are done make up {money(spent)}.")
    for note in dict.fromkeys(note for each in forecasts for note in each.notes):
        say(f"Note: {note}." + " Yours replace them: model.prompt_price, model.generated_price." * ("prices" in note))
    say("The least time needs a back end that takes `concurrency` problems at once; the most goes by the pilot's pace.")
    tokens = added(amount for each in forecasts for amount in (each.prompt, each.generated))
    for name, amount in (("total_cost", cost), ("total_tokens", tokens)):
        if amount and (cap := getattr(sweep.cap, name)):
            verdict = "should suffice" if amount.high <= cap else "may run out" if amount.low <= cap else "will run out"
            say(f"budget.{name} {verdict}.")


def _range(amount: Range | None, worded: Callable[[float], str]) -> str:
    if amount is None:
        return "unknown"
    likely, low, high = map(worded, amount)
    return likely if low == high else f"{likely} ({low} to {high})"


def _detectable(jobs: Sequence[Job], results: Sequence[Result], claims: int) -> Iterator[str]:
    alike = grouped(zip(jobs, results, strict=True), lambda pair: (pair[0].labels["bench"], len(pair[0].problems)))
    for (bench, count), own in alike.items():
        job, weights = own[0][0], own[0][1].weights
        pairs = (differences(a.pass_at(1), b.pass_at(1)) for (_, a), (_, b) in combinations(own, 2))
        changes = [each for each in (weighted_only(pair, weights) for pair in pairs) if each]
        right = (sum(scores := own[0][1].pass_at(1).values()) + 1) / (len(scores) + 2)
        flips = fmean(flip_rate(each, weights) for each in changes) if changes else 2 * right * (1 - right)
        asked = {(ref.task, ref.id): 0.0 for ref in job.problems}
        size = effective_size(shares(asked, headline(own[0][1].run, job.selection.tasks)[1]))
        smallest = detectable(flips, size, ALPHA / claims)
        shown = f"a difference of {100 * smallest:.1f} points or more" if smallest else "no difference at all"
        basis = "as in the pilot" if changes else "as independent ones would"
        yield (
            f"On {bench}, {plural(count, 'problem')} can detect {shown}, four times in five, if two methods differ on "
            f"{flips:.0%} of problems, {basis}" + f", and with {claims} claims to adjust for" * (claims > 1) + "."
        )
