"""A run's samples as small scripts. A page opened from the file system may load scripts, but not fetch JSON."""

import json
from dataclasses import replace
from pathlib import Path

from ...records.schema import Sample
from ...records.writer import dump
from ..frames import LoadedRun

CHUNK_CHARACTERS = 400_000
PREVIEW_CHARACTERS = 110


class DetailWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._chunk = 0
        self._waiting: list[str] = []
        self._size = 0
        self._rows: list[list[object]] = []

    def add(self, sample: Sample) -> None:
        preview = " ".join(sample.question[: 4 * PREVIEW_CHARACTERS].split())[:PREVIEW_CHARACTERS]
        self._rows.append(
            [sample.id, sample.sample, sample.task, sample.status, self._chunk, len(self._waiting), preview]
        )
        line = dump(sample)
        if "NaN" in line or "Infinity" in line:  # Python writes these, and a browser refuses them
            line = json.dumps(json.loads(line, parse_constant=str))
        self._waiting.append(line)
        self._size += len(line)
        if self._size >= CHUNK_CHARACTERS:
            self._flush()

    def finish(self, run: LoadedRun) -> LoadedRun:
        self._flush()
        rows = [[*row, bool(fair)] for row, fair in zip(self._rows, run.samples["fair"], strict=True)]
        self._write("index", rows)
        return replace(run, details=self._folder.name)

    def _flush(self) -> None:
        if self._waiting:
            self._write(str(self._chunk), self._waiting)
            self._chunk, self._waiting, self._size = self._chunk + 1, [], 0

    def _write(self, name: str, value: object) -> None:
        script = f'receive("{self._folder.name}/{name}", {json.dumps(value, separators=(",", ":"))});\n'
        (self._folder / f"{name}.js").write_text(script, encoding="ascii")
