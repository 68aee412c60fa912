"""A table before it is given a format."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...records.statistics import Estimate
from ...text import p_text
from ..entries import Entry
from ..footnotes import footnotes

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Cell:
    """A figure as people read it, and as the numbers that CSV holds, by the suffix of their column."""

    text: str
    numbers: Mapping[str, float | None]
    detail: str = ""  # follows the text, in smaller type
    bold: bool = False


Cells = dict[str, str | Cell]


@dataclass(frozen=True)
class Row:
    cells: Mapping[str, str | Cell]
    entries: tuple[Entry, ...] = ()  # whose results it shows
    task: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    section: str
    caption: str
    rows: Sequence[Row]
    averaged: bool = False  # shows headline accuracies, so the notes say how tasks are weighted
    links: Mapping[tuple[int, str], Entry] = field(default_factory=dict)  # by row and column

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))

    @property
    def numeric(self) -> set[str]:
        return {column for row in self.rows for column, cell in row.cells.items() if isinstance(cell, Cell)}

    @property
    def notes(self) -> list[str]:
        entries = list(dict.fromkeys(entry for row in self.rows for entry in row.entries))
        return footnotes(entries, averages=self.averaged)


def about(entry: Entry) -> Cells:
    return {"Benchmark": entry.bench, "Model": entry.model, "Method": entry.method}


def problems(entry: Entry, count: int | None = None) -> Cell:
    return out_of(count or entry.accuracy.n, entry.total)


def out_of(count: int, total: int) -> Cell:
    return Cell(f"{count:,} of {total:,}", {"": count, " in all": total})


def number(value: Any, decimals: int = 0) -> Cell:
    if pd.isna(value):
        return Cell(UNKNOWN, {"": None})
    return Cell(f"{value:,.{decimals}f}", {"": round(float(value), 6)})


def significant(value: Any) -> Cell:
    """To three digits, for figures that may be thousandths or thousands."""
    if pd.isna(value) or not value or math.isinf(value):
        return number(value)
    return number(value, min(6, max(0, 2 - math.floor(math.log10(abs(value)) + 1e-9))))


def percent(estimate: Estimate, *, signed: bool = False, count: int | None = None, bold: bool = False) -> Cell:
    """`count` is the number of problems there are, to show "n of N" in the cell itself."""
    value, low, high = (100 * bound for bound in (estimate.value, estimate.low, estimate.high))
    style = "+z.1f" if signed else ".1f"
    numbers = {"": round(value, 4), " low": round(low, 4), " high": round(high, 4)}
    detail = f"[{low:{style}}, {high:{style}}]"
    if count is not None:
        numbers |= {" n": estimate.n, " in all": count}
        detail += f" n={estimate.n:,}" + (f" of {count:,}" if count != estimate.n else "")
    return Cell(f"{value:{style}}".replace("-", "−"), numbers, detail.replace("-", "−"), bold)


def p_value(p: float) -> Cell:
    return Cell(p_text(p), {"": float(f"{p:.4g}")})
