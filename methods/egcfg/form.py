"""Whether a guided attempt wrote a program at all. One that did not says nothing about guidance."""

import ast
import re
import textwrap
from typing import Literal

from harness.replies import parse_or_raise

from .repair import repair

Flaw = Literal["copied_signal", "unparsable", "empty"]

# The signal's own phrases, at the start of a line or of a comment.
_SIGNAL = re.compile(
    r"(?:^|#)[ \t]*(?:Draft \d+\b|Run on |It (?:entered|ran|returned|raised|printed|timed out|crashed)\b"
    r"|Now \w+ is |At the end \w+ is |That is (?:right|wrong)\b|\(Depth \d+\))",
    re.MULTILINE,
)


def flaw_of(code: str, function: str) -> Flaw | None:
    """`code` is the reply's block as written, and is only parsed. `function` is empty for a snippet."""
    if _SIGNAL.search(code):
        return "copied_signal"
    try:
        parse_or_raise(textwrap.dedent(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "unparsable"
    statements = parse_or_raise(textwrap.dedent(repair(code) or "")).body  # without docstrings
    own = [each.body for each in statements if isinstance(each, ast.FunctionDef) and each.name == function]
    return "empty" if all(ast.unparse(each) in ("pass", "...") for each in (own or [statements])[-1]) else None
