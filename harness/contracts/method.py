"""A way of solving problems, and the only door it has to the model and the sandbox."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from .model import Ability, Model, Reply, Request
from .problems import Kind, Problem, Solution
from .sandbox import Sandbox
from .traces import VisibleTest

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt:
    """The runner stops at the first accepted attempt, and otherwise keeps the earliest with the best score."""

    solution: Solution
    reply: str = ""  # the model's text behind the solution, where that is not the solution itself
    score: float | None = None  # share of the visible tests passed
    accepted: bool = True
    supersedes: bool = False  # replaces the best so far, whatever its score
    trace: Mapping[str, object] = field(default_factory=dict)  # one of the types in traces.py, or any JSON
    tags: Mapping[str, bool | int | float] = field(default_factory=dict)  # facts that tables count and exports keep
    tests: Sequence[VisibleTest] = ()  # how it fared on each, for people to read

    def __post_init__(self) -> None:
        # Stored, anything else would make the run unreadable.
        if not all(isinstance(value, int | float) for value in self.tags.values()):
            raise TypeError(f"An attempt's tags are numbers and booleans, unlike {self.tags!r}; use its trace.")


class Context(Protocol):
    """Counts tokens and time, enforces the budget and seeds each call by its place."""

    @property
    def sandbox(self) -> Sandbox: ...

    @property
    def abilities(self) -> frozenset[Ability]: ...

    @property
    def seed(self) -> int:
        """The run's seed."""

    @property
    def budget(self) -> int | None:
        """The tokens that one problem may take, if the run limits them."""

    async def generate(self, request: Request) -> Reply: ...

    def branch(
        self, label: str, *, model: Model | None = None, temperature: float | None = None, top_p: float | None = None
    ) -> "Context":
        """A context with its own place and usage rows.

        `model` answers in place of the run's. The sampling settings apply to "generate" requests.
        """

    def in_order(
        self, jobs: Iterable[Callable[["Context"], Awaitable[T]]], concurrency: int
    ) -> AbstractAsyncContextManager[AsyncIterator[T]]:
        """Run jobs ahead, each in a branch, and give their results in order.

        Leaving cancels the rest, and jobs whose results were not taken count towards no usage.
        Under a token budget they run one at a time, so that it ends at the same place every time.
        """

    async def gather(self, jobs: Sequence[Callable[["Context"], Awaitable[T]]]) -> list[T]:
        """All the results of `in_order`."""


class Method(Protocol):
    """Usually a frozen dataclass whose fields are its options, checked against their annotations.

    One that samples has a `temperature`, or else `to_sample`: the option that would end its being greedy, if it is.
    One whose traits name a control may have `control_options`, which `control=true` gives to that method.
    One that shows `problem.exemplars` may have `exemplars_for(problem)`, which gives those that it would show as
    `FileExemplar`s or raises `UsageError`; `method.exemplars=FILE` needs that. If it must run them first, it also has
    `async prepare_exemplars(problem, sandbox)`.
    """

    @property
    def version(self) -> int | str:
        """Raising it starts a new run. An edit to the code is noticed without that."""

    @property
    def kinds(self) -> frozenset[Kind]: ...

    @property
    def needs(self) -> frozenset[Ability]: ...

    @property
    def files(self) -> Sequence[Path]:
        """Prompt and exemplar files or folders, whose content goes into the run's hash."""

    def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]: ...
