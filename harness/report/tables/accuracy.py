"""Accuracy: the headline, its parts, and whether the differences are real."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import stdev
from typing import get_args

from ...contracts.problems import Status
from ...grouping import grouped
from ...records.account import HARMONIC, POOLED, Scores, problems_in
from ...records.shortfall import TOLERATED
from ...records.statistics import accuracy, by_task, harmonic_accuracy, problem_scores, weighted_only
from ...text import natural
from ..comparisons import Family
from ..entries import Entry, method_order
from ..frames import scores_of
from .table import Cell, Cells, Row, Table, about, number, out_of, p_value, percent, problems

INTERVAL = "Percent, with its 95% interval and the number of problems."
COLUMNS = 4  # of intervals; more than these cannot be read at the width of a page


def shortfalls(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        if found := entry.shortfall:
            rows.append(
                Row(about(entry) | {"Samples": out_of(found.count, found.total), "Of these": found.advice}, (entry,))
            )
    caption = f"In these runs over {TOLERATED:.0%} of the samples were cut off or hold no answer, and count as wrong."
    return Table("Scores that measure a limit", "Accuracy", caption, rows)


def overview(entries: Sequence[Entry], families: Sequence[Family]) -> Iterator[Table]:
    best = {entry for family in families for entry in family.best if not entry.oracle}
    parts: list[list[Entry]] = []
    for akin in grouped(entries, lambda entry: entry.bench.replace(entry.run.bench, entry.base, 1)).values():
        if parts and len({entry.bench for entry in (*parts[-1], *akin)}) <= COLUMNS:
            parts[-1] += akin
        else:
            parts.append(akin)
    caption = f"{INTERVAL} Bold beats every other method of its model and benchmark (paired, Holm-adjusted p < 0.05)."
    for index, part in enumerate(parts):
        ordered = sorted(part, key=lambda entry: (natural(entry.model), method_order(entry)))
        benches = list(dict.fromkeys(entry.bench for entry in part))
        rows: list[Row] = []
        links = {}
        for (model, method), group in grouped(ordered, lambda entry: (entry.model, entry.method)).items():
            cells: Cells = {"Model": model, "Method": method}
            cells |= dict.fromkeys(benches, Cell("–", {}))
            for entry in group:
                cells[entry.bench] = percent(entry.accuracy, count=entry.total, bold=entry in best)
                links[len(rows), entry.bench] = entry
            rows.append(Row(cells, tuple(group)))
        yield Table(_numbered("Accuracy", index), "Accuracy", caption, rows, averaged=True, links=links)


def counts(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        cells = about(entry) | {"Accuracy": percent(entry.accuracy), "Problems": problems(entry)}
        cells["Correct samples"] = out_of(int(entry.samples["correct"].sum()), len(entry.samples))
        if len(entry.by_seed) > 1:
            spread, low, high = (100 * f(entry.by_seed) for f in (stdev, min, max))
            cells["Seeds"] = number(len(entry.by_seed))
            cells["SD over seeds"] = Cell(
                f"{spread:.1f}", {"": spread, " lowest": low, " highest": high}, f"({low:.1f} to {high:.1f})"
            )
        rows.append(Row(cells, (entry,)))
    caption = f"{INTERVAL} A problem's score is the mean of its samples, over all seeds."
    return Table("Counts and seeds", "Accuracy", caption, rows, averaged=True)


def comparisons(families: Sequence[Family]) -> Table:
    rows = []
    for pair in (pair for family in families for pair in family.comparisons):
        paired, shared = pair.paired, pair.paired.difference.n
        cells: Cells = about(pair.entry) | {
            "Against": pair.against.method,
            "Difference": percent(paired.difference, signed=True, bold=pair.winner is not None),
            "Adjusted p": p_value(pair.adjusted_p),
            "Problems": Cell(
                f"{shared:,}",
                {"": shared, " of method": pair.entry.accuracy.n, " of against": pair.against.accuracy.n},
                "" if pair.same_problems else f"shared, of {pair.entry.accuracy.n:,} and {pair.against.accuracy.n:,}",
            ),
            "Better": number(paired.gains),
            "Worse": number(paired.losses),
            "p": p_value(paired.p),
        }
        rows.append(Row(cells, (pair.entry, pair.against)))
    caption = (
        "Points of accuracy on the problems that both methods ran, with the 95% interval of each pair alone. "
        "p is from an exact paired test; Holm's adjustment covers all pairs of one benchmark and model. "
        "Bold is significant after that."
    )
    return Table("Paired comparisons", "Accuracy", caption, rows, averaged=True)


def other_averages(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        measures: list[tuple[str, Scores, Mapping[str, float]]] = [
            (name, entry.scores, weights) for name, weights in entry.run.averages.items()
        ]
        if measures:
            measures.append((POOLED, entry.scores, entry.run.tasks))
        readings = {"": entry.scores}
        if entry.samples["correct_strict"].notna().any():
            # A sample with nothing to grade has no strict verdict, and is wrong by that rule too.
            strict = scores_of(entry.samples.fillna({"correct_strict": False}), "correct_strict")
            measures.append((f"{entry.average[0]}, exact match", strict, entry.weights))
            readings[", exact match"] = strict
        estimates = [
            (name, accuracy(scores, weights), weights)
            for name, scores, weights in measures
            if weighted_only(scores, weights)
        ]
        if entry.run.traits.harmonic_mean and set(entry.tasks) == set(entry.run.tasks):
            estimates += [(HARMONIC + rule, harmonic_accuracy(own), entry.run.tasks) for rule, own in readings.items()]
        for name, estimate, weights in estimates:
            total = problems_in(entry.run, weights)
            rows.append(Row(about(entry) | {"Measure": name, "Accuracy": percent(estimate, count=total)}, (entry,)))
    caption = f"{INTERVAL} Each is renormalised over the tasks present. Exact match is the published scoring rule."
    return Table("Other averages", "Accuracy", caption, rows)


def pass_rates(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        ks = sorted({k for result in entry.results for k in result.ks})
        for k in ks if len(ks) > 1 else ():
            seeds = (result.pass_at(k).items() for result in entry.results if k == 1 or k in result.ks)
            scores = problem_scores(scored for seed in seeds for scored in seed)
            estimate = accuracy({problem: round(score, 12) for problem, score in scores.items()}, entry.weights)
            cells: Cells = {"k": number(k), "pass@k": percent(estimate), "Problems": problems(entry, estimate.n)}
            rows.append(Row(about(entry) | cells, (entry,)))
    caption = f"The chance that one of k samples is correct, on the problems that have so many. {INTERVAL}"
    return Table("Pass at k", "Accuracy", caption, rows, averaged=True)


def outcomes(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        statuses = entry.samples["status"].value_counts().to_dict()
        statuses["infrastructure"] = sum(len(result.faults) for result in entry.results)
        cells = about(entry) | {"Problems": problems(entry)}
        cells |= {status.replace("_", " ").capitalize(): number(statuses.get(status, 0)) for status in get_args(Status)}
        for limit in ("budget", "context"):
            cells[f"Hit {limit}"] = number((entry.samples["stopped_by"] == limit).sum())
        rows.append(Row(cells, (entry,)))
    caption = "Samples by status. One that hit the token budget or the context limit also has a status."
    return Table("Outcomes", "Accuracy", caption, rows)


def per_task(entries: Sequence[Entry]) -> Iterator[Table]:
    for (bench, model), group in grouped(entries, lambda entry: (entry.bench, entry.model)).items():
        if len({task for entry in group for task in entry.tasks}) == 1:
            continue
        for index, start in enumerate(range(0, len(group), COLUMNS)):
            part = group[start : start + COLUMNS]
            tasks = {entry: by_task(entry.scores) for entry in part}
            rows: list[Row] = []
            links = {}
            for task in sorted({task for entry in part for task in entry.tasks}, key=natural):
                cells: Cells = {"Task": task} | {entry.method: Cell("–", {}) for entry in part}
                for entry in part:
                    if (scores := tasks[entry].get(task)) is not None:
                        total = entry.run.tasks.get(task, len(scores))
                        cells[entry.method] = percent(accuracy(scores, {task: 1}), count=total)
                        links[len(rows), entry.method] = entry
                rows.append(Row(cells, tuple(part), task))
            yield Table(_numbered(f"Tasks of {bench}, {model}", index), "Tasks", INTERVAL, rows, links=links)


def _numbered(title: str, index: int) -> str:
    return f"{title} (part {index + 1})" if index else title
