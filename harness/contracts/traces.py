"""The traces that the report's page has a view for. Any method may give one; others are shown as JSON."""

from typing import Literal

from typing_extensions import TypedDict


class VisibleTest(TypedDict):
    test: str
    status: str
    expected: str
    actual: str
    error: str


class Program(TypedDict):
    type: Literal["program"]
    program: str
    stdout: str
    error: str


class Votes(TypedDict):
    type: Literal["vote"]
    votes: dict[str, int]


class Step(TypedDict):
    line: int
    source: str
    by: Literal["python", "model"]
    delta: dict[str, str]
    error: str
    attempts: list[dict[str, str]]  # each `reply` of the model's, and why it was `rejected`
    rests_on_simulation: list[str]


class Interweaving(TypedDict):
    type: Literal["coc"]
    program: str
    steps: list[Step]
    elided_steps: int
    fallback: str  # why the model gave the final answer
    final_reply: str


class Candidate(TypedDict):
    code: str
    traces: list[dict[str, str]]  # each `invocation`, and its `trace`


class GuidedLine(TypedDict):
    text: str
    signal: str
    shortened: bool
    candidates: list[Candidate]
    changes: list[dict[str, int | str]]  # the fields of a `TokenChange`, with offsets in `text`


class GuidedDecoding(TypedDict):
    type: Literal["egcfg"]
    settings: dict[str, str | float | None]
    preamble: str
    lines: list[GuidedLine]


class Repair(TypedDict):
    type: Literal["repair"]
    turns: list[dict[str, str]]  # `step`, `prompt` and `reply`
    program: str
    tests: list[dict[str, str]]  # `test`, `status`, `actual` and `error`


class SubCall(TypedDict):
    function: str
    prompt: str
    reply: str
    rounds: list["Round"]


class Round(TypedDict):
    reply: str
    code: str
    output: str
    error: str
    sub_calls: list[SubCall]


class Repl(TypedDict):
    type: Literal["rlm"]
    rounds: list[Round]
    ended: str


class ToolUse(TypedDict):
    name: str
    code: str  # or the arguments as written, if they hold none
    result: str  # what the model was told
    status: Literal["ran", "failed", "refused"]


class ToolTurn(TypedDict):
    thought: str
    reply: str
    calls: list[ToolUse]


class Tools(TypedDict):
    type: Literal["tool"]
    turns: list[ToolTurn]
