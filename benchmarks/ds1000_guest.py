"""Runs a DS-1000 problem's own tests on a snippet, inside the sandbox."""

import warnings
from collections.abc import Callable
from typing import Any


def run_tests(host: Callable[..., Any], code_context: str, snippet: str, proof: str) -> list[str]:
    """Returns the status and a reason. A pass carries `proof`, which an early exit cannot give."""
    warnings.simplefilter("ignore")
    tests: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(code_context, "tests.py", "exec", dont_inherit=True, optimize=0), tests)
    compare = tests["exec_test"]
    snippet_is_running = True

    def compare_honest_result(result: Any, expected: Any) -> Any:
        nonlocal snippet_is_running
        snippet_is_running = False
        assert not _equals_anything(result), "the result claims to equal anything"
        passed = compare(result, expected)
        snippet_is_running = bool(passed)
        return passed

    tests["exec_test"] = compare_honest_result
    try:
        tests["test_execution"](snippet)
        snippet_is_running = False
        if "test_string" in tests:
            tests["test_string"](snippet)
    except BaseException as error:
        reason = f"{type(error).__name__}: {error}".removesuffix(": ")[:1000]
        return ["crashed" if snippet_is_running else "wrong", reason.encode(errors="replace").decode()]
    return ["correct", proof]


def _equals_anything(value: Any, depth: int = 0) -> bool:
    if type(value) in (list, tuple, dict):
        items = value.values() if type(value) is dict else value
        return depth < 3 and any(_equals_anything(item, depth + 1) for item in items)
    try:
        return (value == object()) is True
    except Exception:
        return False
