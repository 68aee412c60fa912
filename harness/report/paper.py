"""The `figures` command: the report's figures, of the runs that the user chooses, in their order and words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import UsageError, require_known
from ..grouping import grouped
from ..paths import make_folder
from .entries import Entry, group_runs
from .figures import write_figures
from .figures.looks import looks_of
from .figures.style import Design
from .frames import readable_runs
from .page import SavedFigure

Names = tuple[str, ...] | str | None


@dataclass(frozen=True)
class Choice:
    """conf/figures.yaml explains each."""

    runs: Names = None
    labels: Names = None
    benches: Names = None
    models: Names = None
    columns: Literal[1, 2] = 1
    titles: bool = True


def write_paper_figures(results_dir: Path, to: Path, choice: Choice) -> list[SavedFigure]:
    runs, labels = _listed(choice.runs), _listed(choice.labels)
    if labels and len(labels) != len(runs):
        raise UsageError(
            f"Option labels has {len(labels)} names for {len(runs)} runs; give one for each of runs=[...]."
        )
    every = group_runs(list(readable_runs(results_dir).values()))
    entries = _of(_of(every, "bench", _listed(choice.benches)), "model", _listed(choice.models))
    if not entries:
        raise UsageError(f"No run in {results_dir} has results for these benches and models; `show` lists the runs.")
    shown = {} if runs else {entry: entry for entry in entries}
    for name, label in zip(runs, labels or [""] * len(runs), strict=True):
        named = _named(name, entries, results_dir)
        if again := [entry for entry in named if entry in shown]:
            raise UsageError(f"Option runs names {again[0].method} on {again[0].bench} twice; keep one.")
        shown |= {entry: _called(entry, label, named) for entry in named}
    for same in grouped(shown.values(), lambda entry: (entry.bench, entry.model, entry.method)).values():
        if len(same) > 1:
            raise UsageError(f"Two runs on {same[0].bench} would be called {same[0].method!r}; change one of labels.")
    looks = looks_of(every)  # as in the report, whichever are chosen
    design = Design({called: looks[entry] for entry, called in shown.items()}, choice.columns, choice.titles)
    return write_figures(list(shown.values()), make_folder(to, "give to= a folder you can write to"), design)


def _listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names or ()


def _of(entries: Sequence[Entry], part: str, names: Sequence[str]) -> list[Entry]:
    """By its name in the tables, or that of its preset."""

    def called(entry: Entry) -> set[str]:
        return {getattr(entry, part), getattr(entry.run, part)}

    require_known(part, names, {name for entry in entries for name in called(entry)})
    return [entry for entry in entries if not names or called(entry).intersection(names)]


def _named(name: str, entries: Sequence[Entry], results_dir: Path) -> list[Entry]:
    """A method as the tables name it; else all the runs of its preset; else those in a folder."""
    folders = [path.resolve() for path in (results_dir / name, Path(name).expanduser())]
    found = (
        [entry for entry in entries if entry.method == name]
        or [entry for entry in entries if entry.run.method == name]
        or [e for e in entries if any(run.folder.resolve().is_relative_to(f) for run in e.runs for f in folders)]
    )
    require_known("run", [] if found else [name], {entry.method for entry in entries})
    return found


def _called(entry: Entry, label: str, namesakes: Sequence[Entry]) -> Entry:
    """Where one label covers several runs of a figure, each keeps the options that tell it from the others."""
    if not label:
        return entry
    beside = [other.method.split() for other in namesakes if (other.bench, other.model) == (entry.bench, entry.model)]
    own = [word for word in entry.method.split() if not all(word in words for words in beside)]
    return replace(entry, name=replace(entry.name, method=" ".join([label, *own])))
