"""Figures as PDF and PNG. Each is drawn only where the runs give it something to show."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib.style

from ...escape import markdown
from ...grouping import grouped
from ..entries import Entry
from ..file_names import FileNames
from ..footnotes import footnotes
from ..page import SavedFigure
from . import bars, curves
from .style import STYLE, Plot

PER_BENCHMARK_AND_MODEL = (
    bars.by_method,
    bars.by_variant,
    bars.python_alone,
    curves.against_tokens,
    curves.against_time,
    curves.against_attempts,
    bars.task_differences,
)


def write_figures(entries: Sequence[Entry], folder: Path) -> list[SavedFigure]:
    folder.mkdir()
    names, saved = FileNames(), []
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for plot in _plots(entries):
            name = names.claim(plot.title)
            plot.figure.savefig(folder / f"{name}.png")
            plot.figure.set_layout_engine("none")  # laid out once is enough
            plot.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            saved.append(SavedFigure(name, plot.title, " ".join([plot.caption, *footnotes(plot.entries)])))
    captions = (f"## {markdown(each.title)}\n\n![]({each.name}.png)\n\n{markdown(each.caption)}\n" for each in saved)
    (folder / "all.md").write_text("\n".join(captions), encoding="utf-8")
    return saved


def _plots(entries: Sequence[Entry]) -> Iterator[Plot]:
    for (bench, model), group in grouped(entries, lambda entry: (entry.bench, entry.model)).items():
        for draw in PER_BENCHMARK_AND_MODEL:
            yield from draw(group, f"{bench}, {model}")
    yield from curves.against_size(entries)
