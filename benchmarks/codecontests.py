"""CodeContests: competition programs that read standard input and write standard output."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from harness import Case, Catalog, Problem, Sandbox, Solution, Traits, Verdict, checking, digest

from .published import Published
from .sources import Hub, Row, hub_rows, local_rows

HUB_DATASET = "deepmind/code_contests"
PROBLEMS = 165
VISIBLE_TESTS = 3

# The data has no checkers, so our comparison can fail a right program where the statement says one of these.
_FLAGS = {
    "interactive problem": re.compile(r"This is an interactive problem", re.IGNORECASE),
    "answer has a tolerance": re.compile(r"(?:absolute|relative) error", re.IGNORECASE),
    "several answers are valid": re.compile(
        r"(?:print|output|find) any\b(?! number)|any of them will be", re.IGNORECASE
    ),
}


@dataclass(frozen=True)
class _Item:
    description: str
    public: list[tuple[str, str]]
    hidden: list[tuple[str, str]]


class CodeContests(Published):
    traits = Traits(large_download=True)

    def load(self) -> Catalog:
        self._items = _from_hub() if self.data_dir is None else _from_folder(self.data_dir)
        items = self._items.items()
        notes = [f"partial: {len(items)} of {PROBLEMS} problems"] if len(items) < PROBLEMS else []
        if unhidden := sum(not item.hidden for _, item in items):
            notes.append(f"visible = scoring in {unhidden} of {len(items)} problems")
        return Catalog(
            tasks={"codecontests": list(self._items)},
            kind="stdio",
            digest=digest({name: [item.public, item.hidden] for name, item in items}),
            identity={
                "problems": digest({name: [item.description, item.public[:VISIBLE_TESTS]] for name, item in items})
            },
            notes=tuple(notes),
        )

    def problem(self, problem_id: str) -> Problem:
        item = self._items[problem_id]
        visible = _cases(item.public[:VISIBLE_TESTS])
        return Problem(problem_id, "codecontests", "stdio", item.description, visible_tests=visible)

    def reference(self, problem_id: str) -> None:
        return None

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        item = self._items[problem.id]
        verdict = await checking.grade_program(problem, solution, _cases(item.hidden or item.public), sandbox)
        return replace(verdict, flag=next((flag for flag, sign in _FLAGS.items() if sign.search(item.description)), ""))


def _cases(pairs: list[tuple[str, str]]) -> tuple[Case, ...]:
    return tuple(Case(stdin=given, expected=wanted) for given, wanted in pairs)


def _from_hub() -> dict[str, _Item]:
    def pairs(tests: Row) -> list[tuple[str, str]]:
        return list(zip(tests["input"], tests["output"], strict=True))

    columns = ("name", "description", "public_tests", "private_tests", "generated_tests")
    return {
        row["name"]: _Item(
            row["description"], pairs(row["public_tests"]), pairs(row["private_tests"]) + pairs(row["generated_tests"])
        )
        for row in hub_rows(Hub(HUB_DATASET, streamed=True), columns)
    }


def _from_folder(data_dir: Path) -> dict[str, _Item]:
    def pairs(tests: list[Row]) -> list[tuple[str, str]]:
        return [(test["input"], test["output"][0]) for test in tests]

    rows = local_rows(
        data_dir, "codecontests/test_subset73.jsonl.gz", ("name", "description", "sample_io", "test_list")
    )
    return {row["name"]: _Item(row["description"], pairs(row["sample_io"]), pairs(row["test_list"])) for row in rows}
