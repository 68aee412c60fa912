"""index.html: the tables and figures, and a browser of samples that loads each part when it is looked at."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...grouping import grouped
from ..entries import Entry
from ..frames import LoadedRun
from ..tables import Table
from ..tables.formats import file_names
from .details import DetailWriter, key_of, result_name

__all__ = ["DetailWriter", "SavedFigure", "key_of", "write_page"]

ASSETS = Path(__file__).parent / "assets"


@dataclass(frozen=True)
class SavedFigure:
    name: str
    heading: str  # of its group
    title: str
    caption: str


def write_page(
    report: Path,
    results_dir: Path,
    runs: Sequence[LoadedRun],
    entries: Sequence[Entry],
    tables: Sequence[Table],
    figures: Sequence[SavedFigure],
    skipped: Sequence[str],
) -> None:
    for asset in (*ASSETS.glob("*.js"), *ASSETS.glob("*.css")):
        shutil.copyfile(asset, report / "page" / asset.name)
    owners = {run: entry for entry in sorted(entries, key=lambda entry: len(entry.samples)) for run in entry.runs}
    ordered = dict.fromkeys([*(run for entry in entries for run in entry.runs), *runs])
    listing = [_describe(run, owners.get(run), results_dir) for run in ordered]
    (report / "page" / "runs.js").write_text(f"const RUNS = {json.dumps(listing)};\n", encoding="utf-8")
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["breakable"] = _breakable
    page = templates.get_template("index.html").render(
        sections=grouped(zip(tables, file_names(tables), strict=True), lambda named: named[0].section),
        figures=grouped(figures, lambda figure: figure.heading),
        side=_side,
        skipped=skipped,
    )
    (report / "index.html").write_text(page, encoding="utf-8", errors="replace")


def _breakable(text: str) -> Markup:
    """A long option or path may wrap at its signs, so that the figures beside it stay in view."""
    parts = re.split(r"(?<=[=_/,])", text) if re.search(r"\S{21}|\S{15}=", text) else [text]
    return Markup("<wbr>").join(parts)


def _side(letter: str, entry: Entry) -> list[tuple[str, str]]:
    """The part of a link that opens all the entry's seeds, and only the samples that it counts."""
    return [(letter, ".".join(run.details.key for run in entry.runs)), (f"c{letter}", result_name(entry.results[0]))]


def _describe(loaded: LoadedRun, entry: Entry | None, results_dir: Path) -> dict[str, Any]:
    run = loaded.run
    seed = f", seed {loaded.seed}" if not entry or len(entry.runs) > 1 else ""
    method, model = (entry.method, entry.model) if entry else (run.label("method"), run.label("model"))
    return {
        "key": loaded.details.key,
        "questions": loaded.details.questions,
        "missing": loaded.details.missing_calls.replace(f"{results_dir}/", ""),
        "results": [
            {"name": result_name(each), "unweighted": [task for task in each.tasks if not each.weights.get(task)]}
            for each in loaded.results
        ],
        "seed": loaded.seed,
        "row": f"{method} · {model}" + ("" if entry else seed),
        "bench": entry.name.bench if entry else run.label("bench"),
        "name": f"{method} · {model}{seed}",
        "total": sum(run.tasks.values()),
        "notes": entry.notes
        if entry
        else (*run.notes, "not in the tables: no stretch of the seeded order is finished"),
        "folder": loaded.folder.relative_to(results_dir).as_posix(),
        "provenance": json.dumps(
            {"commit": run.commit, "grading": vars(run.grading), "versions": run.versions, "config": run.config},
            indent=2,
        ),
    }
