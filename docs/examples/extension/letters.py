"""A benchmark: how often a letter occurs in a word."""

from dataclasses import dataclass

from harness import Catalog, Environment, Problem, Sandbox, Solution, Verdict, digest, replies


@dataclass(frozen=True)
class Letters:
    words: tuple[str, ...]
    letter: str = "r"

    grader_version = f"1.{replies.VERSION}"
    environment = Environment()

    def load(self) -> Catalog:
        return Catalog({"letters": self.words}, "question", digest(self), identity={"letter": self.letter})

    def problem(self, problem_id: str) -> Problem:
        question = f'How often does "{self.letter}" occur in "{problem_id}"?'
        return Problem(problem_id, "letters", "question", question, answer_format="number")

    def reference(self, problem_id: str) -> str:
        return f"So the answer is {problem_id.count(self.letter)}."

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return replies.grade_answer(problem, solution, str(problem.id.count(self.letter)))
