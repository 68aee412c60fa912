"""HumanEval: functions to finish from a signature and a docstring. HumanEval-ET adds about a hundred tests each."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from harness import Case, Catalog, Environment, Problem, Sandbox, Solution, Verdict, checking, digest, replies

from .docstrings import docstring_examples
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


@dataclass(frozen=True)
class HumanEval:
    data_dir: Path | None = None
    _rows: dict[str, Row] = field(default_factory=dict, init=False, repr=False, compare=False)

    grader_version = f"1.{checking.VERSION}.{replies.VERSION}"
    environment = Environment()

    def load(self) -> Catalog:
        columns = ("task_id", "prompt", "entry_point", "canonical_solution", "test")
        rows = load_rows(self.data_dir, "humaneval/HumanEval.jsonl.gz", Hub(HUB_DATASET), columns)
        self._rows.update({row["task_id"]: row for row in rows})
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


@dataclass(frozen=True)
class HumanEvalEt(HumanEval):
    """The same problems, graded on the extended tests."""

    _extended: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def load(self) -> Catalog:
        base = super().load()
        hub = Hub(HUB_DATASET_ET, split="train")
        rows = load_rows(self.data_dir, "humaneval_et/HumanEval_ET.jsonl", hub, ("task_id", "test_case_list"))
        tests = {row["task_id"]: list(dict.fromkeys(map(str.strip, row["test_case_list"]))) for row in rows}
        self._extended.update({name: tests[name] for name in self._rows if name in tests})
        rows_digest, notes = fingerprint([base.digest, self._extended], _ET_DIGEST)
        return replace(base, tasks={"humaneval": list(self._extended)}, digest=rows_digest, notes=notes)

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        cases = [Case(source) for source in self._extended[problem.id]]
        verdict = await checking.grade_program(problem, solution, cases, sandbox)
        return replace(verdict, flag=ET_FLAGS.get(problem.id, ""))


def _visible_tests(row: Row) -> tuple[Case, ...]:
    examples = docstring_examples(row["prompt"], row["entry_point"])
    wrong = WRONG_EXAMPLES.get(row["task_id"], ())
    return tuple(case for position, case in enumerate(examples) if position not in wrong)
