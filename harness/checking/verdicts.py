"""From a solution and its scoring cases to a verdict."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

from harness.contracts.problems import Case, Failure, Problem, Solution, Verdict
from harness.contracts.sandbox import Sandbox
from harness.errors import UsageError
from harness.replies import read_program

from .executor import run_cases
from .results import CaseResult

Fault = tuple[Literal["wrong", Failure], str]  # a status, and the reason
QUOTED_CHARACTERS = 300
_VERDICTS: dict[str, Literal["wrong", Failure]] = {
    "failed": "wrong",
    "skipped": "wrong",
    "crashed": "crashed",
    "timeout": "timeout",
}


async def grade_program(
    problem: Problem, solution: Solution, cases: Sequence[Case], sandbox: Sandbox, *, seconds: float = 10.0
) -> Verdict:
    """Correct only if every case is seen to pass."""
    if not cases:
        raise UsageError(f"Problem {problem.id} has no tests to grade with; give it at least one.")

    async def first_fault(program: str) -> Fault | None:
        results = await run_cases(problem, program, cases, sandbox, seconds=seconds, stop_at_failure=True)
        for number, result in enumerate(results, start=1):
            if not result.passed:
                return _VERDICTS[result.status], f"Test {number} of {len(cases)}: {_describe(result)}"
        return None

    return await grade_with(problem, solution, first_fault)


async def grade_with(
    problem: Problem, solution: Solution, first_fault: Callable[[str], Awaitable[Fault | None]]
) -> Verdict:
    program = read_program(problem, solution)
    if program is None:
        return Verdict("truncated" if solution.truncated else "no_answer", reason="The reply holds no program.")
    if fault := await first_fault(program):
        return Verdict("truncated" if solution.truncated else fault[0], program, reason=fault[1])
    return Verdict("correct", program)


def _describe(result: CaseResult) -> str:
    case = result.case
    parts = {
        "": case.source,
        "input: ": case.stdin,
        "expected: ": "" if case.source else case.expected or "",
        "got: ": result.actual,
        "error: ": result.error,
    }
    return "\n".join(label + _cut(text.strip()) for label, text in parts.items() if text.strip())


def _cut(text: str) -> str:
    return text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "…"
