"""The steps of one execution: all that is kept for people, and the part that the model is shown."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, cast

from harness import traces

OPENING = "state: {}\n"
SHOWN_STEPS = 50
SHOWN_CHARACTERS = 6000
KEPT_STEPS = 100  # of Python's, at each end; every simulated step is kept
_LABELLED = re.compile(
    r"^[ \t>#*_`-]{0,12}(?:\d{1,3}\. [*_`]{0,3})?(?P<label>line|delta state|state)(?: \d{1,4})?[*_`]{0,3}:[*_]{0,3}"
    r"(?P<rest>.*+)",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class FailedStep:
    """What the guest says about a step that Python could not run."""

    index: int
    line: int
    source: str
    asked: str
    error: str
    targets: dict[str, str]
    reads: dict[str, str]


@dataclass(frozen=True)
class Step:
    index: int  # counts every step executed, recorded or not
    line: int
    source: str
    delta: dict[str, str]
    error: str
    rests_on_simulation: list[str]
    by: Literal["python", "model"] = "python"
    attempts: list[dict[str, str]] = field(default_factory=list)
    asked: str = ""
    reminder: dict[str, str] = field(default_factory=dict)  # values it read that the shown steps lacked

    @cached_property
    def text(self) -> str:
        return f"{_question(self.asked or self.source, self.reminder)} {dict_text(self.delta)}\n"


class Trace:
    def __init__(self) -> None:
        self.count = 0
        self.simulated: list[Step] = []
        self._first: list[Step] = []
        self._last: deque[Step] = deque(maxlen=KEPT_STEPS)
        self._shown: deque[Step] = deque()

    def add(self, step: Step) -> None:
        self.count = step.index + 1
        if step.by == "model":
            self.simulated.append(step)
        else:
            (self._first if len(self._first) < KEPT_STEPS else self._last).append(step)
        if step.attempts and step.attempts[-1]["rejected"]:
            return  # never simulated, so there is nothing to show the model
        self._shown.append(step)
        # Dropping half at once, rather than one step each time, lets most prompts extend the one before.
        if self._overflows(1):
            while self._overflows(2):
                self._shown.popleft()

    def text(self) -> str:
        return OPENING + "".join(steps_text(self._shown, self.count))

    def reminder(self, failed: FailedStep) -> dict[str, str]:
        """The values that the failed step reads, where the shown steps do not end with them."""
        known = {name: value for step in self._shown for name, value in (step.reminder | step.delta).items()}
        return {name: value for name, value in failed.reads.items() if known.get(name) != value}

    def question(self, failed: FailedStep) -> str:
        return self.text() + _question(failed.asked, self.reminder(failed))

    def kept(self) -> list[traces.Step]:
        steps = sorted([*self._first, *self._last, *self.simulated], key=lambda step: step.index)
        return [cast(traces.Step, {key: getattr(step, key) for key in traces.Step.__annotations__}) for step in steps]

    def _overflows(self, divisor: int) -> bool:
        characters = sum(len(step.text) for step in self._shown)
        return len(self._shown) > SHOWN_STEPS // divisor or characters > SHOWN_CHARACTERS // divisor


def steps_text(steps: Iterable[Step], count: int) -> Iterator[str]:
    """Marks where any of the `count` steps are missing."""
    expected = 0
    for step in steps:
        yield _omitted(step.index - expected) + step.text
        expected = step.index + 1
    yield _omitted(count - expected)


def as_trace(reply: str) -> str:
    """With labels such as "- **Line:**" written as the prompts write them, and no backticks around what follows."""
    return _LABELLED.sub(lambda found: f"{found['label'].lower()}: {found['rest'].strip(' `')}", reply)


def dict_text(rendered: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {value}" for name, value in rendered.items()) + "}"


def _question(line: str, reminder: Mapping[str, str]) -> str:
    return (f"state: {dict_text(reminder)}\n" if reminder else "") + f"line: {line}\ndelta state:"


def _omitted(steps: int) -> str:
    return f"... ({steps} steps omitted)\n" if steps > 0 else ""
