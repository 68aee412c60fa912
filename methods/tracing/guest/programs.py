"""Runs a function, a script or a snippet under the recorder."""

import ast
import re
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

from .recorder import FILENAME, Recorder, is_traced
from .values import describe, show


def trace(host: Callable[..., Any], job: dict[str, Any], options: dict[str, int]) -> None:
    warnings.simplefilter("ignore")
    recorder = Recorder(**options)
    try:
        result = {"function": _function, "stdio": _script, "snippet": _snippet}[job["kind"]](job, recorder)
    except BaseException as error:
        recorder.end("raised", describe(error, recorder.width))
    else:
        recorder.end("returned", result)


def _function(job: dict[str, Any], recorder: Recorder) -> str:
    # Not __main__, so that a demonstration at the end of the program stays out of the way.
    namespace = _module("solution")
    exec(_compiled(job["program"]), namespace)
    if job["entry_point"] in namespace:
        namespace.setdefault("candidate", namespace[job["entry_point"]])
    exec(job["setup"], namespace)
    test = ast.parse(job["source"])
    if not job["call"]:
        code = compile(ast.fix_missing_locations(_WithoutAssertions().visit(test)), "test.py", "exec")
        with recorder:
            exec(code, namespace)
        return ""
    test.body = [statement for statement in test.body if not isinstance(statement, ast.Assert)]
    exec(compile(test, "test.py", "exec"), namespace)
    entry = namespace.get(job["entry_point"])
    if isinstance(entry, types.FunctionType) and is_traced(entry.__code__):
        recorder.root = entry.__code__  # or building the arguments could fill the trace
    with recorder:
        value = eval(job["call"], namespace)
    return show(value, recorder.width)


def _script(job: dict[str, Any], recorder: Recorder) -> str:
    tree = ast.parse(job["program"], FILENAME)
    namespace = _module("__main__")
    sys.argv = [FILENAME]
    try:
        if job["call_solve"]:
            exec(_compiled(tree), namespace)
            with recorder:
                namespace["solve"]()
        else:
            with recorder:
                exec(_compiled(tree), namespace)
    except SystemExit as request:
        if request.code:
            raise
    return ""


def _snippet(job: dict[str, Any], recorder: Recorder) -> str:
    program = job["program"]
    first = job["source"].partition("[insert]")[0].count("\n") + 1
    recorder.lines = range(first, first + program.rstrip().count("\n") + 1)
    recorder.names = frozenset(re.findall(r"\w+", program))
    code = _compiled(job["source"].replace("[insert]", program))
    with recorder:
        exec(code, {})
    return ""


class _WithoutAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.Expr:
        return ast.Expr(node.test)


def _module(name: str) -> dict[str, Any]:
    module = sys.modules[name] = types.ModuleType(name)
    return vars(module)


def _compiled(program: str | ast.Module) -> types.CodeType:
    return compile(program, FILENAME, "exec", dont_inherit=True)
