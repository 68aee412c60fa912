"""Inspect's logs: one JSON object, or a zip with one for each sample and epoch."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ..outputs import TheirVerdict
from ..rows import MOST_FILE_BYTES, Row, check_size, unreadable
from .logged import Logged, asked_in, text_in, verdict_in

KEYS = ("eval", "version")
_UNPACKED = 16  # times the limit on a file: a sample holds its conversation several times


def task_of(path: Path) -> str:
    """A log is called <time>_<task>_<id>."""
    return path.stem.partition("_")[2].rpartition("_")[0] or path.stem


def archived_samples(path: Path) -> Iterator[Any]:
    """A sample that was tried again is in there twice, and its name gives the later one."""
    from backports.zstd import ZstdError, zipfile

    try:
        check_size(path, path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            members = {each.filename: each for each in archive.infolist() if each.filename.startswith("samples/")}
            sizes = [each.file_size for each in members.values()]
            if sum(sizes) > _UNPACKED * MOST_FILE_BYTES or max(sizes, default=0) > MOST_FILE_BYTES:
                raise UsageError(f"{path} unpacks to more than a log may; split it into smaller ones.")
            yield from (json.loads(archive.read(name)) for name in members if name.endswith(".json"))
    except (OSError, ValueError, EOFError, RecursionError, NotImplementedError, ZstdError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from None


def read_sample(sample: Mapping[str, Any], place: Row) -> Logged:
    def resolved(text: str) -> str:
        return str(sample["attachments"][text[13:]]) if text.startswith("attachment://") else text

    texts = [resolved(text) for text in asked_in(sample["input"])]
    texts += [text for text in (sample.get("metadata") or {}).values() if isinstance(text, str)]
    choices = (sample.get("output") or {}).get("choices")
    if sample.get("error") or not choices:
        hit_limit = sample.get("limit") and not sample.get("error")
        return Logged(place, str(sample["id"]), texts, "" if hit_limit else None, truncated=True)
    verdicts = {
        name: TheirVerdict(correct, score.get("answer") or "")
        for name, score in (sample.get("scores") or {}).items()
        if (correct := verdict_in(score.get("value"))) is not None
    }
    reply = resolved(text_in(choices[0]["message"]["content"]))
    is_cut = choices[0].get("stop_reason") in ("max_tokens", "model_length")
    return Logged(place, str(sample["id"]), texts, reply, is_cut, verdicts)
