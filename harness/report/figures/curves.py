"""Figures of accuracy against what it took: tokens, time, attempts and problem size."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from ...grouping import grouped
from ...records.account import average
from ..entries import Entry
from ..frames import scores_of
from ..tables.costs import timed
from .looks import without_draws
from .style import Design, Plot, datum, identified, legend_below, name, points, whiskers

HEIGHT = 2.2


def against_tokens(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    means = {entry: entry.samples["charged_tokens"].mean(skipna=False) for entry in entries}
    costs = {entry: float(cost) for entry, cost in means.items() if not pd.isna(cost) and cost > 0}
    if len(costs) > 1:
        caption = "Accuracy, with 95% intervals, against the tokens that a budget counts." + _line_note(costs, design)
        if unknown := [entry.method for entry in entries if entry not in costs]:
            caption += f" Left out for want of token counts: {', '.join(unknown)}."
        axis = "Mean charged tokens per problem"
        yield _against_cost(f"Accuracy against tokens on {where}", caption, design, costs, axis)


def against_time(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    setups: dict[str, dict[Entry, float]] = {}
    reused: dict[str, list[str]] = {}
    for entry in timed(entries):
        for (hardware, concurrency), samples in entry.samples.groupby(["hardware", "concurrency"]):
            setup = f"{hardware}, concurrency {concurrency}"
            # Its accuracy is of all its samples, so a time from a few of them would not belong beside it.
            if 2 * len(samples) > len(entry.samples) and samples["seconds"].mean() > 0:
                setups.setdefault(setup, {})[entry] = samples["seconds"].mean()
                reused.setdefault(setup, []).extend([entry.method] if samples["reused_calls"].any() else [])
    for setup, costs in setups.items():
        if len(costs) > 1:
            caption = f"Accuracy, with 95% intervals, against time on {setup}." + _line_note(costs, design)
            if reused[setup]:
                caption += f" Reused calls count at their first length in: {', '.join(reused[setup])}."
            yield _against_cost(
                f"Accuracy against time on {where}", caption, design, costs, "Mean seconds per problem", setup
            )


def _line_note(costs: Mapping[Entry, float], design: Design) -> str:
    has_line = len({design.looks[entry] for entry in costs}) < len(costs)
    return " A line joins runs that draw more or fewer samples: what plain sampling buys at equal cost." * has_line


def _against_cost(
    title: str, caption: str, design: Design, costs: Mapping[Entry, float], axis: str, *about: str
) -> Plot:
    entries = list(costs)
    figure, axes = design.canvas(entries, HEIGHT, *about)
    handles, labels = [], []
    for group in grouped(entries, design.looks.__getitem__).values():
        group.sort(key=costs.__getitem__)
        style = design.line(group[0]) | ({} if len(group) > 1 else {"linestyle": "none"})
        handles.append(_draw(axes, [costs[entry] for entry in group], group, style))
        family = ", ".join(dict.fromkeys(map(without_draws, group)))
        labels.append(name(group[0], entries) if len(group) == 1 else _with_counts(family, group, entries))
    if max(costs.values()) > 8 * min(costs.values()):
        _logarithmic(axes, max(costs.values()) / min(costs.values()))
    else:
        axes.set_xlim(0, 1.08 * max(costs.values()))
        axes.locator_params(axis="x", nbins=6)
    axes.set(xlabel=axis, ylabel="Accuracy (%)")
    axes.grid()
    legend_below(figure, handles, labels)
    return Plot(title, caption, entries, figure, [datum(entry, {axis: cost}) for entry, cost in costs.items()])


def against_attempts(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    # A vote has attempts too, but no test to stop at, so its last one is always the one kept.
    tested = [entry for entry in entries if entry.oracle or entry.samples["score"].notna().any()]
    searching = [entry for entry in tested if entry.samples["attempts"].max() > 1]
    if not searching:
        return
    figure, axes = design.canvas(searching, HEIGHT)
    handles, data = [], []
    for index, entry in enumerate(searching):
        style = design.line(entry, searching[:index])
        needed = (entry.samples["chosen"] + 1).where(entry.samples["correct"]).astype(float)
        counts = sorted({1, int(entry.samples["attempts"].max()), *needed.dropna().astype(int)})
        within = (scores_of(entry.samples.assign(correct=needed <= count)) for count in counts)
        solved = [100 * average(scores, entry.weights) for scores in within]
        handles += axes.plot(counts, solved, drawstyle="steps-post", markevery=[0, -1], **style)
        data += [identified(entry) | {"Attempts": n, "Solved": share} for n, share in zip(counts, solved, strict=True)]
    most = max(entry.samples["attempts"].max() for entry in searching)
    if most > 30:
        _logarithmic(axes, most)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    top = max(5, 110 * max(entry.accuracy.value for entry in searching))
    axes.set(xlabel="Attempts", ylabel="Solved (%)", ylim=(-top / 40, min(top, 103)))
    axes.grid()
    legend_below(figure, handles, [name(entry, searching) for entry in searching])
    caption = "Share of problems whose kept attempt is correct and came within so many attempts."
    yield Plot(f"Solved against attempts on {where}", caption, searching, figure, data)


def against_size(entries: Sequence[Entry], design: Design) -> Iterator[Plot]:
    alike = grouped(filter(_size, entries), lambda entry: (entry.model, _without_size(entry), *entry.tasks))
    for (model, bench, *tasks), shown in alike.items():
        sizes = sorted({_size(entry) for entry in shown})
        if len(sizes) == 1:
            continue
        figure, axes = design.canvas(shown, HEIGHT, "" if len(tasks) == len(shown[0].weights) else ", ".join(tasks))
        lines = {method: sorted(own, key=_size) for method, own in grouped(shown, lambda entry: entry.method).items()}
        # Shifted a little, so that intervals at one size do not hide each other.
        shifts = 1.025 ** (np.arange(len(lines)) - (len(lines) - 1) / 2)
        firsts = [line[0] for line in lines.values()]
        handles = [
            _draw(axes, [_size(entry) * shift for entry in line], line, design.line(line[0], firsts[:index]))
            for index, (line, shift) in enumerate(zip(lines.values(), shifts, strict=True))
        ]
        axes.set(xscale="log", xlabel="Problem size", ylabel="Accuracy (%)", ylim=(-3, 103))
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
        axes.grid()
        legend_below(figure, handles, [_with_counts(method, line, shown) for method, line in lines.items()])
        caption = "Accuracy at each problem size, with 95% intervals."
        data = [datum(entry, {"Size": _size(entry)}) for line in lines.values() for entry in line]
        yield Plot(f"Accuracy against size on {bench}, {model}", caption, shown, figure, data)


def _size(entry: Entry) -> int:
    size = entry.run.config.get("bench", {}).get(entry.run.traits.size_option)
    return size if isinstance(size, int) else 0


def _without_size(entry: Entry) -> str:
    return re.sub(rf" (?:{re.escape(entry.run.traits.size_option)}=\d+|@\w+)", "", entry.bench)


def _with_counts(text: str, line: Sequence[Entry], among: Sequence[Entry]) -> str:
    counts = sorted({entry.accuracy.n for entry in line})
    if len(counts) == 1:
        return name(line[0], among, text)
    return f"{text} ({counts[0]:,} to {counts[-1]:,} of {line[0].total:,})"


def _draw(axes: Axes, places: Sequence[float], entries: Sequence[Entry], style: Mapping[str, Any]) -> object:
    estimates = [entry.accuracy for entry in entries]
    axes.errorbar(places, points(estimates), whiskers(estimates), fmt="none", ecolor=style["color"], elinewidth=0.6)
    (line,) = axes.plot(places, points(estimates), **style)
    return line


def _logarithmic(axes: Axes, span: float) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 50 else (1, 3) if span < 500 else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
