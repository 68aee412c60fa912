"""A run's samples and calls as small scripts. A page opened from a file may load scripts, but not fetch JSON."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...digests import digest
from ...errors import UsageError
from ...records.account import Result
from ...records.reader import call_rows, field_of, read_calls, solving_run
from ...records.schema import Call, Sample
from ...records.writer import dump
from ..frames import Details, LoadedRun

CHUNK_CHARACTERS = 400_000
PREVIEW_CHARACTERS = 110
_UNSHOWN = ("token_ids", "prefill_ids", "echo", "changes")


def key_of(folder: Path, results_dir: Path) -> str:
    """Names a run in links. It stays when other runs come and go."""
    return digest(folder.relative_to(results_dir).as_posix())[:10]


def result_name(result: Result) -> str:
    return digest(sorted(result.tasks))[:6]


class _Chunks:
    """Numbered files of one kind. Each holds items, and the texts that those share."""

    def __init__(self, folder: Path, kind: str, characters: int = CHUNK_CHARACTERS) -> None:
        self._folder, self._kind, self._most = folder, kind, characters
        self._items: list[str] = []
        self._shared: dict[str, int] = {}
        self._size = self.count = 0

    def shared(self, text: str) -> int:
        """For the next item."""
        self._size += 0 if text in self._shared else len(text)
        return self._shared.setdefault(text, len(self._shared))

    def add(self, item: str) -> tuple[int, int]:
        place = self.count, len(self._items)
        self._items.append(item)
        self._size += len(item)
        if self._size >= self._most:
            self.flush()
        return place

    def flush(self) -> None:
        if self._items:
            _write(self._folder, f"{self._kind}-{self.count}", [self._items, list(self._shared)])
            self._items, self._shared, self._size, self.count = [], {}, 0, self.count + 1


class DetailWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._samples, self._calls = _Chunks(folder, "samples"), _Chunks(folder, "calls")
        self._questions = _Chunks(folder, "questions", 10 * CHUNK_CHARACTERS)  # only a search loads these, and all
        self._asked: set[str] = set()
        self._rows: list[tuple[Any, ...]] = []
        self._tries: list[str] = []

    def add(self, sample: Sample) -> None:
        question = " ".join(sample.question.split())
        if question and sample.id not in self._asked:
            self._asked.add(sample.id)
            self._questions.add(json.dumps([sample.id, question]))
        place = self._samples.add(_for_browser(sample))
        self._rows.append((sample.id, sample.sample, sample.task, sample.status, question[:PREVIEW_CHARACTERS], place))
        self._tries.append(sample.try_id)

    def finish(self, run: LoadedRun) -> LoadedRun:
        calls, missing = {}, ""
        try:
            for try_id, own in () if run.run.exported else _by_try(solving_run(run.folder), set(self._tries)):
                calls[try_id] = self._calls.add(_for_browser([self._brief(call) for call in own]))
        except UsageError as error:
            missing = str(error)
        for chunks in (self._samples, self._calls, self._questions):
            chunks.flush()
        rows = [
            [*row, calls.get(try_id), [index for index, result in enumerate(run.results) if row[:2] in result.keys]]
            for row, try_id in zip(self._rows, self._tries, strict=True)
        ]
        _write(self._folder, "index", rows)
        return replace(run, details=Details(self._folder.name, self._questions.count, missing))

    def _brief(self, call: Call) -> dict[str, Any]:
        """Messages are numbered, since most of them are the same in every call."""

        def brief(fields: dict[str, Any]) -> dict[str, Any]:
            kept = {name: value for name, value in fields.items() if name not in _UNSHOWN}
            if isinstance(messages := kept.get("messages"), list):
                kept["messages"] = [self._calls.shared(_for_browser(message)) for message in messages]
            return kept | ({"guidance": brief(kept["guidance"])} if isinstance(kept.get("guidance"), dict) else {})

        about = {name: getattr(call, name) for name in ("type", "purpose", "place", "seconds")}
        return about | {"request": brief(call.request), "result": brief(call.result)}


def _by_try(folder: Path, tries: Collection[str]) -> Iterator[tuple[str, list[Call]]]:
    """Each as soon as it is whole, so that no more are held than were running at once."""
    counts = Counter(field_of(row, "try_id") for row in call_rows(folder))
    begun: dict[str, list[Call]] = {}
    for call in read_calls(folder, tries.__contains__):
        begun.setdefault(call.try_id, []).append(call)
        if len(begun[call.try_id]) == counts[call.try_id]:
            yield call.try_id, begun.pop(call.try_id)


def _for_browser(record: object) -> str:
    line = dump(record)
    # Python writes these, and a browser refuses them.
    return json.dumps(json.loads(line, parse_constant=str)) if "NaN" in line or "Infinity" in line else line


def _write(folder: Path, name: str, value: object) -> None:
    script = f'receive("{folder.name}/{name}", {json.dumps(value, separators=(",", ":"))});\n'
    (folder / f"{name}.js").write_text(script, encoding="ascii")
