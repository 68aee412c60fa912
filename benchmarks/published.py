"""What the benchmarks with published data have in common."""

from dataclasses import dataclass
from pathlib import Path

from harness import Environment, Problem, Sandbox, Solution, Verdict, checking, replies


@dataclass
class Published:
    data_dir: Path | None = None

    grader_version = f"1.{checking.VERSION}.{replies.VERSION}"

    @property
    def environment(self) -> Environment:
        return Environment()


class Questions(Published):
    """`load` fills these two."""

    problems: dict[str, Problem]
    answers: dict[str, str]

    grader_version = f"1.{replies.VERSION}"

    def problem(self, problem_id: str) -> Problem:
        return self.problems[problem_id]

    def reference(self, problem_id: str) -> str:
        return f"So the answer is {self.answers[problem_id]}."

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return replies.grade_answer(problem, solution, self.answers[problem.id])
