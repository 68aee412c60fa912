"""What `harness.run` returns."""

import html
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from ..claims.verdicts import judge
from ..escape import terminal
from ..records.statistics import accuracy
from ..records.usage import add_rows
from ..report.frames import among, load_run
from .outcome import Outcome
from .tables import Shown, notes_on
from .usage import CAPPED, DONE


class Results:
    """Displays as `table`, with its `notes` and `claims`."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self.complete: bool = outcome.status == DONE
        self.capped: bool = outcome.status == CAPPED
        self.folders: list[Path] = [each.path for each in outcome.runs]
        self.table = pd.DataFrame([_about(each) | _figures(each) for each in outcome.compared])
        """A row for each run. Accuracy has its 95% interval; tokens, cost and median seconds are for one sample."""
        self.notes = [f"{each.heading}: {note}" for each in outcome.compared for note in _notes(each)]
        if not self.complete:
            why = f"Stopped at the cap, having spent {outcome.bill}; a higher cap" if self.capped else "The same call"
            self.notes.insert(0, f"PARTIAL. {why} resumes the runs.")

    @cached_property
    def samples(self) -> pd.DataFrame:
        """A row for each sample that `table` counts, with its text. The columns are those of `load_runs`."""
        frames = []
        for each in (each for each in self._outcome.compared if each.n):
            rows = load_run(each.path, text=True).samples
            about = {"run": str(each.path), **_about(each)}
            frames.append(rows[among(rows, each.result.keys)].assign(**about)[[*about, *rows.columns]])
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def claims(self) -> pd.DataFrame:
        """A row for each verdict."""
        statement = self._outcome.statement
        return pd.DataFrame(
            {"claim": each.wording, "bench": each.method.bench, "model": each.method.model, "verdict": each.verdict}
            | {"difference": each.paired.difference.value, "low": each.paired.difference.low}
            | {"high": each.paired.difference.high, "problems": each.paired.difference.n, "adjusted_p": each.adjusted_p}
            for each in (judge(statement, self._outcome.finished) if statement else ())
        )

    def __repr__(self) -> str:
        tables = (table.to_string(index=False, float_format=_short) for table in self._tables)
        return terminal("\n\n".join(filter(None, [*tables, "\n".join(self.notes)])))

    def _repr_html_(self) -> str:
        tables = "".join(table.to_html(index=False, float_format=_short) for table in self._tables)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{tables}<ul>{notes}</ul></div>'

    @property
    def _tables(self) -> list[pd.DataFrame]:
        return [table.dropna(axis="columns", how="all") for table in (self.table, self.claims) if len(table)]


def _about(shown: Shown) -> dict[str, Any]:
    return {part: shown.run.label(part) for part in ("bench", "method", "model")} | {"seed": shown.run.identity["seed"]}


def _figures(shown: Shown) -> dict[str, Any]:
    result = shown.result
    counts = {"problems": result.task_sizes.total(), "complete": result.complete}
    if not shown.n:
        return counts
    found, used = accuracy(result.pass_at(1), result.weights), add_rows(shown.tally.usage.values(), "all")
    totals = {"prompt_tokens": used.prompt, "generated_tokens": used.generated, "cost": used.cost}
    each = {name: None if total is None else total / shown.n for name, total in totals.items()}
    seconds = median(shown.tally.seconds["total"])
    return counts | {"accuracy": found.value, "low": found.low, "high": found.high, **each, "seconds": seconds}


def _notes(shown: Shown) -> list[str]:
    return [*([str(shown.shortfall)] if shown.shortfall else []), *notes_on(shown)]


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
