"""Published figures beside measured ones, each with its model and protocol."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...grouping import grouped
from ..entries import Entry
from .table import Cell, Cells, Row, Table, percent

PUBLISHED = Path(__file__).parent.parent / "published.csv"
CAPTION = (
    "Accuracy in percent. Models, prompts and protocols differ from row to row, "
    "so a published figure is context and a measured one is not its reproduction."
)


def beside_measured(entries: Sequence[Entry]) -> Iterator[Table]:
    published = pd.read_csv(PUBLISHED, dtype=str, keep_default_na=False)
    for bench, group in grouped(entries, lambda entry: entry.run.bench).items():
        figures = published[published["bench"] == bench]
        if not figures["method"].isin({entry.run.method for entry in group}).any():
            continue
        rows: list[Row] = []
        for method, measured in grouped(group, lambda entry: entry.run.method).items():
            rows += map(_measured, measured)
            rows += _published(figures[figures["method"] == method])
        rows += _published(figures[figures["method"] == "human"])
        yield Table(f"Published and measured on {bench}", "Published", CAPTION, rows, averaged=True)


def _measured(entry: Entry) -> Row:
    chosen = "oracle: chosen with the scoring tests" if entry.oracle else "no oracle"
    protocol = "outputs made elsewhere, graded here" if entry.run.traits.imported else chosen
    cells: Cells = {
        "Method": entry.method,
        "Model": entry.model,
        "Accuracy": percent(entry.accuracy, count=entry.total),
        "Source": "measured here",
        "Protocol": "; ".join([entry.bench, protocol, *entry.run.notes]),
    }
    return Row(cells, (entry,))


def _published(figures: pd.DataFrame) -> Iterator[Row]:
    for figure in figures.to_dict("records"):
        yield Row(
            {
                "Method": figure["name"],
                "Model": figure["model"],
                "Accuracy": Cell(figure["accuracy"], {"": float(figure["accuracy"])}),
                "Source": figure["source"],
                "Protocol": figure["protocol"],
            }
        )
