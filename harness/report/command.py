"""The `report` command: read every run once, then write the folder."""

import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from ..claims.statements import Statement, kept_in
from ..claims.verdicts import Finding, judge
from ..errors import UsageError
from ..escape import one_line
from ..records.reader import require_runs
from .entries import group_runs
from .folder import replacing
from .frames import LoadedRun, load_run
from .page import DetailWriter, key_of, write_page
from .tables import build_tables, write_tables


def write_report(
    results_dir: Path, stated: Iterable[Statement] = (), judged: Callable[[list[Finding]], None] = lambda _: None
) -> Path:
    """Write `results_dir/report/` afresh and return it. Runs that cannot be read are named and left out.

    `judged` is given the findings on the claims kept with the runs, and on those `stated` here.
    """
    from .figures import write_figures
    from .figures.looks import looks_of
    from .figures.style import Design

    folders = require_runs(results_dir)
    with replacing(results_dir / "report") as report:
        runs, skipped = [], []
        for folder in folders:
            try:
                runs.append(_read(folder, report / "page" / key_of(folder, results_dir)))
            except UsageError as error:
                print(f"Skipped: {error}", file=sys.stderr)
                skipped.append(str(error).replace(str(folder), folder.relative_to(results_dir).as_posix()))
        if not runs:
            raise UsageError(f"No run in {results_dir} can be reported, for the reasons above.")
        entries = group_runs(runs)
        for entry in (entry for entry in entries if entry.shortfall):
            warning = f"Warning on {entry.method} on {entry.bench} with {entry.model}: {entry.shortfall}."
            print(one_line(warning), file=sys.stderr)
        results = [entry.measured for entry in entries]
        findings = [finding for statement in kept_in(results_dir, stated) for finding in judge(statement, results)]
        judged(findings)
        tables = build_tables(entries, findings)
        write_tables(tables, report / "tables")
        figures = write_figures(entries, report / "figures", Design(looks_of(entries)))
        write_page(report, results_dir, runs, entries, tables, figures, skipped)
    return results_dir / "report"


def _read(folder: Path, details: Path) -> LoadedRun:
    writer = DetailWriter(details)
    try:
        run = load_run(folder, writer.add)
    except UsageError:
        shutil.rmtree(details)
        raise
    if not run.results:
        why = "has finished no stretch of its seeded order; resume it, or use limit=."
        print(f"Not in the tables: {folder} {why}", file=sys.stderr)
    return writer.finish(run)
