"""What the accuracy cost, in tokens and in time."""

from collections.abc import Sequence

import pandas as pd

from ...grouping import grouped
from ..entries import Entry
from ..frames import TOKENS
from .table import Cell, Cells, Row, Table, about, number, problems, significant


def tokens(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        samples = entry.samples
        cells = about(entry) | {"Problems": problems(entry), "Calls": number(samples["calls"].mean(), 1)}
        for kind in (*TOKENS, "charged"):
            cells[kind.capitalize()] = number(samples[f"{kind}_tokens"].mean(skipna=False))
        cells["Calls that thought (%)"] = number(
            100 * samples["thoughts"].sum(skipna=False) / max(samples["calls"].sum(), 1)
        )
        cells["Thoughts cut"] = number(samples["thoughts_cut"].sum())
        cells["Executions"] = number(samples["executions"].mean(), 1)
        if samples["cost"].notna().any():
            cells["Cost"] = significant(samples["cost"].mask(samples["calls"] == 0, 0).mean(skipna=False))
        rows.append(Row(cells, (entry,)))
    caption = (
        "Means per sample. Cached tokens are part of the prompt, and reasoning is part of the generated. "
        "Charged tokens are those that a budget counts: generated and prompt, with a repeated prefix once. "
        "A mean is unknown if any of its counts is. Thoughts cut, at their allowance, are a total."
    )
    return Table("Tokens", "Cost", caption, rows)


def tokens_by_purpose(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        usage = pd.concat(run.usage.assign(run=index) for index, run in enumerate(entry.runs))
        usage = usage.merge(entry.samples[["run", "id", "sample"]])
        for (purpose, scope), used in usage.groupby(["purpose", "scope"]):
            cells: Cells = {
                **about(entry),
                "Problems": problems(entry),
                "Purpose": f"{purpose} in {scope}" if scope else str(purpose),
                "Calls": number(used["calls"].sum() / len(entry.samples), 1),
            }
            cells |= {kind.capitalize(): number(used[kind].sum(skipna=False) / len(entry.samples)) for kind in TOKENS}
            rows.append(Row(cells, (entry,)))
    return Table("Tokens by purpose", "Cost", "Means over all samples, those that made no such call included.", rows)


def timed(entries: Sequence[Entry]) -> list[Entry]:
    """Outputs made elsewhere come without times."""
    return [entry for entry in entries if not entry.run.traits.imported]


def latency(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in timed(entries):
        setups = entry.samples.assign(reused=entry.samples["reused_calls"] > 0)
        for _, samples in setups.groupby(["hardware", "concurrency", "reused"], dropna=False):
            first = samples.iloc[0]
            cells: Cells = about(entry) | {
                "Hardware": first["hardware"],
                "Concurrency": number(first["concurrency"]),
                "Calls": "reused" if first["reused"] else "new",
                "Samples": _part_of(len(samples), entry),
                "Median": significant(samples["seconds"].median()),
                "p95": significant(samples["seconds"].quantile(0.95)),
                "In model": significant(samples["model_seconds"].mean()),
                "In sandbox": significant(samples["sandbox_seconds"].mean()),
                "Queued": significant(samples["queued_seconds"].mean()),
            }
            rows.append(Row(cells, (entry,)))
    caption = (
        "Seconds per sample: median and 95th percentile of the whole, and means of its parts, which may overlap. "
        "Compare only rows of equal hardware and concurrency. Reused calls, from the response cache or a replay, "
        "count at the length they had when first made, wherever that was."
    )
    return Table("Latency", "Cost", caption, rows)


def throughput(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in timed(entries):
        processes = [each for run in entry.runs for each in run.run.sittings.values() if each.solved and each.seconds]
        every = pd.concat(run.samples[["hardware", "concurrency", "calls", "reused_calls"]] for run in entry.runs)
        for (hardware, concurrency), group in grouped(
            processes, lambda each: (each.hardware, each.concurrency)
        ).items():
            solved, seconds = sum(each.solved for each in group), sum(each.seconds for each in group)
            there = every[(every["hardware"] == hardware) & (every["concurrency"] == concurrency)]
            cells: Cells = about(entry) | {
                "Hardware": hardware,
                "Concurrency": number(concurrency),
                "Samples": _part_of(solved, entry),
                "Seconds": significant(seconds),
                "Samples a minute": significant(60 * solved / seconds),
                "Calls reused (%)": number(100 * there["reused_calls"].sum() / max(there["calls"].sum(), 1)),
            }
            rows.append(Row(cells, (entry,)))
    return Table("Throughput", "Cost", "By the wall clock, with the model loaded. Reused calls take no time.", rows)


def _part_of(samples: int, entry: Entry) -> Cell:
    partial = f"({entry.count} problems)" if entry.accuracy.n < entry.total else ""
    return Cell(f"{samples:,}", {"": samples, " problems": entry.accuracy.n, " problems in all": entry.total}, partial)
