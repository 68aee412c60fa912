"""An extended test set: the problems of another benchmark, graded on more asserts."""

from collections.abc import Mapping
from dataclasses import replace

from harness import Case, Catalog, Problem, Sandbox, Solution, Verdict, checking

from .sources import Row, fingerprint


class ExtendedTests:
    """Goes before the base benchmark among a class's parents."""

    flags: Mapping[str, str]  # faults of the tests, by problem id

    def extend(self, base: Catalog, rows: list[Row], column: str, expected_digest: str) -> Catalog:
        ((task, ids),) = base.tasks.items()
        tests = {str(row["task_id"]): list(dict.fromkeys(map(str.strip, row[column]))) for row in rows}
        self._tests = {name: tests[name] for name in ids if name in tests}
        rows_digest, notes = fingerprint([base.digest, self._tests], expected_digest)
        return replace(base, tasks={task: list(self._tests)}, digest=rows_digest, notes=notes)

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        verdict = await checking.grade_program(problem, solution, list(map(Case, self._tests[problem.id])), sandbox)
        return replace(verdict, flag=self.flags.get(problem.id, ""))
