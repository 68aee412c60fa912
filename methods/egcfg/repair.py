"""Makes unfinished code runnable. It is only parsed here, never run."""

import ast
import textwrap
from collections.abc import Iterator

from harness.replies import parse_or_raise

INDENT = "    "


def repair(code: str) -> str | None:
    """The longest start of `code` that parses, in a normal form. None if nothing remains.

    A snippet that is the body of a function keeps its margin.
    """
    lines = textwrap.dedent(code).rstrip().split("\n")
    margin = _margin(next((line for line in code.split("\n") if line.strip()), ""))
    for text in _mended(lines):
        if (normal := _normalised(text)) is not None:
            return None if normal == "pass" else textwrap.indent(normal, margin)
    return None


def _mended(lines: list[str]) -> Iterator[str]:
    yield "\n".join(lines)
    for end in reversed(range(len(lines))):
        *before, last = lines[: end + 1]
        if last.strip():
            yield "\n".join([*before, last, f"{_margin(last)}{INDENT}pass"])  # parses only after a block's header
            yield "\n".join(before)
            yield "\n".join([*before, f"{_margin(last)}pass"])


def _normalised(text: str) -> str | None:
    try:
        return ast.unparse(_without_docstrings(parse_or_raise(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            node.body = [statement for statement in node.body if not _is_text(statement)] or [ast.Pass()]
    return tree


def _is_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
