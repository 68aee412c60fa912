"""Look into, and write into, the frames of a running program."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

from .parser import FILENAME


@dataclass(frozen=True)
class Handler:
    """An `except` clause or `suppress` block, and the lines that it covers."""

    scope: str
    lines: range
    caught: str  # source of the exception types


def find_handlers(node: ast.AST, scope: str = "<module>") -> Iterator[Handler]:
    caught: list[ast.expr | None] = []
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            scope = name
        case ast.Try(body, clauses) | ast.TryStar(body, clauses):
            caught = [clause.type for clause in clauses]
        case ast.With(items, body):
            calls = [item.context_expr for item in items if isinstance(item.context_expr, ast.Call)]
            caught = [kind for call in calls if ast.unparse(call.func).endswith("suppress") for kind in call.args]
    for kind in caught:
        lines = range(body[0].lineno, (body[-1].end_lineno or 0) + 1)
        yield Handler(scope, lines, ast.unparse(kind) if kind else "BaseException")
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from find_handlers(child, scope)


def will_be_caught(error: BaseException, frame: FrameType, handlers: list[Handler]) -> bool:
    """Whether the program handles this error itself, here or in a caller."""
    for caller in program_frames(frame):
        for handler in handlers:
            if handler.scope == caller.f_code.co_name and caller.f_lineno in handler.lines:
                with suppress(Exception):  # a clause that names no real exception catches nothing
                    if isinstance(error, eval(handler.caught, caller.f_globals, caller.f_locals)):
                        return True
    return False


def program_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        if frame.f_code.co_filename == FILENAME:
            yield frame
        frame = frame.f_back


def is_local(frame: FrameType, name: str) -> bool:
    code = frame.f_code
    return not is_module(frame) and name in code.co_varnames + code.co_cellvars + code.co_freevars


def is_module(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>"


def assign(frame: FrameType, name: str, value: Any, *, in_place: bool) -> None:
    """`in_place` refills a container, as the statement would have, so that its aliases see the change."""
    variables = frame.f_locals if is_local(frame, name) else frame.f_globals
    current = variables.get(name)
    if in_place and isinstance(current, list) and isinstance(value, list):
        current[:] = value
    elif in_place and isinstance(current, dict | set) and isinstance(current, type(value)):
        current.clear()
        current.update(value)
    else:
        variables[name] = value
        if sys.version_info < (3, 13) and variables is not frame.f_globals:
            import ctypes  # until PEP 667, a function's `f_locals` is a copy that must be written back

            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
