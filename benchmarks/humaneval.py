"""HumanEval: functions to finish from a signature and a docstring. HumanEval-ET adds about a hundred tests each."""

from harness import Case, Catalog, Problem, Sandbox, Solution, Verdict, checking, digest

from .docstrings import docstring_examples
from .extended import ExtendedTests
from .published import Published
from .sources import Hub, Row, fingerprint, load_rows

HUB_DATASET = "openai/openai_humaneval"
HUB_DATASET_ET = "dz1/CodeScore-HumanEval-ET"
_DIGEST = "7863ab7cf194173421687f2fc361de11f91373898383f562ab0e1ed401435f19"
_ET_DIGEST = "7873afe50d9dd295170069c3b3b4feca3744fd93f1673f4f7316a1a709200f92"

# Docstring examples that the reference solution fails, by their positions. A method is not shown them as tests.
WRONG_EXAMPLES = {"HumanEval/47": (1,), "HumanEval/116": (0, 1, 2), "HumanEval/130": (0, 1), "HumanEval/148": (1,)}
ET_FLAGS = {
    **{f"HumanEval/{number}": "test uses an undefined variable" for number in (38, 44, 50, 53, 151)},
    "HumanEval/2": "test compares floats exactly",
    "HumanEval/39": "test nears the time limit",
}


class HumanEval(Published):
    def load(self) -> Catalog:
        columns = ("task_id", "prompt", "entry_point", "canonical_solution", "test")
        rows = load_rows(self.data_dir, "humaneval/HumanEval.jsonl.gz", Hub(HUB_DATASET), columns)
        self._rows = {row["task_id"]: row for row in rows}
        rows_digest, notes = fingerprint(self._rows, _DIGEST)
        shown = [(row["prompt"], [case.source for case in _visible_tests(row)]) for row in rows]
        return Catalog(
            tasks={"humaneval": list(self._rows)},
            kind="function",
            digest=rows_digest,
            identity={"problems": digest(shown)},
            notes=notes,
        )

    def problem(self, problem_id: str) -> Problem:
        row = self._rows[problem_id]
        return Problem(
            problem_id,
            "humaneval",
            "function",
            row["prompt"],
            entry_point=row["entry_point"],
            starter=row["prompt"],
            visible_tests=_visible_tests(row),
        )

    def reference(self, problem_id: str) -> str:
        row = self._rows[problem_id]
        return f"```python\n{row['prompt']}{row['canonical_solution']}\n```"

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        cases = checking.parse_cases(self._rows[problem.id]["test"], problem.entry_point)
        return await checking.grade_program(problem, solution, cases, sandbox)


class HumanEvalEt(ExtendedTests, HumanEval):
    flags = ET_FLAGS

    def load(self) -> Catalog:
        base, hub = super().load(), Hub(HUB_DATASET_ET, split="train")
        rows = load_rows(self.data_dir, "humaneval_et/HumanEval_ET.jsonl", hub, ("task_id", "test_case_list"))
        return self.extend(base, rows, "test_case_list", _ET_DIGEST)


def _visible_tests(row: Row) -> tuple[Case, ...]:
    examples = docstring_examples(row["prompt"], row["entry_point"])
    wrong = WRONG_EXAMPLES.get(row["task_id"], ())
    return tuple(case for position, case in enumerate(examples) if position not in wrong)
