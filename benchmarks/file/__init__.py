"""The user's own questions or coding tasks, from CSV, JSON Lines, JSON or Parquet."""

import ast
import re
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

from harness import (
    AnswerFormat,
    Case,
    Catalog,
    Environment,
    Problem,
    Sandbox,
    Solution,
    UsageError,
    Verdict,
    checking,
    digest,
    replies,
)
from harness.inputs import Row, column_key, read_table

Column = Literal[
    "id", "task", "context", "question", "answer", "prompt", "tests", "hidden_tests", "entry_point", "solution"
]
_COLUMNS: tuple[Column, ...] = get_args(Column)
_SPOILT_NUMBER = re.compile(r"\(\$?[\d.]{1,20}\)|[\d.,]{1,20}-|#[A-Z/0]{3,8}[!?]?|(?i:nan|n/?a|null)")
_DECIMAL_COMMA = re.compile(r"([-+−]?(?:\d{1,3}(?:[. \u00a0\u202f]\d{3})+|\d+)(?:,\d+)?)(\s?[%€]?)")


@dataclass(frozen=True)
class _Item:
    problem: Problem
    reference: str
    graded_as: AnswerFormat = "text"  # may differ from the problem's, which must not betray the answer
    cases: tuple[Case, ...] = ()


@dataclass(frozen=True)
class File:
    path: Path | None = None
    columns: Mapping[Column, str] = field(default_factory=dict)
    instruction: str = ""
    answer_format: Literal["auto", AnswerFormat] = "auto"
    decimal_mark: Literal["auto", "point", "comma"] = "auto"
    encoding: str | None = None
    _items: dict[str, _Item] = field(default_factory=dict, init=False, repr=False, compare=False)

    grader_version = f"1.{replies.VERSION}.{checking.VERSION}"
    environment = Environment()

    def load(self) -> Catalog:
        if self.path is None:
            raise UsageError("bench=file needs a file; add bench.path=FILE.")
        rows = read_table(self.path, [self._name(column) for column in _COLUMNS], encoding=self.encoding)
        is_code = self._holds_code(rows)
        items = [(self._task if is_code else self._question)(row, at) for row, at in self._identified(rows)]
        if not is_code and self.answer_format == "auto":
            _refuse_spoilt_numbers(rows, items)
            items = _with_shown_formats(items)
        items = _with_one_spelling_of_each_task(items)
        self._items.update((item.problem.id, item) for item in items)
        tasks: dict[str, list[str]] = {}
        for item in items:
            tasks.setdefault(item.problem.task, []).append(item.problem.id)
        all_shown = is_code and any(item.cases == item.problem.visible_tests for item in items)
        return Catalog(
            tasks=tasks,
            kind="function" if is_code else "question",
            digest=digest([digest(asdict(item)) for item in items]),
            identity={"problems": digest([digest(asdict(item.problem)) for item in items])},
            notes=("visible = scoring",) if all_shown else (),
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
        return replies.grade_answer(replace(problem, answer_format=item.graded_as), solution, item.reference)

    def _name(self, column: Column) -> str:
        return self.columns.get(column, column)

    def _holds_code(self, rows: list[Row]) -> bool:
        present = {column for column in _COLUMNS if any(row.has(self._name(column)) for row in rows)}
        found = ", ".join(list(rows[0].cells)[:12])[:200]
        for column in self.columns.keys() - present:
            if self.columns[column] != column:
                raise UsageError(
                    f'{self.path} has no column "{self.columns[column]}" (it has: {found}); fix bench.columns.'
                )
        if "prompt" in present and present & {"tests", "hidden_tests"}:
            return True
        if {"question", "answer"} <= present:
            return False
        raise UsageError(
            f"{self.path} needs the columns question and answer, or prompt and tests (it has: {found}); "
            "rename them, or map them as in bench.columns.question=NAME."
        )

    def _identified(self, rows: list[Row]) -> list[tuple[Row, str]]:
        if not any(row.text(self._name("id")).strip() for row in rows):
            return [(row, str(index)) for index, row in enumerate(rows)]
        ids = [self._required(row, "id").strip() for row in rows]
        if all(re.fullmatch(r"\d+\.0", problem_id) for problem_id in ids):  # as pandas saves whole numbers
            ids = [problem_id.removesuffix(".0") for problem_id in ids]
        seen: dict[str, Row] = {}
        for row, problem_id in zip(rows, ids, strict=True):
            if (first := seen.setdefault(problem_id, row)) is not row:
                raise row.error(f"the id {problem_id[:60]!r} is already used on {first.place}; give each row its own")
        return [(row, problem_id) for problem_id, row in seen.items()]

    def _required(self, row: Row, column: Column) -> str:
        text = row.text(self._name(column))
        if not text.strip():
            raise row.error(f'"{self._name(column)}" is missing or empty; fill it in or remove the row')
        return text

    def _problem(self, row: Row, problem_id: str, statement: str) -> Problem:
        task = row.text(self._name("task")).strip() or "file"
        context = row.text(self._name("context"))
        return Problem(problem_id, task, "question", statement, self.instruction, context if context.strip() else "")

    def _question(self, row: Row, problem_id: str) -> _Item:
        problem = self._problem(row, problem_id, self._required(row, "question").strip())
        answer = self._with_decimal_point(row, self._required(row, "answer").rpartition("\n#### ")[2].strip())
        if self.answer_format == "auto":
            return _Item(problem, answer, replies.format_of(problem.statement, answer))
        problem = replace(problem, answer_format=self.answer_format)
        if not replies.same_answer(problem, answer, answer):
            raise row.error(f"the answer {answer[:60]!r} is not a {self.answer_format}; fix it or bench.answer_format")
        return _Item(problem, answer, self.answer_format)

    def _with_decimal_point(self, row: Row, answer: str) -> str:
        is_text = isinstance(row.cells[column_key(self._name("answer"))], str)
        number = _DECIMAL_COMMA.fullmatch(answer[:100]) if is_text and self.answer_format != "text" else None
        if number is None or self.decimal_mark == "point":
            return answer
        if self.decimal_mark == "comma":
            return re.sub(r"[.\s]", "", number[1]).replace(",", ".") + number[2]
        # Spreadsheets separate with semicolons just where they write decimal commas.
        in_thousands = re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", number[1]) and row.delimiter != ";"
        if ("," in number[1] and not in_thousands) or ("." in number[1] and row.delimiter == ";"):
            raise row.error(
                f"the answer {answer!r} can be read in two ways; "
                "add bench.decimal_mark=comma or bench.decimal_mark=point"
            )
        return answer

    def _task(self, row: Row, problem_id: str) -> _Item:
        prompt = self._required(row, "prompt")
        signature = _open_function(prompt)
        entry_point = row.text(self._name("entry_point")).strip() or signature
        visible, hidden = (self._cases(row, column, entry_point) for column in ("tests", "hidden_tests"))
        if not visible and not hidden:
            raise row.error(f'"{self._name("tests")}" holds no test; add at least one assert statement')
        if not (entry_point := entry_point or checking.entry_point_of(visible or hidden)):
            raise row.error("the tests call no function; call the one to be written, or name it in entry_point")
        problem = replace(
            self._problem(row, problem_id, prompt),
            kind="function",
            entry_point=entry_point,
            starter=prompt if signature else "",
            visible_tests=visible,
        )
        return _Item(problem, row.text(self._name("solution")), cases=tuple(dict.fromkeys((*visible, *hidden))))

    def _cases(self, row: Row, column: Column, entry_point: str) -> tuple[Case, ...]:
        source = "\n".join(row.texts(self._name(column))).strip()
        # A list saved to CSV arrives as its own source text.
        match _parsed(source).body if source.startswith("[") else None:
            case [ast.Expr(ast.List(elts=parts))] if all(isinstance(part, ast.Constant) for part in parts):
                source = "\n".join(str(ast.literal_eval(part)) for part in parts)
        try:
            cases = tuple(dict.fromkeys(checking.parse_cases(source, entry_point)))
        except UsageError as error:
            raise row.error(f'in "{self._name(column)}", t{str(error)[1:].rstrip(".")}') from error
        if source and not re.search(r"assert|\braise", source):
            raise row.error(f'"{self._name(column)}" asserts nothing, so it cannot fail; write assert statements')
        return cases


def _refuse_spoilt_numbers(rows: list[Row], items: list[_Item]) -> None:
    """Among numbers, "(3)" or "#N/A" is a spreadsheet's doing. As text it would mark right replies wrong."""
    others = [(row, item) for row, item in zip(rows, items, strict=True) if item.graded_as != "number"]
    if 0 < len(others) < len(items) and all(_SPOILT_NUMBER.fullmatch(item.reference) for _, item in others):
        row, item = others[0]
        raise row.error(
            f"the answer {item.reference!r} is no plain number, unlike the rest; fix it or add bench.answer_format=text"
        )


def _with_one_spelling_of_each_task(items: list[_Item]) -> list[_Item]:
    spellings: dict[str, str] = {}
    tasks = (spellings.setdefault(item.problem.task.casefold(), item.problem.task) for item in items)
    return [
        item if task == item.problem.task else replace(item, problem=replace(item.problem, task=task))
        for item, task in zip(items, tasks, strict=True)
    ]


def _with_shown_formats(items: list[_Item]) -> list[_Item]:
    """Methods learn a format only if all questions with options, or all without, share it."""
    has_options = [bool(replies.options_of(item.problem.statement)) for item in items]
    formats: dict[bool, set[AnswerFormat]] = {True: set(), False: set()}
    for item, group in zip(items, has_options, strict=True):
        formats[group].add(item.graded_as)
    return [
        replace(item, problem=replace(item.problem, answer_format=item.graded_as)) if len(formats[group]) == 1 else item
        for item, group in zip(items, has_options, strict=True)
    ]


def _open_function(prompt: str) -> str:
    """The name of the function that a prompt written in Python ends by opening."""
    match (_parsed(prompt).body or _parsed(f"{prompt.rstrip()}\n    pass").body)[-1:]:
        case [ast.FunctionDef(name=name, body=[ast.Expr(ast.Constant()) | ast.Pass()])]:
            return name
    return ""


def _parsed(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])
