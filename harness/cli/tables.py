"""The tables that a command prints when it ends."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from ..ledger import add_rows
from ..records.schema import Run
from ..tally import Tally


@dataclass(frozen=True)
class Result:
    path: Path
    run: Run
    tally: Tally
    stored_beyond: int = 0  # finished samples that the tally leaves out

    @property
    def partial(self) -> bool:
        return self.tally.all.n < self.tally.asked

    @property
    def heading(self) -> str:
        labels = self.run.labels
        extent = f" (PARTIAL: {self.tally.all.n} of {self.tally.asked})" if self.partial else ""
        return f"{labels['method']} on {labels['bench']} with {labels['model']}{extent}"


def say(text: str | Table) -> None:
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    if isinstance(text, str):
        console.print(_printable(text), soft_wrap=True)
    else:
        console.print("", text, sep="")


def show_run(result: Result) -> None:
    say(f"\n{result.heading}")
    tally = result.tally
    if tally.all.n:
        say(_accuracy(result))
        say(
            "Outcomes: "
            + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in tally.outcomes.most_common())
        )
        if not result.run.config.get("outputs"):
            say(_latency(result))
            say(_tokens(result))
    say("")
    for note in _notes(result):
        say(f"Note: {note}")
    say(f"Records: {result.path}")


def show_comparison(results: Sequence[Result]) -> None:
    rows = []
    for result in results:
        tally, run = result.tally, result.run
        total, n = add_rows(tally.usage.values(), "all"), tally.all.n
        headline = [(name, tally.average(weights)) for name, weights in run.averages.items()][:1]
        rows.append(
            [
                run.labels["bench"],
                run.labels["method"],
                run.labels["model"],
                f"PARTIAL {n} of {tally.asked}" if result.partial else str(n),
                _percent(tally.summary.accuracy),
                "".join(f"{value:.1%}" for _, value in headline if value is not None),
                f"{np.median(tally.seconds['total']):.2f}" if n else "",
                _each(total.prompt, n),
                _each(total.generated, n),
            ]
        )
    header = ["bench", "method", "model", "n", "accuracy", "task average", "median s", "prompt tokens", "generated"]
    say(_table("Comparison (time and tokens per problem)", header, rows, text_columns=3))
    owners: dict[str, list[str]] = {}
    for result in results:
        for note in _notes(result):
            owners.setdefault(note, []).append(result.heading)
    for note, headings in owners.items():
        for heading in ["every run"] if len(headings) == len(results) else headings:
            say(f"Note on {heading}: {note}")


def _accuracy(result: Result) -> Table:
    tally = result.tally
    counts = [*sorted(tally.tasks.items() if len(tally.tasks) > 1 else []), ("all", tally.all)]
    rows = [[task, str(c.n), str(c.correct), _percent(c.correct / c.n), _percent(c.strict / c.n)] for task, c in counts]
    for name, weights in result.run.averages.items():
        if (average := tally.average(weights)) is not None:
            rows.append([name, "", "", _percent(average), _percent(tally.average(weights, strict=True))])
    rows += [[f"pass@{k}", str(len(tally.problems)), "", _percent(rate), ""] for k, rate in tally.pass_rates().items()]
    width = 5 if tally.has_strict else 4
    return _table("Accuracy", ["task", "n", "correct", "accuracy", "strict"][:width], [row[:width] for row in rows])


def _latency(result: Result) -> Table:
    rows = []
    for part, seconds in result.tally.seconds.items():
        rows.append([part, *(f"{value:.3f}" for value in (np.mean(seconds), *np.percentile(seconds, [50, 95])))])
    return _table("Latency (seconds per problem)", ["part", "mean", "median", "95th percentile"], rows)


def _tokens(result: Result) -> Table:
    usage, n = list(result.tally.usage.values()), result.tally.all.n
    usage += [add_rows(usage, "all")] if len(usage) > 1 else []
    rows = [
        [row.purpose, f"{row.calls / n:.2f}", *(_each(count, n) for count in (row.prompt, row.cached, row.generated))]
        + ([] if row.cost is None else [f"{row.cost / n:.5f}"])
        for row in usage
    ]
    header = ["purpose", "calls", "prompt", "of which cached", "generated", "cost"]
    return _table("Tokens (per problem)", header[: max(map(len, rows), default=5)], rows)


def _notes(result: Result) -> list[str]:
    tally, run = result.tally, result.run
    notes = [*run.notes, *(f"{remark} ({count} of {tally.all.n})" for remark, count in tally.remarks.items())]
    if run.config.get("outputs") == "reference":
        failing = [problem_id for problem_id, count in tally.problems.items() if not count.correct]
        notes += [f"the reference fails, a fault of the data or environment: {', '.join(sorted(failing))}"] * bool(
            failing
        )
    elif not run.config.get("outputs"):
        sittings = [run.sittings[name] for name in tally.sittings if name in run.sittings]
        if conditions := sorted({f"{sitting.hardware}, up to {sitting.concurrency} at once" for sitting in sittings}):
            notes.append("timed on " + "; and on ".join(conditions))
    if result.stored_beyond:
        notes.append(f"{result.stored_beyond} more are finished and stored; the table keeps to a fair sample")
    if tally.reused_calls:
        notes.append(f"{tally.reused_calls} calls were reused, and count with their original tokens and time")
    if tally.faults:
        problem_id, reason = next(iter(tally.faults.items()))
        notes.append(
            f"{len(tally.faults)} problems met an infrastructure error and are not counted; {problem_id}: {reason}"
        )
    return notes


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> Table:
    table = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        min_width=len(title),
    )
    for index, name in enumerate(header):
        table.add_column(name, justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_printable, row))
    return table


def _printable(text: str) -> str:
    """Task names and error texts come from users and models, and must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _each(total: int | None, n: int) -> str:
    return "unknown" if total is None or not n else f"{total / n:,.0f}"
