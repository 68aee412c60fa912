"""Runs a program on each input in a process of its own. Expected outputs stay on the host."""

import ast
import atexit
import os
import random
import resource
import signal
import sys
import tempfile
import threading
import types
import warnings
from contextlib import suppress

from .batches import (
    Batches,
    Host,
    Row,
    allow_long_numbers,
    close_descriptors_except,
    describe,
    describe_exit,
    is_ready_soon,
    printable,
)

_batches: Batches
_code: types.CodeType
_stdin: int
_stdout: int


def load(host: Host, program: str, call_solve: bool) -> str | None:
    """Compile the program. Returns the error if it has one."""
    global _code, _stdin, _stdout
    warnings.simplefilter("ignore")
    allow_long_numbers()
    try:
        tree = ast.parse(program, "solution.py")
        if call_solve:
            tree.body += ast.parse("solve()").body
        _code = compile(tree, "solution.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return printable(describe(error))
    _import_ahead(tree)
    _stdin, _stdout = _unnamed_file(), _unnamed_file()
    return None


def begin(host: Host, inputs: list[str], output_bytes: int, slice_seconds: float) -> tuple[list[Row], bool]:
    global _batches
    _batches = Batches((_run(text, output_bytes) for text in inputs), slice_seconds)
    return proceed(host)


def proceed(host: Host) -> tuple[list[Row], bool]:
    return _batches.next(host)


def _unnamed_file() -> int:
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def _fill(descriptor: int, content: bytes) -> None:
    os.ftruncate(descriptor, 0)
    os.pwrite(descriptor, content, 0)
    os.lseek(descriptor, 0, os.SEEK_SET)


def _import_ahead(tree: ast.Module) -> None:
    """Standard modules are imported once, not for each of hundreds of inputs."""
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        for name in names:
            if name in sys.stdlib_module_names and name not in ("this", "antigravity"):
                with suppress(ImportError):
                    __import__(name)


def _run(text: str, output_bytes: int) -> Row:
    _fill(_stdin, text.encode(errors="replace"))
    _fill(_stdout, b"")
    errors, their_errors = os.pipe()
    random_state = random.getstate()  # forking would seed it afresh
    pid = os.fork()
    if pid == 0:
        try:
            os.dup2(_stdin, 0)
            os.dup2(_stdout, 1)
            close_descriptors_except(their_errors)
            random.setstate(random_state)
            resource.setrlimit(resource.RLIMIT_FSIZE, (output_bytes, output_bytes))
            os._exit(_run_as_main(_code, their_errors))
        finally:
            os._exit(1)
    os.close(their_errors)
    if not is_ready_soon(errors) and not _batches.report():
        os.kill(pid, signal.SIGKILL)
    wait_status = os.waitpid(pid, 0)[1]
    os.set_blocking(errors, False)
    error = b""
    with suppress(BlockingIOError):
        error = os.read(errors, 8192)
    output = os.pread(_stdout, min(os.fstat(_stdout).st_size, output_bytes), 0)
    os.close(errors)
    if len(output) == output_bytes:
        return "failed", output[:1000].decode(errors="replace"), "The program printed far too much.", ""
    if wait_status:
        cause = error.decode(errors="replace") or describe_exit(wait_status)
        return "crashed", output.decode(errors="replace"), cause, ""
    return "passed", output.decode(errors="replace"), "", ""


def _run_as_main(code: types.CodeType, errors: int) -> int:
    """What the interpreter does from start to exit, without its start-up time."""
    sys.stdin = sys.__stdin__ = open(0, encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = stdout = open(1, "w", encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.argv = ["solution.py"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    atexit._clear()
    failures = []

    def note(error: BaseException | None) -> None:
        if error and not (isinstance(error, SystemExit) and not error.code):
            failures.append(describe(error))

    threading.excepthook = lambda failure: note(failure.exc_value)
    try:
        exec(code, vars(module))
    except BaseException as error:
        note(error)
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, stdout):
        with suppress(Exception):
            stream.flush()
    vars(module).clear()  # flushes files that the program opened on its output
    if failures:
        os.write(errors, failures[0].encode(errors="replace"))
    return len(failures[:1])
