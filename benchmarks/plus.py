"""HumanEval+ and MBPP+: EvalPlus's many more inputs, on which a program must agree with the reference.

Both are read from the layout that the Hub has. Of its tests only the inputs and the tolerance are taken, because
three of them assert nothing and one fails right answers.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from harness import Catalog, Problem, Sandbox, Solution, UsageError, Verdict, checking, digest

from .humaneval import HumanEval
from .mbpp import Item, function_problem
from .published import Published
from .sources import Hub, Row, fingerprint, load_rows

_HUMANEVAL_DIGEST = "d10036a40587c28f997841f2ee923d3a7b9771693268637fb5143712c5be85ef"
_MBPP_DIGEST = "8c1ac06a72aec4e7146fffc404f4c5206033d6a20ec5c4d8f059e48966129a83"

_FORMS: dict[str, Literal["set", "found"]] = {
    **dict.fromkeys(("2", "7", "111", "140", "232", "579", "769"), "set"),
    **dict.fromkeys(("737", "787", "794"), "found"),
}
_ORACLES = {
    # Any root will do.
    "HumanEval/32": "lambda x, factors: abs(sum(c * math.pow(x, n) for n, c in enumerate(factors))) <= 1e-4",
    # A second reading of the task: the shorter number is padded with zeros, and the height is the upright one.
    "558": "lambda found, a, b: found == sum(abs(int(x) - int(y)) for x, y in "
    "zip(str(a).zfill(len(str(b))), str(b).zfill(len(str(a))))) or None",
    "581": "lambda found, side, height: found == round(side**2 + 2 * side * math.hypot(side / 2, height)) or None",
}


class HumanEvalPlus(HumanEval):
    def load(self) -> Catalog:
        base, columns = super().load(), ("task_id", "prompt", "canonical_solution", "entry_point", "test")
        name = "humaneval_plus/HumanEvalPlus-OriginFmt.jsonl.gz"
        rows = load_rows(self.data_dir, name, Hub("evalplus/humanevalplus"), columns)
        self._tests = {
            row["task_id"]: reference_tests(row, row["prompt"] + row["canonical_solution"], row["entry_point"])
            for row in rows
        }
        rows_digest, notes = fingerprint([base.digest, self._tests], _HUMANEVAL_DIGEST)
        ids = [name for name in base.tasks["humaneval"] if name in self._tests]
        return replace(base, tasks={"humaneval": ids}, digest=rows_digest, notes=notes)

    def reference(self, problem_id: str) -> str:
        return f"```python\n{self._tests[problem_id].reference}\n```"

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return await self._tests[problem.id].grade(problem, solution, sandbox)


@dataclass
class MbppPlus(Published):
    """Its problems are posed as the sanitized MBPP's, so the response cache serves both."""

    def load(self) -> Catalog:
        columns = ("task_id", "prompt", "code", "test_imports", "test_list", "test")
        rows = load_rows(self.data_dir, "mbpp_plus/MbppPlus-OriginFmt.jsonl.gz", Hub("evalplus/mbppplus"), columns)
        self._rows = {str(row["task_id"]): row for row in sorted(rows, key=lambda row: row["task_id"])}
        rows_digest, notes = fingerprint(self._rows, _MBPP_DIGEST)
        shown = digest([(row["prompt"], row["test_list"]) for row in self._rows.values()])
        return Catalog({"mbpp": list(self._rows)}, "function", rows_digest, {"problems": shown}, notes)

    def problem(self, problem_id: str) -> Problem:
        return function_problem(problem_id, Item.of_sanitized(self._rows[problem_id]))

    def reference(self, problem_id: str) -> str:
        return f"```python\n{self._rows[problem_id]['code']}\n```"

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        row = self._rows[problem.id]
        return await reference_tests(row, row["code"], problem.entry_point).grade(problem, solution, sandbox)


def reference_tests(row: Row, reference: str, entry_point: str) -> checking.ReferenceTests:
    problem_id, test = str(row["task_id"]), row["test"]
    _, listed, rest = test.partition("inputs = ")
    if not listed:
        raise UsageError(f"The test of {problem_id} lists no inputs; replace the data with a copy of the original.")
    tolerance = re.search(r", ([\d.e-]+)\)\s*$", test[-80:])
    return checking.ReferenceTests(
        reference,
        entry_point,
        rest.partition("\n")[0],
        float(tolerance[1]) if tolerance else 0.0,
        _FORMS.get(problem_id, "value"),
        _ORACLES.get(problem_id, ""),
    )
