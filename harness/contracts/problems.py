"""What a method is shown, what it hands back, and the benchmark that stands on both sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Protocol

from .sandbox import Environment, Sandbox

Kind = Literal["question", "function", "stdio", "snippet"]
"""An answer in words; a named function; a program on stdin and stdout; lines to insert in a context."""
CODE_KINDS: frozenset[Kind] = frozenset({"function", "stdio", "snippet"})

AnswerFormat = Literal["choice", "number", "boolean", "text", "expression"]
Failure = Literal["no_answer", "truncated", "crashed", "timeout"]
Status = Literal["correct", "wrong", Failure, "infrastructure"]


@dataclass(frozen=True)
class Exemplar:
    """A worked example that is never a test item."""

    question: str
    answer: str  # the bare answer, or for code the program
    reasoning: str = ""  # a whole step-by-step reply, through "the answer is X."


@dataclass(frozen=True)
class FileExemplar(Exemplar):
    """One with all the parts that the file of `method.exemplars` can give it."""

    program: str = ""
    simulated: tuple[Any, ...] = field(default=(), hash=False)  # the value of each of the program's semantic steps
    place: str = field(default="", compare=False)  # its file and line; empty for one of the harness's own


@dataclass(frozen=True)
class Case:
    """One test of a program."""

    source: str = ""  # function: statements that assert; snippet: set-up code holding "[insert]"
    call: str = ""  # function: the expression under test, without the assertion
    stdin: str = ""
    expected: str | None = None  # function: source of the expected value; stdio: the output


@dataclass(frozen=True)
class Problem:
    """All that a method may know. It never holds the reference answer or a scoring test."""

    id: str
    task: str
    kind: Kind
    statement: str
    instruction: str = ""  # describes the task, ahead of the exemplars
    context: str = ""  # a long input that the statement asks about
    answer_format: AnswerFormat = "text"
    family: str = ""  # names this problem's exemplars in `library`, such as "bbh/navigate"
    library: Mapping[str, tuple[Exemplar, ...]] = field(default_factory=dict, repr=False)
    entry_point: str = ""
    starter: str = ""  # code given with the statement: imports, helpers, an open signature
    test_setup: str = ""  # runs after the program and before each test
    visible_tests: tuple[Case, ...] = ()
    preload: tuple[str, ...] = ()  # heavy modules worth importing before the sandbox forks

    answer_cue: ClassVar[str] = "So the answer is"  # opens the last sentence of a worked reply

    @property
    def exemplars(self) -> tuple[Exemplar, ...]:
        return self.library.get(self.family, ())


class WordProblem(Problem):
    """School arithmetic, for which the papers on PoT and PAL set shorter limits."""


@dataclass(frozen=True)
class Solution:
    """What is graded. It is stored unread, so that a mended reader can grade it again."""

    text: str = ""
    form: Literal["reply", "value", "program"] = "reply"  # a model's words; a computed result; bare code
    truncated: bool = False  # the reply did not end by itself
    failure: Failure | None = None  # set when there is nothing to grade
    reason: str = ""


@dataclass(frozen=True)
class Verdict:
    status: Literal["correct", "wrong", Failure]
    answer: str | None = None  # the answer or program that was read from the solution
    correct_strict: bool | None = None  # by the published exact-match rule, where there is one
    reason: str = ""  # may quote scoring data, so it is shown to people and never exported
    flag: str = ""  # a fault of the item itself, as a short fixed phrase that tables count


@dataclass(frozen=True)
class Catalog:
    """What a benchmark holds, and where that came from."""

    tasks: Mapping[str, Sequence[str]]  # problem ids by task
    kind: Kind
    digest: str  # of the data that grades; a change has stored solutions graded again
    identity: Mapping[str, Any] = field(default_factory=dict)  # what changes solutions; names the run
    notes: tuple[str, ...] = ()  # shown with every table: "data differs", "visible = scoring", ...
    averages: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # task weights; headline first
    default_tasks: tuple[str, ...] = ()  # those run when the user names none; empty means all


class Benchmark(Protocol):
    @property
    def grader_version(self) -> str:
        """Changes whenever a verdict could, readers and test runner included."""

    @property
    def environment(self) -> Environment: ...

    def load(self) -> Catalog:
        """Read the data, or raise `UsageError`. Called once, before the methods below."""

    def problem(self, problem_id: str) -> Problem: ...

    def reference(self, problem_id: str) -> str | None:
        """The reference solution as a reply that would pass, if the data has one."""

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        """Judge a solution. One whose `failure` is set never gets here."""
