"""Turns an exemplar with semantic steps into pure Python, without running it.

A semantic step is a line `name = function(arguments, ret_type=T)`. It stands at the top level, or directly in a
top-level `for` over a variable that holds a literal list or dict, so the order of the steps can be read off the text.
"""

import ast
import json
from collections.abc import Iterator, Sequence
from typing import Any


def inline(program: str, simulated: Sequence[Any]) -> str:
    """A lone step becomes its value. One in a loop becomes a lookup in a table named after its function."""
    lines = program.split("\n")
    statements = ast.parse(program).body
    assigned = {ast.unparse(node.targets[0]): node.value for node in statements if isinstance(node, ast.Assign)}
    values = iter(simulated)
    for statement in statements:
        if call := _semantic_call(statement):
            _replace(lines, call, _literal(next(values)))
        elif isinstance(statement, ast.For) and (calls := list(filter(None, map(_semantic_call, statement.body)))):
            _inline_loop(lines, statement, calls, assigned, values)
    return "\n".join(lines)


def _inline_loop(
    lines: list[str], loop: ast.For, calls: list[ast.Call], assigned: dict[str, ast.expr], values: Iterator[Any]
) -> None:
    keys = ast.literal_eval(assigned[ast.unparse(loop.iter).removesuffix(".items()")])
    variable = ast.unparse(loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target)
    tables: dict[str, dict[Any, Any]] = {ast.unparse(call.func): {} for call in calls}
    for key in keys:
        for table in tables.values():
            table[key] = next(values)
    for call in calls:
        _replace(lines, call, f"{ast.unparse(call.func)}[{variable}]")
    definitions = "".join(f"{name} = {_literal(table)}\n" for name, table in tables.items())
    lines[loop.lineno - 1] = definitions + lines[loop.lineno - 1]


def _semantic_call(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Assign(value=ast.Call(keywords=[*_, ast.keyword(arg="ret_type")]) as call):
            return call
    return None


def _replace(lines: list[str], call: ast.Call, source: str) -> None:
    lines[call.lineno - 1] = lines[call.lineno - 1][: call.col_offset] + source


def _literal(value: Any) -> str:
    """Like `repr`, but with the double quotes that the programs use."""
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False)
        case list():
            return "[" + ", ".join(map(_literal, value)) + "]"
        case dict():
            return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    return repr(value)
