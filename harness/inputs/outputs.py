"""Replies that were generated elsewhere, to be graded here."""

import re
from dataclasses import dataclass
from pathlib import Path

from .json_rows import json_rows
from .rows import Row, collected

_ID_FIELDS = ("id", "task_id")
_TEXT_FIELDS = ("output", "solution", "completion")  # ours, EvalPlus's and human-eval's
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")


@dataclass(frozen=True)
class RecordedOutput:
    text: str  # a whole reply, a whole program or a function's body: the readers tell which
    finish_reason: str | None  # "length" for every way of saying that the reply was cut off
    line: int

    @property
    def truncated(self) -> bool:
        return self.finish_reason == "length"


def read_outputs(path: Path) -> dict[str, list[RecordedOutput]]:
    """By problem id, each in the file's order."""
    path = path.expanduser()
    outputs: dict[str, list[RecordedOutput]] = {}
    for row in collected(path, json_rows(path, (*_ID_FIELDS, *_TEXT_FIELDS))):
        problem_id = _problem_id(row)
        fields = [name for name in _TEXT_FIELDS if row.has(name)]
        if not fields:
            raise row.error('the row has no "output"; add it, or "completion" or "solution"')
        text = next(filter(None, map(row.text, fields)), "")
        reason = row.text("finish_reason").strip().lower()
        output = RecordedOutput(text, "length" if reason in _CUT_OFF else reason or None, row.line)
        outputs.setdefault(problem_id, []).append(output)
    return outputs


def _problem_id(row: Row) -> str:
    if problem_id := row.text("id").strip():
        return problem_id
    if problem_id := row.text("task_id").strip():
        return re.sub(r"^Mbpp/(?=\d+$)", "", problem_id)  # as EvalPlus names them
    raise row.error('the row has no "id"; add it, or "task_id"')
