"""From candidates to the feedback that guides one line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product

from harness import Case, Context, Problem, Solution, traces
from harness.replies import read_program

from ..tracing import Trace, TraceLimits, trace_case
from .options import Detail
from .templates import PROMPTS
from .trace_text import render_invocation, render_trace


@dataclass(frozen=True)
class Entry:
    code: str
    case: Case
    trace: Trace


class Tracer:
    """Traces one problem's candidates, each program once on each test, whichever attempt asks."""

    def __init__(self, problem: Problem, limits: TraceLimits) -> None:
        self._problem, self._limits = problem, limits
        self._traces: dict[tuple[str, Case], Trace] = {}

    async def entries(self, candidates: Sequence[str], context: Context) -> list[Entry]:
        """In the order of the candidates, and then of the tests."""
        programs = {code: self._runnable(code) for code in candidates}
        cases = self._problem.visible_tests
        wanted = dict.fromkeys(product(programs.values(), cases))
        await context.gather([partial(self._trace, *pair) for pair in wanted])
        return [Entry(code, case, self._traces[programs[code], case]) for code, case in product(candidates, cases)]

    async def _trace(self, program: str, case: Case, context: Context) -> None:
        if (program, case) not in self._traces:
            trace = await trace_case(self._problem, program, case, context.sandbox, self._limits)
            self._traces.setdefault((program, case), trace)

    def _runnable(self, code: str) -> str:
        """A function runs as it would be graded: with the starter's imports, and without the model's own tests."""
        is_function = self._problem.kind == "function"
        return (is_function and read_program(self._problem, Solution(code, "program"))) or code


@dataclass(frozen=True)
class Signal:
    text: str
    candidates: list[traces.Candidate]  # the same, for the record


def signals(problem: Problem, entries: Sequence[Entry], detail: Detail) -> Iterator[Signal]:
    """The whole signal, and then ever shorter ones for when it overflows the context.

    First every trace becomes minimal, then the later half of the entries goes, again and again.
    """
    if entries and detail == "full":
        yield _signal(problem, entries, "full")
    while entries:
        yield _signal(problem, entries, "minimal")
        entries = entries[: len(entries) // 2]


def _signal(problem: Problem, entries: Sequence[Entry], detail: Detail) -> Signal:
    candidates: list[traces.Candidate] = [
        {
            "code": code,
            "traces": [
                {
                    "invocation": render_invocation(problem, entry.case),
                    "trace": render_trace(problem, entry.case, entry.trace, detail),
                }
                for entry in group
            ],
        }
        for code, group in groupby(entries, key=lambda entry: entry.code)
    ]
    return Signal(PROMPTS.render("signal", candidates=candidates), candidates)
