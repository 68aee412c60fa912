"""Reads a run folder, finished or still being written, one row at a time."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from pydantic import TypeAdapter

from ..errors import UsageError
from .migrations import migrated
from .redaction import redacted
from .schema import FORMAT, Call, Identity, Key, Mark, Run, Sample

RUN, SAMPLES, CALLS, PARTS = "run.json", "samples.jsonl", "calls.jsonl", "parts"
SUPERSEDED, CHECKS = "superseded", "checks"

T = TypeVar("T")


class Row(NamedTuple):
    """A line of a record file, not yet parsed."""

    text: bytes
    file: str
    line: int


def find_runs(root: Path) -> list[Path]:
    """Every run folder under `root`, but for those that `rerun=true` set aside and those that `check` made."""
    folders = (file.parent for file in root.rglob(RUN))
    # Those lie at <results_dir>/superseded/<time>/<bench>/<method>/<run>, and `root` may hold several results_dirs.
    return sorted(folder for folder in folders if {SUPERSEDED, CHECKS}.isdisjoint(folder.relative_to(root).parts[:-4]))


def require_runs(results_dir: Path) -> list[Path]:
    if folders := find_runs(results_dir):
        return folders
    raise UsageError(f"There are no runs in {results_dir}; make one, or point results_dir= at a folder of runs.")


def read_run(folder: Path) -> Run:
    if not (folder / RUN).is_file():
        raise UsageError(f"{folder} is not a run folder; name the folder that holds {RUN}.")
    try:
        fields = json.loads((folder / RUN).read_bytes())
        if fields["format"] > FORMAT:
            raise UsageError(
                f"{folder} has record format {fields['format']}, newer than {FORMAT}; upgrade the harness."
            )
        run = load(Run, migrated(fields))
        load(Identity, run.identity)
        return without_secrets(run)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / RUN} is damaged; restore it, or start afresh with rerun=true.") from error


def without_secrets(run: Run) -> Run:
    hardware = [process.hardware for process in run.sittings.values()]
    config, identity, labels, hardware = redacted([run.config, run.identity, run.labels, hardware])
    processes = {
        name: replace(run.sittings[name], hardware=text) for name, text in zip(run.sittings, hardware, strict=True)
    }
    return replace(run, config=config, identity=identity, labels=labels, sittings=processes)


def solving_run(folder: Path) -> Path:
    """The run that holds the calls behind this one's samples: for an extended test set, its base."""
    run = read_run(folder)
    if not run.config.get("bench", {}).get("base"):
        return folder
    for file in folder.resolve().parent.parent.parent.glob(f"*/*/*/{RUN}"):
        with suppress(UsageError):
            base = read_run(file.parent)
            if base.identity["bench"] == run.identity["bench"]["base"] and run.sittings.keys() & base.sittings.keys():
                return file.parent
    raise UsageError(f"The calls behind {folder} are in its base benchmark's run; keep both in one results_dir.")


def read_samples(folder: Path) -> Iterator[Sample]:
    return map(sample_of, sample_rows(folder))


def read_calls(folder: Path, wanted: Callable[[str], bool] | None = None) -> Iterator[Call]:
    """Every call once, those of abandoned tries included."""
    rows = (row for row in call_rows(folder) if wanted is None or wanted(field_of(row, "try_id")))
    return (_parsed(row, partial(load, Call)) for row in rows)


def field_of(row: Row, name: str) -> str:
    """One of the texts at the start of a row, without the cost of parsing the rest."""
    found = re.search(rb'"%s":\s*("(?:[^"\\]|\\.)*")' % name.encode(), row.text)
    return _parsed(row._replace(text=found[1] if found else b""), str)


def sample_of(row: Row) -> Sample:
    return _parsed(row, partial(load, Sample))


def read_marks(folder: Path) -> Iterator[Mark]:
    """Each sample's place and verdict, without the cost of the rest."""

    def mark(fields: Any) -> Mark:
        task, process = sys.intern(fields["task"]), sys.intern(fields.get("sitting", ""))
        return Mark(*_key(fields), task, fields["position"], fields["correct"], process)

    return (_parsed(row, mark) for row in sample_rows(folder))


def sample_rows(folder: Path) -> Iterator[Row]:
    """One for each key: the latest, though a failed try never hides a solution."""
    with _opened(folder, SAMPLES) as files:
        if [Path(file.name) for file in files] == [folder / SAMPLES]:
            yield from _rows(files[0])
            return
        best: dict[Key, tuple[bool, float, int, int]] = {}
        for index, file in enumerate(files):
            for row in _rows(file):
                key, rank = _parsed(row, _ranked)
                best[key] = max(best.get(key, (False, 0.0, 0, 0)), (*rank, index, row.line))
        winners: list[set[int]] = [set() for _ in files]
        while best:
            _, (_, _, index, line) = best.popitem()
            winners[index].add(line)
        for file, lines in zip(files, winners, strict=True):
            yield from (row for row in _rows(file) if row.line in lines)


def call_rows(folder: Path) -> Iterator[Row]:
    with _opened(folder, CALLS) as files:
        # A compaction that was killed leaves a writer's calls both in the main file and in its part.
        merged: set[str] = set()
        for file in files:
            name = Path(file.name).name
            if name.partition(".")[0] not in merged:
                for row in _rows(file):
                    if name == CALLS and len(files) > 1:
                        merged.add(_parsed(row, lambda fields: str(fields["try_id"]).rpartition("-")[0]))
                    yield row


def _key(fields: Any) -> Key:
    return fields["id"], fields.get("sample", 0)


def _ranked(fields: Any) -> tuple[Key, tuple[bool, float]]:
    has_result = fields["correct"] is not None or fields.get("solution") is not None
    return _key(fields), (has_result, fields.get("written", 0.0))


def load(record_type: type[T], fields: Any) -> T:
    record: T = _adapter(record_type).validate_python(fields)  # type: ignore[arg-type]
    return record


@cache
def _adapter(record_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)


@contextmanager
def _opened(folder: Path, name: str) -> Iterator[list[BinaryIO]]:
    """The main file and then the parts."""
    with ExitStack() as stack:
        files: list[BinaryIO] = []
        # The main file is opened last, so it holds any part that a compaction has just removed.
        for path in [*sorted((folder / PARTS).glob(f"*.{name}")), folder / name]:
            with suppress(FileNotFoundError):
                files.insert(0, stack.enter_context(path.open("rb")))
        yield files


def _rows(file: BinaryIO) -> Iterator[Row]:
    file.seek(0)
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n"):
            try:
                json.loads(line)
            except ValueError:
                return  # torn by a kill or a full disk, and so redone
        if text := line.strip():
            yield Row(text, file.name, number)


def _parsed(row: Row, read: Callable[[Any], T]) -> T:
    try:
        return read(json.loads(row.text))
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{row.file} is damaged at line {row.line}; delete that line to have it redone.") from error
