"""The look that all figures share: one column wide or two, and told apart by shape as well as colour."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ...escape import one_line
from ...records.statistics import Estimate
from ..entries import Entry
from .looks import DASHES, Look

Datum = dict[str, str | float]
WIDTHS = {1: 3.3, 2: 6.9}  # inches, by columns
ROW = 0.15  # inches for a line of labels
STYLE: dict[Any, Any] = {
    "font.size": 7,
    "legend.fontsize": 6.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 300,
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    entries: Sequence[Entry]
    figure: Figure
    data: Sequence[Datum]  # a row for each bar or point


@dataclass(frozen=True)
class Design:
    looks: Mapping[Entry, Look]
    columns: int = 1
    titles: bool = True

    def canvas(self, entries: Sequence[Entry], height: float, *about: str) -> tuple[Figure, Axes]:
        """A figure that says by itself what it rests on, since it will be copied without its caption."""
        lines = [wrap(line, 58 * self.columns) for line in (basis(entries), *about) if line and self.titles]
        title = "\n".join(lines)
        size = WIDTHS[self.columns], height + 0.12 * len(title.splitlines())
        figure = Figure(figsize=size, layout="constrained")
        if title:
            figure.suptitle(title, x=0.015 / self.columns, ha="left", fontsize=7)
        return figure, figure.add_subplot()

    def line(self, entry: Entry, before: Sequence[Entry] = ()) -> dict[str, Any]:
        """Its family's, with other dashes than those of the family that were drawn `before` it."""
        look = self.looks[entry]
        turn = DASHES.index(look.dashes) + sum(self.looks[other] == look for other in before)
        size = {"*": 6.5, "P": 5, "X": 5, "D": 3.6}.get(look.marker, 4.2)
        face = "white" if entry.oracle else look.colour
        marks = {"marker": look.marker, "markersize": size, "markerfacecolor": face, "markeredgewidth": 0.6}
        return {"color": look.colour, "linestyle": DASHES[turn % len(DASHES)], **marks}

    def fill(self, entry: Entry) -> tuple[float, ...]:
        """Its colour, lightened so that an interval shows on it."""
        return tuple(0.45 + 0.55 * part for part in to_rgb(self.looks[entry].colour))


def basis(entries: Sequence[Entry]) -> str:
    first = entries[0]
    benches = {entry.bench for entry in entries}
    facts = [f"{first.count} problems"] if _same_counts(entries) else []
    facts += dict.fromkeys(note for entry in entries for result in entry.results for note in result.notes)
    return "; ".join([f"{first.bench if len(benches) == 1 else first.run.bench}, {first.model}", *facts])


def datum(entry: Entry, about: Datum, measure: str = "Accuracy", estimate: Estimate | None = None) -> Datum:
    found = estimate or entry.accuracy
    bounds = {
        f"{measure}{end}": 100 * value for end, value in (("", found.value), (" low", found.low), (" high", found.high))
    }
    return identified(entry) | about | bounds | {"Problems": found.n}


def identified(entry: Entry) -> Datum:
    runs = " ".join("/".join(run.folder.parts[-3:]) for run in entry.runs)
    return {"Benchmark": entry.bench, "Model": entry.model, "Method": entry.method, "Runs": runs}


def name(entry: Entry, among: Sequence[Entry], text: str = "") -> str:
    """With its count, where the title cannot give one for all."""
    return (text or entry.method) + ("" if _same_counts(among) else f" ({entry.count})")


def _same_counts(entries: Sequence[Entry]) -> bool:
    return len({entry.count for entry in entries}) == 1


class _Wrapper(textwrap.TextWrapper):
    """Also breaks inside an option such as "variant=try_python_except_lm", at its signs."""

    wordsep_re = re.compile(r"( +|(?<=[=_/]))")


def wrap(text: str, width: int) -> str:
    wrapper = _Wrapper if any(len(word) > width for word in text.split()) else textwrap.TextWrapper
    return wrapper(width, max_lines=4, placeholder="…").fill(one_line(text))


def label_rows(axes: Axes, labels: Sequence[str], size: float = 7) -> None:
    axes.set_yticks(range(len(labels)), labels, fontsize=size)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Grows the figure to fit, so that the plot keeps its size."""
    columns = max(1, min(len(labels), int(figure.get_figwidth() / (0.5 + 0.052 * max(map(len, labels))))))
    columns = math.ceil(len(labels) / math.ceil(len(labels) / columns))
    wrapped = [" " + wrap(label, 50) for label in labels]  # matplotlib hides a label that starts with "_"
    figure.set_figheight(
        figure.get_figheight() + 0.14 * (math.ceil(sum(text.count("\n") + 1 for text in wrapped) / columns) + 1)
    )
    figure.legend(handles, wrapped, loc="outside lower center", ncols=columns, handlelength=2.6)


def points(estimates: Sequence[Estimate]) -> list[float]:
    return [100 * estimate.value for estimate in estimates]


def whiskers(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [
        [100 * (each.value - each.low) for each in estimates],
        [100 * (each.high - each.value) for each in estimates],
    ]
