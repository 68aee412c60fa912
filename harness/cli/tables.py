"""The tables that a command prints when it ends."""

import sys
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import TYPE_CHECKING

from ..escape import terminal
from ..records.account import HARMONIC, Account, Result, average, harmonic_mean, tasks_label, weighting
from ..records.reader import read_samples
from ..records.schema import Run, Selection, UsageRow
from ..records.shortfall import Shortfall
from ..records.tally import Tally
from ..records.usage import add_rows
from ..text import plural

if TYPE_CHECKING:
    from rich.table import Table

    from ..claims.measured import Measured

_GENERATED = ("generated", "of which reasoning", "calls that thought")


@dataclass(frozen=True)
class Shown:
    """What one command asked of a run."""

    path: Path
    selection: Selection
    result: Result
    tally: Tally
    reported: Result | None  # the report's result on the same tasks

    @classmethod
    def of(cls, path: Path, account: Account, selection: Selection, first: int | None = None) -> "Shown":
        result = account.asked_by(selection, first)
        wider = (each for each in account.results if each.keys >= result.keys)
        reported = min(wider, key=lambda each: len(each.tasks), default=None)
        return cls(path, selection, result, Tally(read_samples(path), result.keys), reported)

    @property
    def run(self) -> Run:
        return self.result.run

    @property
    def n(self) -> int:
        return len(self.result.marks)

    @property
    def reach(self) -> int:
        """How many problems of the seeded order it has been through."""
        return len({id_ for id_, _ in (*self.result.keys, *self.result.faults)})

    @cached_property
    def shortfall(self) -> Shortfall | None:
        return Shortfall.of(self.run, self.tally.causes)

    @cached_property
    def measured(self) -> "Measured":
        from ..claims.measured import Measured, Spending

        result, run = self.result, self.run
        spending = tuple(Spending.of(sample) for sample in read_samples(self.path) if sample.key in result.keys)
        names = run.label("bench") + tasks_label(run, result.tasks), run.label("model"), run.label("method")
        shortfall = self.shortfall.share if self.shortfall else 0
        return Measured(run, *names, result.pass_at(1), result.weights, spending, shortfall)

    @property
    def heading(self) -> str:
        extent = "" if self.result.complete else f" (PARTIAL: {self.n} of {self.result.asked})"
        return self.run.title + extent


def say(text: "str | Table") -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    if isinstance(text, str):
        console.print(terminal(text), soft_wrap=True)
    else:
        console.print("", text, sep="")


def show_run(shown: Shown) -> None:
    say(f"\n{shown.heading}")
    tally = shown.tally
    if shown.n:
        if shown.shortfall:
            say(f"Warning: {shown.shortfall}.")
        say(f"Headline: {_headline(shown.result)}")
        say(_accuracy(shown))
        outcomes = (f"{count} {name.replace('_', ' ')}" for name, count in tally.outcomes.most_common())
        say(f"Outcomes: {', '.join(outcomes)}")
        if not shown.run.traits.imported:
            say(_latency(shown))
            say(_tokens(shown))
    say("")
    for note in notes_on(shown):
        say(f"Note: {note}")
    say(f"Records: {shown.path}")


def show_comparison(runs: Sequence[Shown]) -> None:
    rows = []
    for shown in runs:
        tally, run = shown.tally, shown.run
        total, n = add_rows(tally.usage.values(), "all"), shown.n
        same_bench = {each.result.tasks for each in runs if each.n and each.run.label("bench") == run.label("bench")}
        rows.append(
            [
                run.label("bench") + (tasks_label(run, shown.result.tasks) if n and len(same_bench) > 1 else ""),
                run.label("method"),
                run.label("model"),
                str(n) if shown.result.complete else f"PARTIAL {n} of {shown.result.asked}",
                _percent(shown.result.accuracy),
                f"{median(tally.seconds['total']):.2f}" if n else "",
                *(_each(count, n) for count in (total.prompt, total.generated, total.reasoning)),
                _thought(total),
            ]
        )
    header = ["bench", "method", "model", "n", "accuracy", "median s", "prompt tokens", *_GENERATED]
    for shown in (shown for shown in runs if shown.shortfall):
        say(f"\nWarning on {shown.heading}: {shown.shortfall}.")
    say(terminal_table("Comparison (time and tokens per problem)", header, rows, text_columns=range(3)))
    owners: dict[str, list[str]] = {}
    for shown in runs:
        for note in notes_on(shown):
            owners.setdefault(note, []).append(shown.heading)
    for note, headings in owners.items():
        for heading in ["every run"] if len(headings) == len(runs) else headings:
            say(f"Note on {heading}: {note}")


def _headline(result: Result) -> str:
    weighted = weighting(result.run, result.task_sizes)
    measured = f"{_percent(result.accuracy)} on {plural(result.task_sizes.total(), 'problem')}"
    sampled = f"the mean of each one's samples, with the 95% interval {_interval(result)}" if result.ks else ""
    return "; ".join(filter(None, [measured, sampled, weighted]))


def _interval(result: Result, task: str | None = None) -> str:
    from ..records.statistics import accuracy

    found = accuracy(result.pass_at(1), {task: 1} if task else result.weights)
    return f"[{found.low:.1%}, {found.high:.1%}]"


def _accuracy(shown: Shown) -> "Table":
    tally, result = shown.tally, shown.result
    strict = replace(
        result, marks=tuple(mark._replace(correct=tally.strict.get(mark.key, False)) for mark in result.marks)
    )
    rows = []
    for task in result.summaries if len(result.tasks) > 1 else [None]:
        ours, theirs = result.summaries[task], strict.summaries[task]
        measured = _percent(ours.accuracy) + (f" {_interval(result, task)}" if task and result.ks else "")
        rows.append([task or "all", str(ours.n), str(ours.correct), measured, _percent(theirs.accuracy)])
    for name, weights in shown.run.averages.items():
        if weights.keys() <= result.tasks:  # with fewer tasks it would be another average
            rows.append([name, "", "", *(_percent(average(each.pass_at(1), weights)) for each in (result, strict))])
    if shown.run.traits.harmonic_mean and result.tasks == shown.run.tasks.keys():
        rows.append([HARMONIC, "", "", *(_percent(harmonic_mean(each.pass_at(1))) for each in (result, strict))])
    for k in result.ks:
        scores = result.pass_at(k)
        rows.append([f"pass@{k}", str(len(scores)), "", _percent(average(scores, result.weights)), ""])
    width = 5 if tally.strict else 4
    return terminal_table(
        "Accuracy", ["task", "n", "correct", "accuracy", "strict"][:width], [row[:width] for row in rows]
    )


def _latency(shown: Shown) -> "Table":
    rows = []
    for part, seconds in shown.tally.seconds.items():
        slow = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
        rows.append([part, *(f"{value:.3f}" for value in (fmean(seconds), median(seconds), slow))])
    return terminal_table("Latency (seconds per problem)", ["part", "mean", "median", "95th percentile"], rows)


def _tokens(shown: Shown) -> "Table":
    usage, n = list(shown.tally.usage.values()), shown.n
    usage += [add_rows(usage, "all")] if len(usage) > 1 else []
    rows = [
        [row.purpose, f"{row.calls / n:.2f}", *(_each(count, n) for count in (row.prompt, row.cached, row.generated))]
        + [_each(row.reasoning, n), _thought(row)]
        + ([] if row.cost is None else [f"{row.cost / n:.5f}"])
        for row in usage
    ]
    header = ["purpose", "calls", "prompt", "of which cached", *_GENERATED, "cost"]
    return terminal_table("Tokens (per problem)", header[: max(map(len, rows), default=7)], rows)


def notes_on(shown: Shown) -> list[str]:
    tally, run, result = shown.tally, shown.run, shown.result
    notes = [*result.notes, *(f"{remark} ({count} of {shown.n})" for remark, count in tally.remarks.items())]
    if run.config.get("outputs") == "reference":
        if failing := sorted(mark.id for mark in result.marks if not mark.correct):
            notes.append(f"the reference fails, a fault of the data or environment: {', '.join(failing)}")
    elif not run.traits.imported:
        processes = [run.sittings[name] for name in tally.processes if name in run.sittings]
        if conditions := sorted({f"{process.hardware}, up to {process.concurrency} at once" for process in processes}):
            notes.append("timed on " + "; and on ".join(conditions))
    if beyond := len(result.uncounted) - len(result.faults):
        notes.append(f"{beyond} more are finished and stored; the table keeps to a fair sample")
    if result.marks and shown.reported is None:
        notes.append("picked problems are no fair sample, so the report leaves them out")
    elif result.marks and shown.reported and shown.reported.keys != result.keys:
        notes.append(f"the run holds more, and the report gives it {_headline(shown.reported)}")
    if cut := sum(row.thoughts_cut for row in tally.usage.values()):
        notes.append(f"{plural(cut, 'thought')} reached model.thinking_tokens or the end of the context")
    if tally.reused_calls:
        notes.append(f"{tally.reused_calls} calls were reused, and count with their original tokens and time")
    if faults := result.faults:
        example = f"{faults[0][0]}: {tally.faults.get(faults[0], '')}"
        notes.append(f"{plural(len(faults), 'sample')} met an infrastructure error, and count for nothing; {example}")
    return notes


def terminal_table(
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    text_columns: Container[int] = (0,),
    notes: Sequence[str] = (),
) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(
        title=terminal(title),
        caption=terminal("\n".join(notes)),
        caption_justify="left",
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        min_width=len(title),
    )
    for index, name in enumerate(header):
        table.add_column(name, justify="left" if index in text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(terminal, row))
    return table


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _thought(row: UsageRow) -> str:
    return "unknown" if row.thoughts is None or not row.calls else f"{row.thoughts / row.calls:.0%}"


def _each(total: int | None, n: int) -> str:
    return "unknown" if total is None or not n else f"{total / n:,.0f}"
