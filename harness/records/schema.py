"""Format 1 of the run records. A field may be added with a default; none may change its meaning."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..contracts.config import Config
from ..contracts.problems import Solution, Status
from ..contracts.traits import Traits

FORMAT = 1

Limit = Literal["budget", "context", "filter"]  # what can end a method from outside
Key = tuple[str, int]  # a problem's id, and the number of its sample


@dataclass(frozen=True)
class UsageRow:
    """The model calls of one sample that share a purpose and a scope."""

    purpose: str
    scope: str = ""  # labels of the method's branches, such as "sub/sub" for a child's child
    calls: int = 0
    prompt: int | None = 0  # None if any call's count is unknown
    cached: int | None = 0
    generated: int | None = 0
    cost: float | None = None
    seconds: float = 0.0
    reasoning: int | None = None  # the part of `generated` that was thinking
    thoughts: int | None = None  # calls that thought
    thoughts_cut: int = 0  # and whose thinking reached its allowance


@dataclass(frozen=True)
class Latency:
    """Seconds spent solving one sample. Reused calls count at their original length; grading is left out."""

    total: float = 0.0
    model: float = 0.0  # the three parts add up calls that may have overlapped
    sandbox: float = 0.0
    queued: float = 0.0


@dataclass(frozen=True)
class Grading:
    """What a verdict rests on. When any of it changes, the solution is graded again."""

    grader: str
    data: str
    environment: str
    code: str = ""  # of the benchmark's source


@dataclass(frozen=True)
class AttemptRow:
    solution: Solution | None  # None in exports
    score: float | None
    accepted: bool
    charged_tokens: int | None  # of the sample, up to and including this attempt
    correct: bool | None = None  # under the oracle protocol only
    tags: dict[str, bool | int | float] = field(default_factory=dict)
    trace: dict[str, Any] = field(default_factory=dict)  # the chosen attempt's is the sample's own
    tests: tuple[dict[str, Any], ...] = ()  # each a `traces.VisibleTest`


@dataclass(frozen=True, kw_only=True)
class Sample:
    """A row of samples.jsonl, keyed by `id` and `sample`."""

    id: str
    sample: int = 0
    task: str
    position: int  # in the seeded order of its task
    status: Status
    correct: bool | None
    correct_strict: bool | None = None
    stopped_by: Limit | None = None
    flag: str = ""
    reason: str = ""
    question: str = ""
    reference: str | None = None
    reply: str = ""
    answer: str | None = None
    solution: Solution | None = None
    trace: dict[str, Any] = field(default_factory=dict)
    tags: dict[str, bool | int | float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    attempts: tuple[AttemptRow, ...] = ()
    chosen: int | None = None  # index in `attempts`
    usage: tuple[UsageRow, ...] = ()
    charged_tokens: int | None = 0  # what counts against `budget.tokens`
    executions: int = 0
    reused_calls: int = 0
    latency: Latency = Latency()
    grading: Grading | None = None
    problem_digest: str = ""  # a problem that reads differently is solved again
    sitting: str = ""  # key in `Run.sittings`
    try_id: str = ""  # joins the sample to its rows of calls.jsonl
    discarded: tuple[str, ...] = ()  # places of work run ahead and not used, which counts towards nothing
    written: float = 0.0  # Unix time

    @property
    def key(self) -> Key:
        return self.id, self.sample


class Mark(NamedTuple):
    """As much of a sample as counting needs."""

    id: str
    sample: int
    task: str
    position: int
    correct: bool | None
    sitting: str

    @property
    def key(self) -> Key:
        return self.id, self.sample


@dataclass(frozen=True, kw_only=True)
class Call:
    """A row of calls.jsonl: one model call or execution."""

    type: Literal["model", "execution"]
    id: str
    sample: int
    try_id: str
    place: str
    purpose: str  # a request's purpose, or the guest function that ran
    seconds: float
    queued_seconds: float
    key: str = ""  # the request's hash, by which replay finds it
    request: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] = field(default_factory=dict)  # a `Reply`, an `Outcome`, or why there is no reply


@dataclass(frozen=True)
class Selection:
    """The problems that one command asked for."""

    tasks: tuple[str, ...]
    limit: int | None = None
    ids: tuple[str, ...] | None = None
    samples: int = 1
    offered: int | None = field(default=None, compare=False)  # how many samples a file of outputs holds for it
    notes: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, kw_only=True)
class Process:
    """One process's work on a run. Latencies compare only at equal hardware and concurrency."""

    started: str
    hardware: str
    concurrency: int
    sandbox: str
    model: dict[str, str] = field(default_factory=dict)
    commit: str | None = None
    seconds: float = 0.0  # with the model loaded
    solved: int = 0


@dataclass(frozen=True)
class Summary:
    """Of the latest selection. Infrastructure errors are in neither count."""

    n: int = 0
    correct: int = 0
    accuracy: float | None = None  # correct / n
    asked: int = 0


@dataclass(frozen=True)
class MethodIdentity:
    options: dict[str, Any]
    version: int | str
    files: str


@dataclass(frozen=True)
class Identity:
    """The parts of `Run.identity` that readers rely on."""

    bench: Any
    method: MethodIdentity
    model: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Run:
    """run.json."""

    format: int = FORMAT
    bench: str
    method: str
    model: str
    config: Config
    identity: dict[str, Any]  # what the hash in the folder's name covers: bench, method, model, seed, budget, protocol
    labels: dict[str, str]  # bench, method and model, each with the options that differ from its preset
    versions: dict[str, str]
    commit: str | None
    grading: Grading
    tasks: dict[str, int]  # problem counts, in the order that the seeded order visits the tasks
    default_tasks: tuple[str, ...] = ()  # those run when the user names none; empty means all
    averages: dict[str, dict[str, float]] = field(default_factory=dict)
    traits: Traits = field(default_factory=Traits)
    notes: tuple[str, ...] = ()
    selections: tuple[Selection, ...] = ()
    sittings: dict[str, Process] = field(default_factory=dict)
    complete: bool = False
    summary: Summary = Summary()
    headline: float | None = None  # the latest selection's accuracy, with tasks weighted as in every table
    exported: bool = False  # text is gone, so it can be reported but not resumed or graded again
    code: str = ""  # of the method's source that gives these solutions
    since: float = 0.0  # Unix time; no older reply is reused
    opened: float = 0.0  # Unix time of the latest command
    rows: int = 0  # in samples.jsonl when that command ended, so that a loss shows

    @property
    def protocol(self) -> str:
        return self.config.get("protocol", "visible")

    @property
    def title(self) -> str:
        return f"{self.label('method')} on {self.label('bench')} with {self.label('model')}"

    def label(self, part: str) -> str:
        return self.labels.get(part) or str(getattr(self, part))
