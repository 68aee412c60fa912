"""What a trace holds. Every value is bounded text, without memory addresses."""

from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

EventKind = Literal["call", "line", "return", "exception"]
Ending = Literal["returned", "raised", "timeout", "died"]


@dataclass(frozen=True)
class TraceLimits:
    head: PositiveInt = 20  # events kept from the start
    tail: PositiveInt = 20  # and from the end
    value_characters: PositiveInt = 200
    seconds: PositiveFloat = 2.0
    steps: PositiveInt = 200_000  # ends most endless loops long before `seconds`, and at the same event every time


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    value: str


@dataclass(frozen=True)
class Event:
    """A "line" event comes before its line runs: the line's effect is in the next event of that depth."""

    step: int  # from 0; a jump shows where events were left out
    kind: EventKind
    line: int  # in the program, from 1
    depth: int  # 1 in the function under test, or at the top level of a script
    function: str  # "<module>" at the top level
    source: str  # that line, stripped
    variables: tuple[Variable, ...]  # the frame's locals, without functions, classes and modules
    value: str = ""  # what was returned or yielded, or the exception


@dataclass(frozen=True)
class Trace:
    events: tuple[Event, ...]
    ending: Ending
    result: str = ""  # the call's value ("" for a script or snippet), the exception, or why it was stopped
    stdout: str = ""
