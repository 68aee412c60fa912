"""Adds up what the samples of a result used, in one pass and keeping none of their text."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import fields

from .schema import Key, Latency, Sample, UsageRow
from .shortfall import cause_of
from .usage import add_rows

_ROWS_AT_ONCE = 256
STOPPED = {
    "budget": "stopped by the token budget",
    "context": "stopped by the model's context length",
    "filter": "stopped by the provider's content filter",
}


class Tally:
    def __init__(self, samples: Iterable[Sample], counted: Collection[Key]) -> None:
        self.strict: dict[Key, bool] = {}
        self.outcomes: Counter[str] = Counter()
        self.remarks: Counter[str] = Counter()
        self.causes: list[str] = []
        self.faults: dict[Key, str] = {}
        self._rows: dict[str, list[UsageRow]] = defaultdict(list)
        self.seconds = {part.name: array("d") for part in fields(Latency)}
        self.reused_calls = 0
        self.processes: set[str] = set()
        waiting = set(counted)
        for sample in samples:
            if sample.correct is None:
                self.faults[sample.key] = sample.reason
            elif sample.key in waiting:
                waiting.remove(sample.key)
                self._add(sample)
        self.usage = {purpose: add_rows(rows, purpose) for purpose, rows in self._rows.items()}

    def _add(self, sample: Sample) -> None:
        if sample.correct_strict is not None:
            self.strict[sample.key] = sample.correct_strict
        unfit = sample.stopped_by == "context" and sample.chosen is None
        self.outcomes["prompt too long" if unfit else sample.status] += 1
        self.causes.append(cause_of(sample))
        self.remarks.update(filter(None, [*sample.notes, sample.flag, STOPPED.get(sample.stopped_by or "")]))
        for part, seconds in self.seconds.items():
            seconds.append(getattr(sample.latency, part))
        self.reused_calls += sample.reused_calls
        self.processes.add(sample.sitting)
        for row in sample.usage:
            rows = self._rows[row.purpose]
            rows.append(row)
            if len(rows) == _ROWS_AT_ONCE:
                rows[:] = [add_rows(rows, row.purpose)]
