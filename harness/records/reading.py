"""Reads a run folder, finished or still being written, one row at a time."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import TypeAdapter

from ..errors import UsageError
from .schema import FORMAT, Call, Run, Sample

RUN, SAMPLES, CALLS, PARTS = "run.json", "samples.jsonl", "calls.jsonl", "parts"
SUPERSEDED, CHECKS = "superseded", "checks"

T = TypeVar("T")


def find_runs(root: Path) -> list[Path]:
    """Every run folder under `root`, but for those that `rerun=true` set aside and those that `check` made."""
    return sorted(
        file.parent for file in root.rglob(RUN) if file.relative_to(root).parts[0] not in (SUPERSEDED, CHECKS)
    )


def read_run(folder: Path) -> Run:
    if not (folder / RUN).is_file():
        raise UsageError(f"{folder} is not a run folder; name the folder that holds {RUN}.")
    try:
        fields = json.loads((folder / RUN).read_bytes())
        if fields["format"] > FORMAT:
            raise UsageError(
                f"{folder} has record format {fields['format']}, newer than {FORMAT}; upgrade the harness."
            )
        return load(Run, fields)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / RUN} is damaged; restore it, or start afresh with rerun=true.") from error


def read_samples(folder: Path) -> Iterator[Sample]:
    """One sample per key: the latest, though a failed try never hides a solution."""
    with _opened(folder, SAMPLES) as files:
        if [Path(file.name) for file in files] == [folder / SAMPLES]:
            yield from (sample for _, sample in _rows(files[0], Sample))
            return
        winners: dict[tuple[str, int], tuple[tuple[bool, float], BinaryIO, int]] = {}
        for file in files:
            for offset, sample in _rows(file, Sample):
                rank = (sample.correct is not None or sample.solution is not None, sample.written)
                if sample.key not in winners or rank >= winners[sample.key][0]:
                    winners[sample.key] = (rank, file, offset)
        for _, file, offset in winners.values():
            file.seek(offset)
            yield load(Sample, json.loads(file.readline()))


def read_calls(folder: Path) -> Iterator[Call]:
    """Every call once, those of abandoned tries included."""
    with _opened(folder, CALLS) as files:
        # A compaction that was killed leaves a writer's calls both in its part and in the main file.
        home_of_writer: dict[str, BinaryIO] = {}
        for file in files:
            for _, call in _rows(file, Call):
                if home_of_writer.setdefault(call.try_id.rpartition("-")[0], file) is file:
                    yield call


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


def _rows(file: BinaryIO, record_type: type[T]) -> Iterator[tuple[int, T]]:
    offset = 0
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                yield offset, load(record_type, json.loads(line))
        except ValueError as error:
            if not line.endswith(b"\n"):
                return  # torn by a kill or a full disk, and so redone
            raise UsageError(f"{file.name} is damaged at line {number}; delete that line to have it redone.") from error
        offset += len(line)
