"""Where our verdicts differ from those in another harness's log."""

import csv
import io
from collections.abc import Iterator

from .. import escape
from ..paths import replace_file
from ..records.reader import read_samples
from ..runner.resume import latest_folder
from ..text import natural, plural
from .outcome import Outcome
from .tables import say, terminal_table

FILE, SHOWN, WIDTH = "differences.csv", 40, 32
_HEADER = ["their rule", "id", "sample", "ours", "theirs", "we read", "they read", "reference", "our reason"]


def show_differences(outcome: Outcome) -> None:
    for shown in outcome.runs:
        job = next(job for job in outcome.jobs if latest_folder(job) == shown.path)
        if not (theirs := getattr(job.model, "verdicts", {})):
            continue
        tallies: dict[str, list[tuple[bool, bool]]] = {}
        rows: list[list[str]] = []
        for sample in (each for each in read_samples(shown.path) if each.key in shown.result.keys):
            for rule, verdict in theirs.get(sample.key, {}).items():
                tallies.setdefault(rule, []).append((bool(sample.correct), verdict.correct))
                if sample.correct != verdict.correct:
                    verdicts = sample.status, "correct" if verdict.correct else "wrong"
                    texts = sample.answer or "", verdict.answer, sample.reference or "", sample.reason
                    rows.append([rule, sample.id, str(sample.sample), *verdicts, *texts])
        if not tallies:
            continue
        header = ["their rule", "samples", "they pass", "we pass", "only they", "only we"]
        say(terminal_table("Beside the log's own verdicts", header, list(_counts(tallies))))
        they_fail = {rule: sum(not passed for _, passed in pairs) for rule, pairs in tallies.items()}
        rows.sort(key=lambda row: (they_fail[row[0]], row[0], natural(row[1])))
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows([_HEADER, *(map(escape.spreadsheet, row) for row in rows)])
        replace_file(shown.path / FILE, [file.getvalue()])
        if rows:
            brief = [[*row[:2], *map(_clipped, row[3:8])] for row in rows[:SHOWN]]
            say(terminal_table("Where they differ", [*_HEADER[:2], *_HEADER[3:8]], brief, range(7)))
            say(f"\n{shown.path / FILE} lists {plural(len(rows), 'difference')} in full.")


def _counts(tallies: dict[str, list[tuple[bool, bool]]]) -> Iterator[list[str]]:
    for rule, pairs in tallies.items():
        both, only_ours, only_theirs = (pairs.count(pair) for pair in ((True, True), (True, False), (False, True)))
        yield [rule, *(f"{n:,}" for n in (len(pairs), both + only_theirs, both + only_ours, only_theirs, only_ours))]


def _clipped(text: str) -> str:
    """An answer stands at the end."""
    text = " ".join(text.split())
    return text if len(text) <= WIDTH else f"…{text[-WIDTH + 1 :]}"
