"""What came of a command's jobs."""

import shlex
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..claims.statements import Statement
from ..grouping import grouped
from ..records.account import Account
from ..runner.bill import Bill
from ..runner.job import Job
from ..runner.resume import latest_folder
from ..text import some
from .tables import Shown, say, show_comparison, show_run
from .usage import CAPPED, DONE, INCOMPLETE

if TYPE_CHECKING:
    from ..claims.measured import Measured


@dataclass(frozen=True)
class Outcome:
    jobs: Sequence[Job]
    statement: Statement | None
    bill: Bill
    interrupted: bool = False

    @cached_property
    def runs(self) -> list[Shown]:
        return _shown(self.jobs)

    @cached_property
    def status(self) -> int:
        if self.interrupted:
            return INCOMPLETE
        if all(map(latest_folder, self.jobs)) and all(each.result.complete for each in self.runs):
            return DONE
        return CAPPED if self.bill.used >= 1 else INCOMPLETE

    @cached_property
    def compared(self) -> list[Shown]:
        """Where a cap has ended them, the runs of a benchmark are cut to the problems that all have done."""
        if self.status != CAPPED:
            return self.runs
        alike = grouped(self.runs, _problems_of)
        reach = {key: min(filter(None, (each.reach for each in own)), default=0) for key, own in alike.items()}
        return [
            Shown.of(each.path, Account.read(each.path), each.selection, reach[_problems_of(each)])
            for each in self.runs
        ]

    @cached_property
    def finished(self) -> list["Measured"]:
        """Verdicts rest on these only: one on part of a run would invite stopping when it looks good."""
        from ..claims.measured import over_seeds

        runs = [*self.runs, *_shown([job.base for job in self.jobs if job.base])]
        distinct = {(each.path, each.result.keys): each.measured for each in runs if each.result.complete and each.n}
        return over_seeds(distinct.values())


def _problems_of(shown: Shown) -> Hashable:
    return shown.run.label("bench"), shown.selection, shown.run.identity["seed"]


def _shown(jobs: Sequence[Job]) -> list[Shown]:
    distinct = dict.fromkeys((latest_folder(job), job.selection) for job in jobs)
    return [Shown.of(path, Account.read(path), selection) for path, selection in distinct if path]


def show_outcome(outcome: Outcome, arguments: Sequence[str]) -> int:
    for each in outcome.runs:
        show_run(each)
    if len(outcome.runs) > 1:
        show_comparison(outcome.compared)
    if outcome.statement or (len(outcome.runs) > 1 and any(each.run.traits.control for each in outcome.runs)):
        _show_verdicts(outcome)
    if outcome.status == DONE and outcome.bill.cap:
        say(f"\nSpent: {outcome.bill}.")
    return explain_status(outcome, arguments)


def explain_status(outcome: Outcome, arguments: Sequence[str]) -> int:
    resumed = [argument for argument in arguments if argument.lower() != "rerun=true"]
    if outcome.status == CAPPED:
        say(f"\nStopped at the cap, having spent {outcome.bill}. To resume, raise it or leave it out.")
        if len(resumed) < len(arguments):
            say("Leave out rerun=true as well, or the runs start afresh.")
    elif outcome.status == INCOMPLETE:
        say(f"\nIncomplete. To resume: {command_line(resumed)}")
    return outcome.status


def command_line(arguments: Sequence[str]) -> str:
    return shlex.join([sys.orig_argv[0] if "harness" in sys.orig_argv else "python", "-m", "harness", *arguments])


def _show_verdicts(outcome: Outcome) -> None:
    from ..claims.controls import with_controls
    from ..claims.verdicts import judge
    from .verdicts import show_controls, show_findings

    show_controls(with_controls(outcome.finished))
    if statement := outcome.statement:
        findings = judge(statement, outcome.finished)
        tested = {finding.claim.subject for finding in findings}
        if untested := [str(each.claim) for each in statement.claims if each.claim.subject not in tested]:
            say(f"\nNo verdict without finished runs of both methods: {some([*dict.fromkeys(untested)], 12)}.")
        show_findings(findings)
