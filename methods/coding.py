"""What the coding methods share: how a task is stated, and how a program fares on the visible tests."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Attempt, Context, Message, Problem, Prompts, Request, Solution, traces
from harness.checking import CaseResult, run_cases
from harness.replies import read_program

PROMPTS = Prompts(Path(__file__).parent / "prompts" / "coding.yaml")
FENCE = "```"
OPEN_FENCE = f"{FENCE}python\n"
SHOWN_CHARACTERS = 500  # of each part of a visible test, in the record


def task_text(problem: Problem) -> str:
    """The statement, with the visible tests that it does not already show."""
    return _render("task", problem)


def code_request(problem: Problem, max_tokens: int) -> Request:
    """Asks for the program and nothing else."""
    return Request(
        (Message("user", _render("direct", problem)),),
        max_tokens,
        # No trailing newline: tokenizers join it to the indentation that follows.
        prefill=OPEN_FENCE + problem.starter.strip(),
        prefill_stop=(FENCE,),
        plain_stop=("</code>", "END SOLUTION") if problem.kind == "snippet" else (),
    )


def planned_code_request(problem: Problem, max_tokens: int) -> Request:
    """Asks for a plan, and then the program."""
    return Request(
        (Message("user", _render("cot", problem)),),
        max_tokens,
        prefill=PROMPTS.render("cot_opening"),
        plain_stop=(f"\n{FENCE}\n\n",),
    )


def _render(template: str, problem: Problem) -> str:
    shown_in_docstring = problem.starter.strip() == problem.statement.strip()
    cases = problem.visible_tests if problem.kind == "function" and not shown_in_docstring else ()
    return PROMPTS.render(template, problem=problem, tests=[case.source.strip() for case in cases])


@dataclass(frozen=True)
class Tested:
    solution: Solution
    program: str | None  # None if the reply held none
    results: tuple[CaseResult, ...]

    @property
    def score(self) -> float | None:
        """None when the problem has no visible tests to go by."""
        if self.program is None:
            return 0.0
        return sum(result.passed for result in self.results) / len(self.results) if self.results else None

    @property
    def passed(self) -> bool:
        return self.program is not None and all(result.passed for result in self.results)

    def attempt(self, **details: Any) -> Attempt:
        tests = list(map(_shown, self.results))
        return Attempt(self.solution, score=self.score, accepted=self.passed, tests=tests, **details)


def _shown(result: CaseResult) -> traces.VisibleTest:
    case = result.case
    test, expected, actual, error = (
        text.strip()[:SHOWN_CHARACTERS] + "…" * (len(text.strip()) > SHOWN_CHARACTERS)
        for text in (case.source or case.stdin, case.expected or "", result.actual, result.error)
    )
    return {"test": test, "status": result.status, "expected": expected, "actual": actual, "error": error}


class VisibleTests:
    """Tests one problem's solutions, each distinct program once."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._results: dict[str, tuple[CaseResult, ...]] = {}

    async def run(self, solution: Solution, context: Context) -> Tested:
        problem = self._problem
        # A snippet passes by merely running, which half of one often does.
        unusable = solution.failure or (solution.truncated and problem.kind == "snippet")
        program = None if unusable else read_program(problem, solution)
        if program is None or not problem.visible_tests:
            return Tested(solution, program, ())
        if program not in self._results:
            self._results[program] = await run_cases(problem, program, problem.visible_tests, context.sandbox)
        return Tested(solution, program, self._results[program])
