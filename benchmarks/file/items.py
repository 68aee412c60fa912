"""A row once it is read: the problem, and what grades it."""

from dataclasses import dataclass
from typing import NamedTuple

from harness import AnswerFormat, Case, Problem, digest

Accepted = tuple[str, AnswerFormat]


class Heading(NamedTuple):
    """All that questions and coding tasks have in common."""

    id: str
    task: str
    context: str


@dataclass(frozen=True)
class Item:
    problem: Problem
    reference: str
    graded_as: AnswerFormat = "text"  # may differ from the problem's, which must not betray the answer
    cases: tuple[Case, ...] = ()
    alternatives: tuple[Accepted, ...] = ()

    @property
    def accepted(self) -> tuple[Accepted, ...]:
        return ((self.reference, self.graded_as), *self.alternatives)

    @property
    def digest(self) -> str:
        """Stored runs hold digests without `alternatives`."""
        return digest({name: value for name, value in vars(self).items() if value or name != "alternatives"})


@dataclass(frozen=True)
class Reading:
    items: list[Item]
    columns: tuple[str, ...]  # those that it used
    notes: tuple[str, ...]
