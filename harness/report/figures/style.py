"""The look that all figures share: one column wide, and told apart by shape as well as colour."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...escape import one_line
from ...records.statistics import Estimate
from ..entries import Entry

WIDTH = 3.3  # inches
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
# Okabe and Ito's colours, without the yellow. The three lengths share no factor, so combinations repeat late.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>PXph"
DASHES = ("-", "--", "-.", ":")
LIGHT_BLUE = "#9CCBEA"


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    entries: Sequence[Entry]
    figure: Figure


def canvas(entries: Sequence[Entry], height: float, *about: str) -> tuple[Figure, Axes]:
    """A figure that says by itself what it rests on, since it will be copied without its caption."""
    first = entries[0]
    benches = {entry.bench for entry in entries}
    subject = f"{first.bench if len(benches) == 1 else first.run.bench}, {first.model}"
    facts = [f"{first.count} problems"] if _same_counts(entries) else []
    facts += dict.fromkeys(note for entry in entries for result in entry.results for note in result.notes)
    lines = [wrap(line, 58) for line in ("; ".join([subject, *facts]), *about) if line]
    title = "\n".join(lines)
    figure = Figure(figsize=(WIDTH, height + 0.12 * (title.count("\n") + 1)), layout="constrained")
    figure.suptitle(title, x=0.015, ha="left", fontsize=7)
    return figure, figure.add_subplot()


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


def series(index: int) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Grows the figure to fit, so that the plot keeps its size."""
    columns = 2 if max(map(len, labels)) <= 22 else 1
    wrapped = [" " + wrap(label, 50) for label in labels]  # matplotlib hides a label that starts with "_"
    figure.set_figheight(figure.get_figheight() + 0.14 * (sum(text.count("\n") + 1 for text in wrapped) / columns + 1))
    figure.legend(handles, wrapped, loc="outside lower center", ncols=columns, handlelength=2.6)


def points(estimates: Sequence[Estimate]) -> list[float]:
    return [100 * estimate.value for estimate in estimates]


def whiskers(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [
        [100 * (each.value - each.low) for each in estimates],
        [100 * (each.high - each.value) for each in estimates],
    ]
