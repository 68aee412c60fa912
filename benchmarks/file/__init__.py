"""The user's own questions or coding tasks, from CSV, Excel, JSON Lines, JSON or Parquet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harness import Catalog, Environment, Problem, Sandbox, Solution, UsageError, Verdict, checking, digest, replies
from harness.inputs import Row, column_key, read_table

from .functions import read_coding_tasks
from .items import Heading, Item
from .layout import ANSWER_ALIASES, COLUMNS, Layout
from .options import may_hold_options
from .questions import read_questions

_MOST_NAMED_COLUMNS = 12


@dataclass(frozen=True)
class File(Layout):
    _items: dict[str, Item] = field(default_factory=dict, init=False, repr=False, compare=False)

    grader_version = f"2.{replies.VERSION}.{checking.VERSION}"
    environment = Environment()

    def load(self) -> Catalog:
        rows = self._rows()
        spelled = dict.fromkeys(row.names for row in rows)
        names = {column_key(name): name.strip() for own in spelled for name in own if column_key(name)}
        layout = self.with_answer_column(names)
        is_code = _holds_code(layout, names)
        headings = self._headings(rows)
        reading = (
            read_coding_tasks(layout, rows, headings) if is_code else read_questions(layout, rows, headings, names)
        )
        self._items.update((item.problem.id, item) for item in reading.items)
        tasks: dict[str, list[str]] = {}
        for item in reading.items:
            tasks.setdefault(item.problem.task, []).append(item.problem.id)
        used = set(map(column_key, (*self.names("id", "task", "context"), *reading.columns)))
        unused = [name for key, name in names.items() if key not in used]
        return Catalog(
            tasks=tasks,
            kind="function" if is_code else "question",
            digest=digest([item.digest for item in reading.items]),
            identity={"problems": digest([digest(item.problem) for item in reading.items])},
            notes=(*reading.notes, f"unused columns: {_listed(unused)}") if unused else reading.notes,
        )

    def problem(self, problem_id: str) -> Problem:
        return self._items[problem_id].problem

    def reference(self, problem_id: str) -> str | None:
        item = self._items[problem_id]
        return f"So the answer is {item.reference}" if item.problem.kind == "question" else item.reference or None

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        item = self._items[problem.id]
        if problem.kind == "function":
            return await checking.grade_program(problem, solution, item.cases, sandbox)
        verdicts = [
            replies.grade_as_written(
                problem if answer_format == problem.answer_format else replace(problem, answer_format=answer_format),
                solution,
                reference,
            )
            for reference, answer_format in item.accepted
        ]
        best = max(verdicts, key=lambda verdict: (verdict.status == "correct", verdict.status == "wrong"))
        expected = " or ".join(reference for reference, _ in item.accepted)
        return replace(best, reason=f"Expected {expected}") if best.status == "wrong" else best

    def _rows(self) -> list[Row]:
        if self.path is None:
            raise UsageError("bench=file needs a file; add bench.path=FILE.")
        named = set(map(column_key, (*ANSWER_ALIASES, *(self.option_columns or ()))))
        return read_table(
            self.path,
            self.names(*COLUMNS),
            encoding=self.encoding,
            quoting=self.quoting,
            sheet=self.sheet,
            may_need=lambda name: column_key(name) in named or may_hold_options(name),
        )

    def _headings(self, rows: list[Row]) -> list[Heading]:
        spellings: dict[str, str] = {}
        headings = []
        for row, problem_id, task in zip(rows, self._ids(rows), _labels(rows, self.name("task")), strict=True):
            task = spellings.setdefault((task or "file").casefold(), task or "file")
            context = row.text(self.name("context"))
            headings.append(Heading(problem_id, task, context if context.strip() else ""))
        return headings

    def _ids(self, rows: list[Row]) -> list[str]:
        ids = _labels(rows, self.name("id"))
        if not any(ids):
            return [str(index) for index in range(len(rows))]
        if all(re.fullmatch(r"\d+\.0", problem_id) for problem_id in ids):  # as pandas saves whole numbers
            ids = [problem_id.removesuffix(".0") for problem_id in ids]
        seen: dict[str, Row] = {}
        for row, problem_id in zip(rows, ids, strict=True):
            if not problem_id:
                self.required(row, "id")
            if (first := seen.setdefault(problem_id, row)) is not row:
                raise row.error(f"the id {problem_id[:60]!r} is already used on {first.place}; give each row its own")
        return ids


def _labels(rows: list[Row], column: str) -> list[str]:
    """As typed. Only if all of JSON's numbers are whole are 1.0 and 2.0 taken for 1 and 2."""
    if not any(row.has(column) for row in rows):
        return [""] * len(rows)
    has_decimals = any(isinstance(cell := row.cell(column), float) and cell % 1 > 0 for row in rows)
    return [(row.typed(column) if has_decimals else row.text(column)).strip() for row in rows]


def _holds_code(layout: Layout, names: dict[str, str]) -> bool:
    present = {column for column in COLUMNS if column_key(layout.name(column)) in names}
    found = _listed(list(names.values()))
    for column in layout.columns.keys() - present:
        if layout.columns[column] != column:
            raise UsageError(
                f'{layout.path} has no column "{layout.columns[column]}" (it has: {found}); fix bench.columns.'
            )
    for name in layout.option_columns or ():
        if column_key(name) not in names:
            raise UsageError(f'{layout.path} has no column "{name}" (it has: {found}); fix bench.options.')
    if "prompt" in present and present & {"tests", "hidden_tests"}:
        return True
    if {"question", "answer"} <= present:
        return False
    raise UsageError(
        f"{layout.path} needs the columns question and answer, or prompt and tests (it has: {found}); "
        "rename them, or map them as in bench.columns.question=NAME."
    )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED_COLUMNS
    return ", ".join(" ".join(name[:40].split()) for name in names[:_MOST_NAMED_COLUMNS]) + f" and {more} more" * (
        more > 0
    )
