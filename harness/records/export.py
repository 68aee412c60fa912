"""Copies of runs that can be committed: verdicts, usage and provenance, with no text and no path of this machine."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..digests import without_defaults
from ..errors import UsageError
from ..paths import replace_file
from ..text import plural
from .account import Account
from .reader import RUN, SAMPLES, read_marks, read_run, read_samples, require_runs
from .schema import Run, Sample
from .weights import changed_weights, weights_of
from .writer import dump

# What is named here is kept and all else dropped, so a field added to the records cannot leak by default.
SAMPLE_FIELDS = frozenset(
    {"id", "sample", "task", "position", "status", "correct", "correct_strict", "stopped_by", "flag", "tags", "notes"}
    | {"chosen", "charged_tokens", "executions", "reused_calls", "grading", "problem_digest", "sitting", "written"}
)
ATTEMPT_FIELDS = frozenset({"score", "accepted", "charged_tokens", "correct", "tags"})
_LOCAL_OPTIONS = {"data_dir": None, "results_dir": "results/runs"}


def export(results_dir: Path, to: Path) -> list[Path]:
    """Returns the folders written. Runs that cannot be read are named on stderr and left out."""
    folders = require_runs(results_dir)
    if to.resolve().is_relative_to(results_dir.resolve()):
        raise UsageError(f"{to} is inside {results_dir}, where every run would count twice; export to another folder.")
    targets = {folder: to / folder.relative_to(results_dir) for folder in folders}
    for target in targets.values():
        if (target / RUN).exists() and not read_run(target).exported:
            raise UsageError(f"{target} is a whole run, which an export would overwrite; export to another folder.")
    written = []
    for folder, target in targets.items():
        try:
            _export_run(folder, target)
        except UsageError as error:
            print(f"Skipped: {error}", file=sys.stderr)
        except OSError as error:
            raise UsageError(f"Cannot write {target} ({error.strerror}); give to= a folder you can write.") from None
        else:
            written.append(target)
    if not written:
        raise UsageError(f"No run in {results_dir} can be exported, for the reasons above.")
    return written


def _export_run(folder: Path, target: Path) -> None:
    """Whatever verdicts `target` has beyond the run's are kept, since an export may be their only record."""
    run = read_run(folder)
    rows, judged = {}, set()
    for sample in read_samples(folder):  # first, so that damage writes nothing
        rows[sample.key] = dump(_without_text(sample))
        if sample.correct is not None:
            judged.add(sample.key)
    if others := {mark.key: mark for mark in read_marks(target) if mark.correct is not None and mark.key not in judged}:
        run = Account(_joined(run, target, len(others)), [*read_marks(folder), *others.values()]).summarised()
        rows |= {sample.key: dump(_without_text(sample)) for sample in read_samples(target) if sample.key in others}
    target.mkdir(parents=True, exist_ok=True)
    replace_file(target / SAMPLES, rows.values())
    replace_file(target / RUN, [dump(_without_paths(asdict(replace(run, exported=True))), indent=1)])


def _joined(run: Run, target: Path, lacking: int) -> Run:
    """As if `run` had resumed the one exported to `target`."""
    earlier = read_run(target)
    differing = {
        "the method's code differs": run.code != earlier.code,
        "the grading differs": run.grading != earlier.grading,
        "the weights differ": changed_weights(earlier, _without_paths(weights_of(run))),
        "one of them was made with rerun=true": run.since != earlier.since,
    }
    for reason in filter(differing.get, differing):
        raise UsageError(
            f"{target} holds {plural(lacking, 'sample')} that the new run lacks, and they cannot be joined because "
            f"{reason}; delete that folder to replace it, or export to another."
        )
    selections = [selection for selection in earlier.selections if selection not in run.selections]
    return replace(run, selections=(*selections, *run.selections), sittings=earlier.sittings | run.sittings)


def _without_text(sample: Sample) -> dict[str, Any]:
    return _kept(sample, SAMPLE_FIELDS) | {
        "attempts": [{"solution": None} | _kept(attempt, ATTEMPT_FIELDS) for attempt in sample.attempts],
        "usage": [without_defaults(replace(row, seconds=round(row.seconds, 4))) for row in sample.usage],
        "latency": {part: round(seconds, 4) for part, seconds in without_defaults(sample.latency).items()},
    }


def _kept(record: Any, names: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in without_defaults(record).items() if name in names}


def _without_paths(value: Any) -> Any:
    """An absolute path becomes relative if it lies in the working folder, and else keeps only its last part."""
    if isinstance(value, dict):
        return {key: _LOCAL_OPTIONS.get(key, _without_paths(item)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_paths(item) for item in value]
    if isinstance(value, str) and (value.startswith("~/") or Path(value).is_absolute()):
        path = Path(value).expanduser()
        return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name
    return value
