"""MATH-500: competition problems whose answers are numbers, expressions, intervals, matrices and names."""

from harness import Catalog, Environment, Problem, Sandbox, Solution, Traits, Verdict, digest

from ..published import Questions
from ..sources import Hub, fingerprint, load_rows
from .equivalence import ENVIRONMENT, grade_expression
from .exemplars import FAMILY, library

INSTRUCTION = "Solve these mathematics problems. Give each answer exactly, in its simplest form."
_DIGEST = "2d6820d8d303a6186dec3d29fbc596058e26ded1519dc7e02bfe175fe913e658"


class Math500(Questions):
    traits = Traits(grades_in_sandbox=True)

    @property
    def environment(self) -> Environment:
        return ENVIRONMENT

    def load(self) -> Catalog:
        rows = load_rows(self.data_dir, "math500/test.jsonl.gz", Hub("HuggingFaceH4/MATH-500"), ("problem", "answer"))
        self.problems = {
            str(index): Problem(
                str(index), "math500", "question", row["problem"], INSTRUCTION, "", "expression", FAMILY, library()
            )
            for index, row in enumerate(rows)
        }
        self.answers = {str(index): row["answer"] for index, row in enumerate(rows)}
        rows_digest, notes = fingerprint(rows, _DIGEST)
        identity = {"prompts": digest([INSTRUCTION, library()]), "questions": digest([row["problem"] for row in rows])}
        return Catalog({"math500": list(self.problems)}, "question", rows_digest, identity, notes)

    def reference(self, problem_id: str) -> str:
        return f"So the answer is $\\boxed{{{self.answers[problem_id]}}}$."

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return await grade_expression(problem, solution, self.answers[problem.id], sandbox)
