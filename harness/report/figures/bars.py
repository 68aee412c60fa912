"""Figures with a row for each method or task."""

from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...grouping import grouped
from ...records.statistics import Estimate, by_task, compare, differences
from ..entries import Entry
from ..tables.methods import by_python_only
from .style import ROW, Design, Plot, datum, label_rows, legend_below, name, points, whiskers, wrap

MOST_TASKS = 60
_BAR: dict[str, Any] = {"edgecolor": "0.15", "linewidth": 0.5, "error_kw": {"linewidth": 0.7, "capsize": 1.5}}


def by_method(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    figure = _accuracy_bars(design, entries, [entry.method for entry in entries])
    data = [datum(entry, {}) for entry in entries]
    yield Plot(f"Accuracy on {where}", "Accuracy of each method, with its 95% interval.", entries, figure, data)


def by_variant(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    for method, variants in grouped(entries, lambda entry: entry.run.method).items():
        traits = variants[0].run.traits
        if traits.variant_option and len(variants) > 1:
            title, names = traits.title or method, [_variant(entry, traits.variant_option) for entry in variants]
            figure = _accuracy_bars(design, variants, names, f"{title}, by variant")
            data = [datum(entry, {"Variant": text}) for entry, text in zip(variants, names, strict=True)]
            caption = "Accuracy of each, with its 95% interval."
            yield Plot(f"{title} variants on {where}", caption, variants, figure, data)


def _variant(entry: Entry, option: str) -> str:
    if entry.method.partition(" ")[0] != entry.run.method:  # the user has named it
        return entry.method
    variant = str(entry.run.config.get("method", {}).get(option, entry.run.method))
    return " ".join([variant, *(word for word in entry.method.split()[1:] if not word.startswith(f"{option}="))])


def _accuracy_bars(design: Design, entries: Sequence[Entry], names: Sequence[str], *about: str) -> Figure:
    labels = [wrap(name(entry, entries, text), 24 * design.columns) for entry, text in zip(entries, names, strict=True)]
    lines = max(label.count("\n") + 1 for label in labels)
    figure, axes = design.canvas(entries, 0.5 + len(labels) * ROW * max(1.4, 0.9 * lines), *about)
    estimates = [entry.accuracy for entry in entries]
    fills = list(map(design.fill, entries))
    bars = axes.barh(range(len(labels)), points(estimates), 0.65, xerr=whiskers(estimates), color=fills, **_BAR)
    for bar, entry in zip(bars, entries, strict=True):
        if entry.oracle:
            bar.set(hatch="////")
    label_rows(axes, labels)
    _accuracy_axis(axes, estimates, range(len(labels)), [f"{value:.1f}" for value in points(estimates)])
    return figure


def _accuracy_axis(axes: Axes, estimates: Sequence[Estimate], rows: Sequence[float], texts: Sequence[str]) -> None:
    for estimate, row, text in zip(estimates, rows, texts, strict=True):
        axes.annotate(text, (100 * estimate.high, row), (3, 0), textcoords="offset points", va="center", fontsize=6.5)
    axes.set(xlabel="Accuracy (%)", xlim=(0, min(100, 125 * max(estimate.high for estimate in estimates))))


def python_alone(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    splits = {entry: split for entry in entries if len(split := by_python_only(entry)) == 2}
    if not splits:
        return
    shown = list(splits)
    figure, axes = design.canvas(shown, 0.5 + 2.8 * ROW * len(shown))
    handles, estimates, rows = [], [], []
    fills = list(map(design.fill, shown))
    for alone, shift, hatch in ((True, -0.2, ""), (False, 0.2, "xxxx")):
        side = [split[alone] for split in splits.values()]
        places = [row + shift for row in range(len(side))]
        axes.barh(places, points(side), 0.36, xerr=whiskers(side), color=fills, hatch=hatch, **_BAR)
        handles.append(Patch(facecolor="white", edgecolor="0.15", linewidth=0.5, hatch=hatch))
        estimates += side
        rows += places
    label_rows(axes, [wrap(name(entry, shown), 20 * design.columns) for entry in shown])
    _accuracy_axis(axes, estimates, rows, [f"{100 * each.value:.1f} (n={each.n:,})" for each in estimates])
    legend_below(figure, handles, ["Python alone sufficed", "It did not"])
    caption = (
        "Accuracy by whether Python alone ran the program, with 95% intervals. The groups hold different problems."
    )
    data = [
        datum(entry, {"Python alone": "sufficed" if alone else "did not suffice"}, estimate=split[alone])
        for entry, split in splits.items()
        for alone in (True, False)
    ]
    yield Plot(f"Whether Python alone sufficed on {where}", caption, shown, figure, data)


def task_differences(entries: Sequence[Entry], where: str, design: Design) -> Iterator[Plot]:
    for baseline, *others in grouped(entries, lambda entry: entry.oracle).values():
        for entry in others:
            changes = differences(entry.scores, baseline.scores)
            tasks = {task: compare(own, {task: 1}).difference for task, own in by_task(changes).items()}
            if 1 < len(tasks) <= MOST_TASKS:
                caption = "Paired difference on each task's shared problems, with 95% intervals, not adjusted."
                title = f"{entry.method} minus {baseline.method} on {where}"
                data = [datum(entry, {"Against": baseline.method, "Task": t}, "Difference", tasks[t]) for t in tasks]
                yield Plot(title, caption, [entry, baseline], _difference_bars(design, entry, baseline, tasks), data)


def _difference_bars(design: Design, entry: Entry, baseline: Entry, tasks: dict[str, Estimate]) -> Figure:
    pair = [entry, baseline]
    ranked = sorted(tasks, key=lambda task: -tasks[task].value)
    labels = [wrap(task.replace("_", " "), 40 * design.columns) for task in ranked]
    height = 0.55 + 0.8 * ROW * len(labels) * max(label.count("\n") + 1 for label in labels)
    figure, axes = design.canvas(pair, max(height, 1.1), f"{name(entry, pair)} minus {name(baseline, pair)}")
    estimates = [tasks[task] for task in ranked]
    colours = [design.fill(entry if estimate.value >= 0 else baseline) for estimate in estimates]  # the winner's
    axes.barh(range(len(ranked)), points(estimates), 0.7, xerr=whiskers(estimates), color=colours, **_BAR)
    axes.axvline(0, color="black", linewidth=0.6)
    label_rows(axes, labels, size=6)
    axes.set_xlabel(
        "Difference (points)"
        if design.titles
        else wrap(f"{entry.method} minus {baseline.method} (points)", 30 * design.columns)
    )
    return figure
