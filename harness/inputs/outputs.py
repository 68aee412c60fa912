"""Replies that were generated elsewhere, to be graded here."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .json_rows import json_rows
from .rows import Row, collected

_ID_FIELDS = ("id", "task_id")
_TEXT_FIELDS = ("output", "solution", "completion")  # ours, EvalPlus's and human-eval's
_QUESTION_FIELDS = ("question", "problem", "input", "prompt", "messages")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")


class TheirVerdict(NamedTuple):
    """That of the tool which logged a reply."""

    correct: bool
    answer: str


@dataclass(frozen=True)
class RecordedOutput:
    text: str  # a whole reply, a whole program or a function's body: the readers tell which
    finish_reason: str | None  # "length" for every way of saying that the reply was cut off
    line: int
    asked: str = ""  # the question or prompt, if the row has it
    unit: str = field(default="line", compare=False)
    verdicts: Mapping[str, TheirVerdict] = field(default_factory=dict, compare=False)  # by the name of its rule

    @property
    def truncated(self) -> bool:
        return self.finish_reason == "length"


def read_outputs(path: Path, known: Container[str] = ()) -> dict[str, list[RecordedOutput]]:
    """By problem id, each in the file's order. The number 1.0 is the id "1", unless "1.0" is among those `known`."""
    path = path.expanduser()
    outputs: dict[str, list[RecordedOutput]] = {}
    for row in collected(path, json_rows(path, (*_ID_FIELDS, *_TEXT_FIELDS))):
        problem_id = _problem_id(row, known)
        fields = [name for name in _TEXT_FIELDS if row.has(name)]
        if not fields:
            raise row.error('the row has no "output"; add it, or "completion" or "solution"')
        text = next(filter(None, map(row.text, fields)), "")
        reason = row.text("finish_reason").strip().lower()
        asked = _words_in([row.cell(name) for name in _QUESTION_FIELDS])
        output = RecordedOutput(text, "length" if reason in _CUT_OFF else reason or None, row.line, asked, row.unit)
        outputs.setdefault(problem_id, []).append(output)
    return outputs


def _words_in(value: Any) -> str:
    """A prompt may be a list of chat messages."""
    if isinstance(value, list | dict):
        return "\n".join(filter(None, map(_words_in, value.values() if isinstance(value, dict) else value)))
    return value if isinstance(value, str) else ""


def _problem_id(row: Row, known: Container[str]) -> str:
    for name in _ID_FIELDS:
        if (typed := row.typed(name).strip()) in known:
            return typed
        if typed:
            typed = row.text(name) if isinstance(cell := row.cell(name), float) and cell.is_integer() else typed
            return re.sub(r"^Mbpp/(?=\d+$)", "", typed) if name == "task_id" else typed  # as EvalPlus names them
    raise row.error('the row has no "id"; add it, or "task_id"')
