"""The traces of exemplars, made by running them, so that they cannot drift from the interpreter."""

import ast
import io
from collections import deque
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache, partial
from typing import Any

from harness import Limits, Sandbox, UsageError

from ..exemplars import ProgramExemplar
from .guest import executor
from .guest.literals import render_all
from .sources import GUEST
from .trace import OPENING, FailedStep, Step, steps_text

_ran: dict[tuple[str, str], tuple[list[Step], int]] = {}


def exemplar_trace(example: ProgramExemplar, characters: int) -> str:
    """Within about `characters`. A long one keeps its two ends, and above all its first simulated steps."""
    steps, count = _ran[_key(example)] if example.place else run_exemplar(*_key(example))[:2]
    from_the_ends = sorted(steps, key=lambda step: min(step.index, 2 * (count - 1 - step.index)))
    simulated = [step for step in steps if step.by == "model"]
    kept: dict[int, Step] = {}
    for step in [*simulated[:3], *from_the_ends]:
        characters -= 0 if step.index in kept else len(step.text)
        if characters < 0:
            break
        kept[step.index] = step
    return OPENING + "".join(steps_text((kept[index] for index in sorted(kept)), count))


@cache
def run_exemplar(program: str, simulated: str) -> tuple[list[Step], int, dict[str, str]]:
    """Its steps, their count and its ending. `simulated` is a literal, since lists cannot key a cache.

    Only for the package's own exemplars, which run in this process, where no problem is charged for them.
    """
    host = _Host(ast.literal_eval(simulated))
    with redirect_stdout(io.StringIO()):
        ending = executor.run(host, program, simulate=True)
    return host.steps, host.count, ending


async def run_in_sandbox(example: ProgramExemplar, sandbox: Sandbox, seconds: float) -> None:
    """One of the user's, before `exemplar_trace` is asked for it."""
    if _key(example) in _ran:
        return
    host = _Host(example.simulated)

    async def answer(name: str, *arguments: Any) -> str | None:
        return host(name, *arguments)

    callbacks = {name: partial(answer, name) for name in ("record", "simulate")}
    try:
        async with sandbox.session(GUEST, limits=Limits(seconds=seconds), callbacks=callbacks) as session:
            outcome = await session.call("run", example.program, True)
    except _UnansweredError as error:
        raise UsageError(f'{example.place}: {error}; mend it, or give its value in "simulated".') from None
    if outcome.status != "returned" or outcome.value["status"] != "answered":
        why = outcome.value["text"] if outcome.status == "returned" else outcome.error or outcome.status
        raise UsageError(f"{example.place}: the program gives no answer ({why.removesuffix('.')}).")
    _ran[_key(example)] = host.steps, host.count


def _key(example: ProgramExemplar) -> tuple[str, str]:
    return example.program, repr(example.simulated)


class _UnansweredError(Exception):
    pass


class _Host:
    """Answers each step that Python cannot run with the next of the exemplar's values."""

    def __init__(self, simulated: Sequence[Any]) -> None:
        self._values = deque(simulated)
        self.steps: list[Step] = []
        self.count = 0

    def __call__(self, name: str, *arguments: Any) -> str | None:
        if name == "record":
            recorded, self.count = arguments
            self.steps.extend(Step(**step) for step in recorded)
            return None
        failed = FailedStep(**arguments[0])
        if not self._values:
            raise _UnansweredError(f"Python cannot run line {failed.line} of the program ({failed.error})")
        delta = dict.fromkeys(failed.targets, self._values.popleft())
        self.steps.append(Step(failed.index, failed.line, failed.source, render_all(delta), "", [], "model"))
        return repr(delta)
