"""The traces of exemplars, made by running them, so that they cannot drift from the interpreter."""

import ast
import io
from contextlib import redirect_stdout
from functools import cache
from typing import Any

from ..exemplars import ProgramExemplar
from .guest import executor
from .guest.literals import render_all
from .trace import OPENING, FailedStep, Step, steps_text


def exemplar_trace(example: ProgramExemplar, characters: int) -> str:
    """Within about `characters`. A long one keeps its two ends, and above all its first simulated steps."""
    steps, count, _ = run_exemplar(example.program, repr(example.simulated))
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

    Exemplars are the package's own source, so they run in this process, where no problem is charged for them.
    """
    values = iter(ast.literal_eval(simulated))
    steps: list[Step] = []
    count = 0

    def host(name: str, *arguments: Any) -> str | None:
        nonlocal count
        if name == "record":
            recorded, count = arguments
            steps.extend(Step(**step) for step in recorded)
            return None
        failed = FailedStep(**arguments[0])
        delta = dict.fromkeys(failed.targets, next(values))
        steps.append(Step(failed.index, failed.line, failed.source, render_all(delta), "", [], "model"))
        return repr(delta)

    with redirect_stdout(io.StringIO()):
        ending = executor.run(host, program, simulate=True)
    return steps, count, ending
