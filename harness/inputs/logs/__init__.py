"""Replies in the files of other tools: lm-evaluation-harness, Inspect and OpenAI's Batch API."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...contracts.problems import Benchmark, Catalog
from ...errors import UsageError
from ...grouping import grouped
from ...text import plural, some
from ..alignment import read_aligned_outputs, require_aligned
from ..json_rows import json_rows
from ..outputs import RecordedOutput
from ..rows import Row, collected, read_text
from . import batch, inspect_ai, lm_eval
from .logged import Logged
from .matching import Matcher

Outputs = dict[str, list[RecordedOutput]]


def logs_in(folder: Path) -> list[Path]:
    return sorted([*folder.rglob("samples_*_*.jsonl"), *folder.glob("*.eval")])


def read_replies(
    path: Path, requests: Path | None, benchmark: Benchmark, catalog: Catalog
) -> tuple[Outputs, list[str]]:
    """By problem id, with notes on those that are left out. `path` may also be a plain file of outputs."""
    files = _files(path)
    firsts = {file: _first_object(file) for file in files}
    kinds = [_kind_of(first) for first in firsts.values()]
    if requests and kinds != [batch.KEYS]:
        raise UsageError(f"Option requests has no effect, as {path} holds no results of a batch; leave it out.")
    if kinds == [None]:
        return read_aligned_outputs(path, benchmark, catalog), []
    logged = [each for file, first in firsts.items() for each in _logged(file, first, requests)]
    if not (answered := [each for each in logged if each.reply is not None]):
        raise UsageError(f"{path} holds no reply; it was logged without samples, or every request in it failed.")
    failed = len(logged) - len(answered)
    notes = [f"{plural(failed, 'request')} failed in the log, and count as missing"] if failed else []
    if kinds == [batch.KEYS] and not requests:
        return _by_own_ids(path, answered, benchmark, catalog), notes
    found = grouped(answered, Matcher(benchmark, catalog).id_of)
    if unknown := found.pop(None, []):
        if len(unknown) > len(answered) / 2:
            raise unknown[0].place.error(
                f"no problem of the benchmark has this text, as for {len(unknown):,} of {len(answered):,} replies; "
                "check bench= and the split that was run"
            )
        items = some([*dict.fromkeys(each.item for each in unknown)], 3)
        notes.append(f"{len(unknown):,} of the log's replies match no problem's text, and are left out ({items})")
    return {str(problem_id): list(map(_output, own)) for problem_id, own in found.items()}, notes


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = logs_in(path)
    tasks = grouped(files, lambda file: (inspect_ai if file.suffix == ".eval" else lm_eval).task_of(file))
    for first, second, *_ in (own for own in tasks.values() if len(own) > 1):
        raise UsageError(f"{first} and {second} are two runs of one task; name one, or move the other away.")
    return files


def _kind_of(first: dict[str, Any] | None) -> Sequence[str] | None:
    """The keys that tell it."""
    if first is None:
        return inspect_ai.KEYS
    return next((keys for keys in (lm_eval.KEYS, inspect_ai.KEYS, batch.KEYS) if first.keys() >= set(keys)), None)


def _first_object(path: Path) -> dict[str, Any] | None:
    """None for Inspect's archive, which is no text."""
    if path.suffix.lower() == ".eval":
        return None
    text = read_text(path).lstrip("\ufeff \t\n[")
    with suppress(ValueError, RecursionError):
        if text.startswith("{"):
            return dict(json.JSONDecoder(strict=False).raw_decode(text)[0])
    return {}


def _logged(path: Path, first: dict[str, Any] | None, requests: Path | None) -> Iterator[Logged]:
    kind = _kind_of(first)
    try:
        if kind == inspect_ai.KEYS:
            samples = inspect_ai.archived_samples(path) if first is None else first.get("samples") or ()
            for number, sample in enumerate(samples, 1):
                yield inspect_ai.read_sample(sample, Row(path, number, {}, "sample"))
            return
        rows = collected(path, json_rows(path, kind or ()))
        for row, key in ((row, key) for row in rows for key in kind or lm_eval.KEYS if not row.has(key)):
            raise row.error(f'the row has no "{key}", unlike the rows of such a log; remove it')
        if kind == batch.KEYS:
            yield from batch.read_results(rows, batch.read_requests(requests.expanduser()) if requests else None)
        else:
            yield from lm_eval.read_samples(rows)
    except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
        raise UsageError(
            f"{path} is not laid out as its tool writes it ({error!r}); give the file unchanged."
        ) from None


def _by_own_ids(path: Path, answered: Sequence[Logged], benchmark: Benchmark, catalog: Catalog) -> Outputs:
    outputs = {item: list(map(_output, own)) for item, own in grouped(answered, lambda each: each.item).items()}
    try:
        require_aligned(path, benchmark, catalog, outputs)
    except UsageError as error:
        raise UsageError(f"{error} Or add requests=FILE, the batch's input, to match problems by their text.") from None
    return outputs


def _output(logged: Logged) -> RecordedOutput:
    finish, place = "length" if logged.truncated else None, logged.place
    return RecordedOutput(logged.reply or "", finish, place.line, unit=place.unit, verdicts=logged.verdicts)
