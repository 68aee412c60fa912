"""Runs inside the sandbox: blocks of code in one namespace."""

import ast
import re
import traceback
from collections.abc import Callable
from typing import Any

namespace: dict[str, Any] = {"__name__": "__main__"}
_FILE = "<repl>"


def run(host: Callable[..., Any], code: str, longest: int) -> str:
    """Returns the error, if any. What the block prints goes to the session's streams."""
    try:
        execute(code)
    except BaseException as raised:  # `exit()` ends the block, not the interpreter
        lines = [line for frame, line in traceback.walk_tb(raised.__traceback__) if frame.f_code.co_filename == _FILE]
        error = f"{type(raised).__name__}: {raised}".removesuffix(": ")[:longest].encode(errors="replace").decode()
        return f"{error} (line {lines[0]})" if lines else error
    return ""


def execute(code: str) -> None:
    """As in any REPL, the value of a closing expression is shown."""
    block = ast.parse(code, _FILE)
    last = block.body[-1] if block.body else None
    if isinstance(last, ast.Expr):
        block.body.pop()
    exec(compile(block, _FILE, "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), _FILE, "eval"), namespace)
        if value is not None:
            print(repr(value))


def without_addresses(text: str) -> str:
    """They differ from run to run, and would make every later request miss the cache."""
    return re.sub(r" at 0x[0-9a-f]+>", ">", text)
