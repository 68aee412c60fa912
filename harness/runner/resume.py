"""Which run folder a job continues. Runs of one configuration stay apart where their code or weights differ."""

import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ..digests import digest
from ..errors import UsageError
from ..records.reader import RUN, read_run
from ..records.schema import Grading, Run
from ..records.weights import Facts, changed_weights, weights_of
from ..records.writer import RunFolder, choosing_among
from .job import Job
from .provenance import describe


async def choose_folder(
    job: Job, facts: Facts, since: float, grading: Grading, reproduces: Callable[[Path], Awaitable[bool]]
) -> tuple[Path, dict[Path, Run]]:
    """The folder, and its relatives: runs by other versions of the method, whose replies it may reuse.

    A relative is continued if this code `reproduces` it. Otherwise a new run starts beside it.
    """
    async with choosing_among(job.path.parent):
        family = _family(job)
        alike = {path: run for path, run in family.items() if not changed_weights(run, facts)}
        since = max([since, *(run.since for run in alike.values())])
        relatives = {path: run for path, run in alike.items() if not _is_same(job, run) and not run.exported}
        for path, run in alike.items():
            if _is_same(job, run):
                return path, relatives
        for path, run in relatives.items():
            folder = RunFolder(path)
            is_open_to = run.since >= since and run.identity["method"]["version"] == job.method.version
            if is_open_to and not folder.has_other_writers() and await reproduces(path):
                folder.update(lambda run: replace(run, identity=job.identity, code=job.code))
                return path, {other: run for other, run in relatives.items() if other != path}
        _explain(family, relatives, facts)
        return _new_folder(job, grading, since), relatives


async def choose_extension(job: Job, base: Path, grading: Grading) -> Path:
    """An extended test set's run belongs to the base run whose processes it has copied."""
    async with choosing_among(job.path.parent):
        solved = read_run(base)
        for path, run in _runs_beside(job):
            if run.identity["bench"] == job.identity["bench"] and (
                run.sittings.keys() <= solved.sittings.keys() if run.sittings else _is_same(job, run)
            ):
                return path
        return _new_folder(job, grading, solved.since)


def latest_folder(job: Job) -> Path | None:
    """Where the job ran last, in this process or another."""
    return next((path for path, run in _family(job).items() if _is_same(job, run)), None)


def set_aside(job: Job) -> None:
    """The job's runs by any code and weights, but not those of other prompts or another `version`."""
    runs = dict(_runs_beside(job, strict=False))
    for path in {job.path, *runs}:
        if path not in runs or _is_rerun_by(job, runs[path]):
            RunFolder(path).set_aside()


def _family(job: Job) -> dict[Path, Run]:
    """The runs of this configuration by any version of the method, the latest first."""
    return {path: run for path, run in _runs_beside(job) if _is_related(job, run)}


def _runs_beside(job: Job, *, strict: bool = True) -> Iterator[tuple[Path, Run]]:
    runs = {}
    prefix = job.path.name.rpartition("-")[0]
    for file in job.path.parent.glob(f"{prefix}-*/{RUN}"):
        with suppress(*([] if strict and file.parent == job.path else [UsageError])):
            runs[file.parent] = read_run(file.parent)
    return iter(sorted(runs.items(), key=lambda item: -item[1].opened))


def _is_same(job: Job, run: Run) -> bool:
    return run.code == job.code and run.identity["method"] == job.identity["method"] and _is_related(job, run)


def _is_rerun_by(job: Job, run: Run) -> bool:
    ours, theirs = job.identity["method"], run.identity["method"]
    same_text = all(ours[part] == theirs[part] for part in ("version", "files"))
    return same_text and _is_related(job, run) and _agree(ours["options"], theirs["options"], same_choices=False)


def _is_related(job: Job, run: Run) -> bool:
    ours, theirs = job.identity, run.identity
    if any(ours.get(part) != theirs.get(part) for part in {*ours, "own"} - {"method", "model"}):
        return False
    # dtype=bfloat16 asks for the same as a dtype=auto that came to bfloat16.
    settled = {name: value for name, value in weights_of(run).items() if ours["model"].get(name) == value}
    options = ours["method"]["options"], theirs["method"]["options"]
    same_choices = run.config.get("changes", {}).get("method") == job.settings.changes["method"]
    return ours["model"] == theirs["model"] | settled and (
        options[0] == options[1] or (run.code != job.code and _agree(*options, same_choices))
    )


def _agree(ours: Any, theirs: Any, same_choices: bool) -> bool:
    """Other code may have more options or fewer and, where the user chose the same, other defaults."""
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return same_choices or ours == theirs
    if "_target_" not in ours or ours["_target_"] != theirs.get("_target_"):
        return ours == theirs
    return all(_agree(ours[key], theirs[key], same_choices) for key in ours.keys() & theirs.keys())


def _new_folder(job: Job, grading: Grading, since: float) -> Path:
    prefix = job.path.name.rpartition("-")[0]
    others = (job.path.with_name(f"{prefix}-{digest([job.identity, number])[:10]}") for number in count())
    path = job.path if not (job.path / RUN).exists() else next(path for path in others if not path.exists())
    RunFolder(path).begin(lambda _: replace(describe(job, grading, None), since=since))
    return path


def _explain(family: Mapping[Path, Run], relatives: Mapping[Path, Run], facts: Facts) -> None:
    for path in list(relatives)[:1]:
        print(f"The method has changed since {path}. A new run reuses the replies that still fit.", file=sys.stderr)
    for path, run in [] if relatives else list(family.items())[:1]:
        if changes := changed_weights(run, facts):
            print(f"The model has changed since {path} ({'; '.join(changes)}). A new run starts.", file=sys.stderr)
