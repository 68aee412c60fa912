"""Runs inside the sandbox: execute a program and read its result."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

ANSWER_CHARACTERS = 20_000


def run(host: Callable[..., Any], source: str, names: list[str], numeric: bool) -> str | None:
    """The first of `names` that the program defines gives the result. A function among them is called."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with suppress(SystemExit):
        exec(compile(source, "<program>", "exec", dont_inherit=True), namespace)
    result = next((namespace[name] for name in names if name in namespace), None)
    if callable(result):
        result = result()
    if numeric:
        result = _number(result)
    return None if result is None else str(result)[:ANSWER_CHARACTERS].encode(errors="replace").decode()


def _number(result: Any) -> Any:
    """Equation solvers return a sequence of roots, each of a number type of their own."""
    if isinstance(result, list | tuple) or getattr(result, "ndim", 0) == 1:
        result = result[0] if len(result) else None
    if not isinstance(result, int | str):
        with suppress(TypeError, ValueError, OverflowError):
            return float(result)
    return result
