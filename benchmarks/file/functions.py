"""Rows that ask for a function and hold its tests."""

import ast
import math
import re
from functools import partial

from harness import Case, Problem, UsageError, checking, replies
from harness.inputs import Row

from .items import Heading, Item, Reading
from .layout import Layout

_statements = partial(replies.statements_of, most=math.inf)


def read_coding_tasks(layout: Layout, rows: list[Row], headings: list[Heading]) -> Reading:
    items = [_task(layout, row, heading) for row, heading in zip(rows, headings, strict=True)]
    all_shown = any(item.cases == item.problem.visible_tests for item in items)
    columns = layout.names("prompt", "tests", "hidden_tests", "entry_point", "solution")
    return Reading(items, columns, ("visible = scoring",) if all_shown else ())


def _task(layout: Layout, row: Row, heading: Heading) -> Item:
    prompt = layout.required(row, "prompt")
    signature = _open_function(prompt)
    entry_point = row.text(layout.name("entry_point")).strip() or signature
    visible, hidden = (_cases(row, name, entry_point) for name in layout.names("tests", "hidden_tests"))
    if not visible and not hidden:
        raise row.error(f'"{layout.name("tests")}" holds no test; add at least one assert statement')
    if not (entry_point := entry_point or checking.entry_point_of(visible or hidden)):
        raise row.error("the tests call no function; call the one to be written, or name it in entry_point")
    problem = Problem(
        **heading._asdict(),
        instruction=layout.instruction,
        kind="function",
        statement=prompt,
        entry_point=entry_point,
        starter=prompt if signature else "",
        visible_tests=visible,
    )
    return Item(problem, row.text(layout.name("solution")), cases=tuple(dict.fromkeys((*visible, *hidden))))


def _cases(row: Row, column: str, entry_point: str) -> tuple[Case, ...]:
    source = "\n".join(row.texts(column)).strip()
    match _statements(source) if source.startswith("[") else None:
        case [ast.Expr(ast.List(elts=parts))] if all(isinstance(part, ast.Constant) for part in parts):
            source = "\n".join(str(ast.literal_eval(part)) for part in parts)  # such as raw or triple-quoted strings
    try:
        cases = tuple(dict.fromkeys(checking.parse_cases(source, entry_point)))
    except UsageError as error:
        raise row.error(f'in "{column}", t{str(error)[1:].rstrip(".")}') from error
    if source and not re.search(r"assert|\braise", source):
        raise row.error(f'"{column}" asserts nothing, so it cannot fail; write assert statements')
    return cases


def _open_function(prompt: str) -> str:
    """The name of the function that a prompt written in Python ends by opening."""
    match (_statements(prompt) or _statements(f"{prompt.rstrip()}\n    pass"))[-1:]:
        case [ast.FunctionDef(name=name, body=[ast.Expr(ast.Constant()) | ast.Pass()])]:
            return name
    return ""
