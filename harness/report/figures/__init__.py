"""Figures as PDF and PNG, with their data as CSV. Each is drawn only where the runs give it something to show."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib.style
import pandas as pd

from ...escape import markdown, spreadsheet
from ...grouping import grouped
from ..entries import Entry
from ..file_names import FileNames
from ..footnotes import footnotes
from ..page import SavedFigure
from . import bars, curves
from .style import STYLE, Design, Plot, basis

PER_BENCHMARK_AND_MODEL = (
    bars.by_method,
    bars.by_variant,
    bars.python_alone,
    curves.against_tokens,
    curves.against_time,
    curves.against_attempts,
    bars.task_differences,
)


def write_figures(entries: Sequence[Entry], folder: Path, design: Design) -> list[SavedFigure]:
    folder.mkdir(exist_ok=True)
    names, saved = FileNames(), []
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for heading, plot in _plots(entries, design):
            name = names.claim(plot.title)
            plot.figure.savefig(folder / f"{name}.png")
            plot.figure.set_layout_engine("none")  # laid out once is enough
            plot.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            data = pd.DataFrame(plot.data).map(lambda cell: spreadsheet(cell) if isinstance(cell, str) else cell)
            data.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g", lineterminator="\n")
            caption = [plot.caption, *([] if design.titles else [f"{basis(plot.entries)}."]), *footnotes(plot.entries)]
            saved.append(SavedFigure(name, heading, plot.title, " ".join(caption)))
    parts = []
    for heading, group in grouped(saved, lambda each: each.heading).items():
        parts.append(f"## {markdown(heading)}\n")
        parts += [f"### {markdown(each.title)}\n\n![]({each.name}.png)\n\n{markdown(each.caption)}\n" for each in group]
    (folder / "all.md").write_text("\n".join(parts), encoding="utf-8")
    return saved


def _plots(entries: Sequence[Entry], design: Design) -> Iterator[tuple[str, Plot]]:
    """Each with the heading of its group."""
    for (bench, model), group in grouped(entries, lambda entry: (entry.bench, entry.model)).items():
        where = f"{bench}, {model}"
        yield from ((where, plot) for draw in PER_BENCHMARK_AND_MODEL for plot in draw(group, where, design))
    yield from (("By problem size", plot) for plot in curves.against_size(entries, design))
