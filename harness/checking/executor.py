"""The host's side of running a program on test cases."""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from harness.contracts.problems import Case, Problem
from harness.contracts.sandbox import Guest, Limits, Outcome, Sandbox
from harness.errors import InfrastructureError
from harness.replies import statements_of

from .outputs import same_output
from .results import CaseResult, CaseStatus

# A call starts no case after this long, so one limit for each call is also a limit for each case.
SLICE_SECONDS = 0.1
MIN_OUTPUT_BYTES = 1 << 20
SHOWN_CHARACTERS = 64 * 1024

Row = tuple[CaseStatus, str, str, str]  # status, actual, error, stdout
_ROWS = TypeAdapter(list[Row])


async def run_cases(
    problem: Problem,
    program: str,
    cases: Sequence[Case],
    sandbox: Sandbox,
    *,
    seconds: float = 10.0,
    stop_at_failure: bool = False,
) -> tuple[CaseResult, ...]:
    """One result for each case, in order. Each case has `seconds` to itself."""
    results: list[CaseResult] = []
    run_some = {"function": _run_function, "stdio": _run_stdio, "snippet": _run_snippet}[problem.kind]
    while len(results) < len(cases):
        tally = _Tally(
            cases[len(results) :], stop_at_failure, _compare_output if problem.kind == "stdio" else _as_judged
        )
        await run_some(problem, program, tally, sandbox, seconds)
        results += tally.results
        if tally.stopped:
            break
    return (*results, *(CaseResult(case, "skipped") for case in cases[len(results) :]))


def leaves_solve_uncalled(program: str) -> bool:
    """A script defines `solve()` and mentions that name nowhere else, so whatever runs it makes the call."""
    body = statements_of(program) if "solve" in program else []
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name == "solve":
            needs_arguments = len(node.args.posonlyargs + node.args.args) > len(node.args.defaults)
            rest = (part for other in body if other is not node for part in ast.walk(other))
            return not needs_arguments and not any(isinstance(part, ast.Name) and part.id == "solve" for part in rest)
    return False


class _Tally:
    """The results that one session has given so far."""

    def __init__(self, cases: Sequence[Case], stop_at_failure: bool, judge: Callable[[Case, Row], CaseResult]) -> None:
        self.cases = cases
        self.stop_at_failure = stop_at_failure
        self.judge = judge
        self.results: list[CaseResult] = []
        self.stopped = False

    @property
    def open(self) -> bool:
        return not self.stopped and len(self.results) < len(self.cases)

    def add(self, result: CaseResult) -> None:
        if self.open:
            self.results.append(result)
            self.stopped = self.stop_at_failure and not result.passed

    def add_failure(self, status: CaseStatus, error: str, stdout: str = "") -> None:
        if self.open:
            self.add(CaseResult(self.cases[len(self.results)], status, error=error, stdout=stdout))

    async def report(self, rows: Any) -> bool:
        """Take rows from the sandbox, and say whether more are wanted."""
        try:
            checked = _ROWS.validate_python(rows)
        except ValidationError:
            self.add_failure("crashed", "The program interfered with its test runner.")
            return False
        for row in checked:
            if self.open:
                self.add(self.judge(self.cases[len(self.results)], row))
        return self.open


async def _run_function(problem: Problem, program: str, tally: _Tally, sandbox: Sandbox, seconds: float) -> None:
    tests = {
        "sources": [case.source for case in tally.cases],
        "entry_point": problem.entry_point,
        "starter": problem.starter,
        "setup": problem.test_setup,
        "stop_at_failure": tally.stop_at_failure,
    }
    guest = guest_of("judge", "solution", "link", "values", "batches")
    await _run_batches(guest, [program], [tests], problem, tally, sandbox, seconds)


async def _run_stdio(problem: Problem, program: str, tally: _Tally, sandbox: Sandbox, seconds: float) -> None:
    longest = max(len(case.expected or "") for case in tally.cases)
    output_bytes = MIN_OUTPUT_BYTES * (1 + 2 * longest // MIN_OUTPUT_BYTES)
    inputs = [case.stdin for case in tally.cases]
    script = [program, leaves_solve_uncalled(program)]
    await _run_batches(guest_of("stdio", "batches"), script, [inputs, output_bytes], problem, tally, sandbox, seconds)


async def _run_batches(
    guest: Guest, load: list[Any], tests: list[Any], problem: Problem, tally: _Tally, sandbox: Sandbox, seconds: float
) -> None:
    limits, callbacks = Limits(seconds=seconds + SLICE_SECONDS), {"report": tally.report}
    async with sandbox.session(guest, limits=limits, callbacks=callbacks, preload=problem.preload) as session:
        # A function's process is forked here, before any test has entered the sandbox.
        loaded = await session.call("load", *load)
        if loaded.status == "raised":
            raise InfrastructureError(f"The test runner could not start in the sandbox ({loaded.error}).")
        if loaded.status != "returned" or loaded.value is not None:
            for _ in tally.cases:
                tally.add_failure(*_ending(loaded, seconds))
            return
        outcome = await session.call("begin", *tests, SLICE_SECONDS)
        while await _take(outcome, tally, seconds):
            outcome = await session.call("proceed")


async def _run_snippet(problem: Problem, program: str, tally: _Tally, sandbox: Sandbox, seconds: float) -> None:
    case = tally.cases[0]
    async with sandbox.session(guest_of("snippet"), limits=Limits(seconds=seconds), preload=problem.preload) as session:
        outcome = await session.call("run", case.source.replace("[insert]", program))
    if outcome.status == "returned":
        tally.add(CaseResult(case, "passed", stdout=outcome.stdout))
    else:
        tally.add_failure(*_ending(outcome, seconds), stdout=outcome.stdout)


async def _take(outcome: Outcome, tally: _Tally, seconds: float) -> bool:
    """Add one call's results, and say whether the session should go on."""
    if outcome.status != "returned":
        tally.add_failure(*_ending(outcome, seconds))
        return False
    match outcome.value:
        case [[_, *_] as rows, bool(able_to_proceed)]:
            return await tally.report(rows) and able_to_proceed
    tally.add_failure("crashed", "The program interfered with its test runner.")
    return False


def _ending(outcome: Outcome, seconds: float) -> tuple[CaseStatus, str]:
    if outcome.status == "timeout":
        return "timeout", f"No result within {seconds:g} s."
    return "crashed", outcome.error or str(outcome.value)


def _as_judged(case: Case, row: Row) -> CaseResult:
    return CaseResult(case, *row)


def _compare_output(case: Case, row: Row) -> CaseResult:
    status, output, error, _ = row
    if status == "passed" and case.expected is not None and not same_output(output, case.expected):
        status = "failed"
    shown = output[:SHOWN_CHARACTERS]
    return CaseResult(case, status, actual=shown, error=error, stdout=shown)


@cache
def guest_of(*names: str) -> Guest:
    return Guest.of(*(Path(__file__).parent / "guests" / f"{name}.py" for name in names))
