"""Run a program with Python, and ask the host for each step that Python cannot run."""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NoReturn

from .frames import Handler, assign, find_handlers, is_module, will_be_caught
from .instrumenter import instrument
from .literals import clip
from .parser import RUNTIME, compile_quietly, parse
from .recorder import Recorder
from .sites import Site

Host = Callable[..., Any]
ANSWER_CHARACTERS = 20_000


def run(host: Host, source: str, simulate: bool) -> dict[str, str]:
    """Steps go to the host's `record`, and with `simulate` failing ones go to its `simulate`."""
    return execute(host, source, simulate, new_namespace())


def run_untraced(host: Host, source: str) -> dict[str, str]:
    return _ending(compile_quietly(source), new_namespace())


def new_namespace() -> dict[str, Any]:
    return {"__name__": "__main__", "__builtins__": dict(vars(builtins))}


def execute(host: Host, source: str, simulate: bool, namespace: dict[str, Any]) -> dict[str, str]:
    try:
        program = parse(source, recover=simulate)
        handlers = list(find_handlers(program.tree))
        tree, sites = instrument(program)
        code = compile_quietly(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"status": "unparsable", "text": _describe(error)}
    interpreter = namespace["__builtins__"][RUNTIME] = Interpreter(host, sites, handlers, simulate)
    ending = _ending(code, namespace)
    interpreter.report()
    return ending


def _ending(code: CodeType, namespace: dict[str, Any]) -> dict[str, str]:
    try:
        exec(code, namespace)
    except SystemExit:
        pass
    except Exception as error:
        return {"status": "crashed", "text": _describe(error)}
    if namespace.get("answer") is None:
        return {"status": "no_answer", "text": "The program gave `answer` no value."}
    return {"status": "answered", "text": clip(_without_addresses(str(namespace["answer"])), ANSWER_CHARACTERS)}


class Interpreter:
    """What an instrumented program calls; see `instrumenting`."""

    def __init__(self, host: Host, sites: list[Site], handlers: list[Handler], simulate: bool) -> None:
        self.recorder = Recorder()
        self.steps = [_Step(self, site) for site in sites]
        self._host, self._handlers, self._simulate = host, handlers, simulate
        self._values: list[Any] = []
        self._loop_ended = False
        self.hold, self.held = self._values.append, self._values.pop

    def loop_ends(self) -> bool:
        self._loop_ended = not self.held()
        return self._loop_ended

    def looping(self) -> bool:
        ended, self._loop_ended = self._loop_ended, False
        return not ended

    def iterate(self, number: int) -> Iterator[Any]:
        """A lazy iterable can fail part of the way through. The model's value then supplies the rest."""
        taken = 0
        try:
            for item in self.held():
                yield item
                taken += 1
        except Exception as error:
            if not self.recover(self.steps[number].site, sys._getframe(1), error):
                raise
            yield from islice(self.held(), taken, None)

    def enter(self, number: int) -> None:
        if self.recorder.count < self.recorder.detail_until:
            self.recorder.enter(sys._getframe(1))
            self.record(self.steps[number].site, sys._getframe(1))
        else:
            self.recorder.count += 1

    def unparsable(self, written: str, message: str) -> NoReturn:
        raise SyntaxError(message)

    def record(self, site: Site, frame: FrameType, error: str = "") -> None:
        self.recorder.end(site, frame, error)
        if self.recorder.count == self.recorder.detail_until:
            self.report()  # now, in case the program never ends

    def report(self) -> None:
        self._host("record", self.recorder.take_steps(), self.recorder.count)

    def recover(self, site: Site, frame: FrameType, error: Exception) -> bool:
        """Have the model stand in for a failed step. False leaves the exception to the program."""
        if isinstance(error, RecursionError) and not is_module(frame):
            return False  # the call that started it is simulated, once
        if not self._simulate or not site.asked or will_be_caught(error, frame, self._handlers):
            if self.recorder.count < self.recorder.detail_until:
                self.record(site, frame, _describe(error))
            else:
                self.recorder.count += 1
            return False

        self.report()
        failure = {
            "index": self.recorder.count,
            "line": site.line,
            "source": clip(site.source),
            "asked": clip(site.asked, 2000),
            "error": _describe(error),
            "targets": site.targets,
            "reads": self.recorder.values(frame, site.reads),
        }
        delta = ast.literal_eval(self._host("simulate", failure))
        if site.result:
            self.hold(delta.pop(site.result))
        for name, value in delta.items():
            assign(frame, name, value, in_place=name in site.mutates)
        self.recorder.end_simulated(site, frame, delta)
        return True


class _Step:
    def __init__(self, interpreter: Interpreter, site: Site) -> None:
        self.interpreter, self.recorder, self.site = interpreter, interpreter.recorder, site

    def __enter__(self) -> None:
        if self.recorder.count < self.recorder.detail_until:
            self.recorder.begin(self.site, sys._getframe(1))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is not None:
            return isinstance(error, Exception) and self.interpreter.recover(self.site, sys._getframe(1), error)
        if self.recorder.count < self.recorder.detail_until:
            self.interpreter.record(self.site, sys._getframe(1))
        elif self.site.result != "iterable":
            self.recorder.count += 1
        return False


def _describe(error: BaseException) -> str:
    return clip(_without_addresses(f"{type(error).__name__}: {error}"))


def _without_addresses(text: str) -> str:
    """They differ from run to run."""
    return re.sub(r" at 0x[0-9a-f]++>", ">", text)
