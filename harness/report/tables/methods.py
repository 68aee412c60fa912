"""What methods say about their own work, through their tags."""

from collections.abc import Sequence

import pandas as pd

from ...records.statistics import Estimate, accuracy
from ..entries import Entry
from ..frames import TAG, scores_of
from .table import Cells, Row, Table, about, number, percent, problems, significant

PYTHON_ONLY = TAG + "python_only"


def by_python_only(entry: Entry) -> dict[bool, Estimate]:
    """Accuracy where Python alone sufficed and where it did not. These are no samples of tasks, so they are pooled."""
    if PYTHON_ONLY not in entry.samples:
        return {}
    pooled = entry.samples.assign(task="")
    sufficed = pooled[PYTHON_ONLY].eq(True)  # a sample with no program to run has no tag
    return {bool(alone): accuracy(scores_of(rows), {"": 1}) for alone, rows in pooled.groupby(sufficed)}


def python_alone(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        for alone, estimate in reversed(by_python_only(entry).items()):
            cells: Cells = {
                "Problems": problems(entry),
                "Python alone": "sufficed" if alone else "did not suffice",
                "Accuracy": percent(estimate, count=estimate.n),
            }
            rows.append(Row(about(entry) | cells, (entry,)))
    caption = (
        "Percent of the problems in each group, with its 95% interval. The groups hold different problems. "
        "Where there was no program to run, Python did not suffice."
    )
    return Table("Whether Python alone sufficed", "Methods", caption, rows)


def guidance(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        samples = entry.samples
        if TAG + "guided" in samples:
            rescued = samples["accepted"] & samples[TAG + "guided"].eq(True)
            cells: Cells = {
                "Problems": problems(entry),
                "Mean attempts": number(samples["attempts"].mean(), 1),
                "Guided attempt ran": number(samples.loc[samples["guided_attempts"] > 0, "id"].nunique()),
                "Accepted": number(samples.loc[rescued, "id"].nunique()),
                "Rescued": number(samples.loc[rescued & samples["correct"], "id"].nunique()),
                "Guided attempts": number(samples["guided_attempts"].sum()),
                "Spoilt": number(samples["spoilt_attempts"].sum(skipna=False)),
            }
            rows.append(Row(about(entry) | cells, (entry,)))
    caption = (
        "Problems on which a guided attempt ran; on which one was the first attempt accepted; "
        "and on which that one was also correct. "
        "An attempt is spoilt if it is unparsable or empty, or copies its signal."
    )
    return Table("Guided attempts", "Methods", caption, rows)


def tags(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        for column in sorted(column for column in entry.samples.columns if column.startswith(TAG)):
            values: pd.Series[float] = entry.samples[column].dropna().astype(float)
            if len(values):
                cells: Cells = {
                    "Problems": problems(entry),
                    "Tag": column.removeprefix(TAG),
                    "Samples": number(len(values)),
                    "True or above 0": number((values > 0).sum()),
                    "Mean": significant(values.mean()),
                }
                rows.append(Row(about(entry) | cells, (entry,)))
    return Table("Tags", "Methods", "Facts that a method records about the attempt it kept.", rows)
