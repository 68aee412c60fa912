"""Writes a run folder so that a kill, a full disk or a second writer never costs a finished sample."""

import json
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from filelock import AsyncFileLock, FileLock, Timeout

from ..errors import UsageError
from ..paths import replace_file
from .reader import CALLS, PARTS, RUN, SAMPLES, SUPERSEDED, call_rows, read_run, sample_rows, without_secrets
from .schema import Call, Run, Sample


def dump(record: object, indent: int | None = None) -> str:
    """A record as JSON, on one line unless it is indented."""
    return json.dumps(record, default=vars, indent=indent, separators=None if indent else (",", ":")) + "\n"


class Writer:
    """Appends to files that no other process writes."""

    def __init__(self, name: str, samples: TextIO, calls: TextIO) -> None:
        self.name = name
        self._samples = samples
        self._calls = calls
        self._tries = 0

    def new_try(self) -> str:
        self._tries += 1
        return f"{self.name}-{self._tries}"

    def add_call(self, call: Call) -> None:
        self._calls.write(dump(call))

    def add_sample(self, sample: Sample) -> None:
        self._calls.flush()  # first, so that a stored sample always has its calls
        self._samples.write(dump(sample))
        self._samples.flush()


def choosing_among(runs: Path) -> AsyncFileLock:
    """Held while a job picks or makes its folder in `runs`, so that the shards of one job agree."""
    return AsyncFileLock(runs / ".locks" / "choice.lock", run_in_executor=False)


class RunFolder:
    """<results_dir>/<bench>/<method>/<model>-<hash>, as one of its writers sees it."""

    def __init__(self, path: Path, shard: str = "all") -> None:
        self.path = path
        self._locks = path.parent / ".locks" / path.name
        self._lock = FileLock(self._locks / "folder.lock")
        self._claim = FileLock(self._locks / f"{shard}.claim")

    def try_claim(self) -> bool:
        """Held while writing, so the same command started twice waits, and then finds the work done."""
        try:
            self._claim.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def release_claim(self) -> None:
        self._claim.release(force=True)

    def begin(self, describe: Callable[[Run | None], Run]) -> None:
        """Write run.json, given the one that is already there, if any."""
        with self._lock:
            self.path.mkdir(parents=True, exist_ok=True)
            earlier = read_run(self.path) if (self.path / RUN).exists() else None
            if earlier and earlier.exported:
                raise UsageError(f"{self.path} is an export, which holds no solutions; use the run it was made from.")
            replace_file(self.path / RUN, [dump(without_secrets(describe(earlier)), indent=1)])

    def update(self, change: Callable[[Run], Run]) -> Run:
        with self._lock:
            run = change(read_run(self.path))
            replace_file(self.path / RUN, [dump(without_secrets(run), indent=1)])
            return run

    @contextmanager
    def writer(self) -> Iterator[Writer]:
        name = uuid.uuid4().hex[:10]
        parts = self.path / PARTS
        with ExitStack() as files:
            with self._lock:
                parts.mkdir(parents=True, exist_ok=True)
                samples, calls = (
                    files.enter_context((parts / f"{name}.{kind}").open("x", encoding="utf-8", newline="\n"))
                    for kind in (SAMPLES, CALLS)
                )
            yield Writer(name, samples, calls)

    def compact(self) -> None:
        """Merge the parts into the main files. While another shard still writes, that is left to it."""
        with self._lock:
            if not (self.path / PARTS).exists() or self.has_other_writers():
                return
            for name, rows in ((SAMPLES, sample_rows), (CALLS, call_rows)):
                if not (self.path / name).exists() or any(p.stat().st_size for p in self.path.glob(f"{PARTS}/*{name}")):
                    replace_file(self.path / name, (row.text.decode() + "\n" for row in rows(self.path)))
            shutil.rmtree(self.path / PARTS)

    def set_aside(self) -> None:
        with self._lock:
            if self.has_other_writers():
                raise UsageError(f"{self.path} is being written; wait for that command to end, or drop rerun=true.")
            if self.path.exists():
                results_dir = self.path.parents[2]
                stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
                shutil.move(self.path, results_dir / SUPERSEDED / stamp / self.path.relative_to(results_dir))

    def has_other_writers(self) -> bool:
        try:
            for path in set(self._locks.glob("*.claim")) - {Path(self._claim.lock_file)}:
                with FileLock(path, blocking=False):
                    pass
        except Timeout:
            return True
        return False
