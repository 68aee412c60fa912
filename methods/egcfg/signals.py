"""From candidates to the feedback that guides one line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from harness import Case, Context, Problem, Solution, traces
from harness.checking import CaseResult
from harness.replies import read_program

from ..coding import VisibleTests
from ..tracing import Trace, trace_case
from .options import DETAILS, Detail, Options
from .templates import PROMPTS
from .trace_text import render_invocation, render_trace, render_verdict


@dataclass(frozen=True)
class Run:
    case: Case
    trace: Trace
    result: CaseResult | None  # of the test itself, if signals give verdicts


@dataclass(frozen=True)
class Entry:
    code: str
    run: Run | None  # None if the problem has no visible test

    @property
    def passed(self) -> bool:
        return bool(self.run and self.run.result and self.run.result.passed)


class Tracer:
    """Traces one problem's candidates, each program once on each test, whichever attempt asks."""

    def __init__(self, problem: Problem, options: Options, tests: VisibleTests) -> None:
        self._problem, self._options, self._tests = problem, options, tests
        self._runs: dict[str, list[Run]] = {}

    async def entries(self, candidates: Sequence[str], context: Context) -> list[Entry]:
        """In the order of the candidates, and then of the tests."""
        programs = {code: self.runnable(code) for code in candidates}
        await context.gather([partial(self._run, program) for program in dict.fromkeys(programs.values())])
        runs: dict[str, Sequence[Run | None]] = {code: self._runs[programs[code]] for code in candidates}
        return [Entry(code, run) for code in candidates for run in runs[code] or [None]]

    async def _run(self, program: str, context: Context) -> None:
        if program in self._runs:
            return
        problem, cases = self._problem, self._problem.visible_tests
        traced = await context.gather([partial(self._trace, program, case) for case in cases])
        results: dict[Case, CaseResult] = {}
        # A snippet's test only runs it, and a run that hung would hang again for the tests' far longer limit.
        if self._options.verdicts and problem.kind != "snippet" and all(each.ending != "timeout" for each in traced):
            tested = await self._tests.run(Solution(program, "program"), context)
            results = {result.case: result for result in tested.results}
        self._runs.setdefault(
            program, [Run(case, trace, results.get(case)) for case, trace in zip(cases, traced, strict=True)]
        )

    async def _trace(self, program: str, case: Case, context: Context) -> Trace:
        return await trace_case(self._problem, program, case, context.sandbox, self._options.trace_limits)

    def runnable(self, code: str) -> str:
        """A function runs as it would be graded: with the starter's imports, and without the model's own tests."""
        is_function = self._problem.kind == "function"
        return (is_function and read_program(self._problem, Solution(code, "program"))) or code


def best_of(entries: Sequence[Entry], earlier: Sequence[Entry]) -> Sequence[Entry]:
    """Those of one candidate: it passes most tests, and then raises least. A new one wins a tie with `earlier`."""
    drafts = [list(group) for _, group in groupby(entries, key=lambda entry: entry.code)]

    def merit(draft: Sequence[Entry]) -> tuple[int, int]:
        returned = sum(entry.run is not None and entry.run.trace.ending == "returned" for entry in draft)
        return sum(entry.passed for entry in draft), returned

    return max([*drafts, earlier], key=merit)


@dataclass(frozen=True)
class Signal:
    text: str
    candidates: list[traces.Candidate]  # the same, for the record


def signals(problem: Problem, entries: Sequence[Entry], detail: Detail) -> Iterator[Signal]:
    """The whole signal, and then ever shorter ones for when it overflows the context.

    First the traces lose their detail, then the later half of the entries goes, again and again.
    """
    for each in DETAILS[DETAILS.index(detail) :] if entries else ():
        yield _signal(problem, entries, each)
    while entries := entries[: len(entries) // 2]:
        yield _signal(problem, entries, DETAILS[-1])


def _signal(problem: Problem, entries: Sequence[Entry], detail: Detail) -> Signal:
    candidates: list[traces.Candidate] = [
        {"code": code, "traces": [_shown(problem, entry.run, detail) for entry in group if entry.run]}
        for code, group in groupby(entries, key=lambda entry: entry.code)
    ]
    failing = {entry.code for entry in entries if not entry.passed}
    right = next((number for number, each in enumerate(candidates, 1) if each["code"] not in failing), None)
    return Signal(PROMPTS.render("signal", candidates=candidates, right=right), candidates)


def _shown(problem: Problem, run: Run, detail: Detail) -> dict[str, str]:
    rows = [*render_trace(problem, run.case, run.trace, detail), *render_verdict(problem, run.result)]
    return {"invocation": render_invocation(problem, run.case), "trace": "\n".join(rows)}
