"""Runs a snippet inside its set-up code."""

from collections.abc import Callable
from typing import Any


def run(host: Callable[..., Any], source: str) -> None:
    exec(compile(source, "solution.py", "exec", dont_inherit=True), {})
