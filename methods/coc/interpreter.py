"""The host's side of an execution: start the guest, and serve its calls."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from harness import Failure, Limits, Sandbox, Solution

from ..program_aided import failure_of
from .simulator import IrrecoverableError, Simulator
from .sources import GUEST
from .trace import FailedStep, Step, Trace


@dataclass(frozen=True)
class _Ending:
    status: Literal["answered", "no_answer", "crashed", "unparsable"]
    text: str


# A program can tamper with the guest, so whatever comes from it is checked.
_RECORD = TypeAdapter(tuple[list[Step], int])
_FAILED_STEP = TypeAdapter(FailedStep)
_ENDING = TypeAdapter(_Ending)


@dataclass(frozen=True)
class Execution:
    solution: Solution  # the value of `answer`, or why there is none
    unparsable: bool = False


async def interpret(
    program: str, sandbox: Sandbox, seconds: float, trace: Trace, simulator: Simulator | None
) -> Execution:
    """Without a simulator, this is plain Python. Steps are added to `trace` however the program ends."""

    async def record(*message: Any) -> None:
        steps, count = _RECORD.validate_python(message)
        for step in steps:
            trace.add(replace(step, by="python", attempts=[]))
        trace.count = count

    async def simulate(failed: Any) -> str:
        if simulator is None:
            raise IrrecoverableError("The program interfered with the interpreter.")
        return (await simulator.step(_FAILED_STEP.validate_python(failed), trace)).literal

    async def call(function: str, *arguments: Any) -> Execution:
        callbacks: dict[str, Callable[..., Awaitable[Any]]] = {"record": record, "simulate": simulate}
        try:
            async with sandbox.session(GUEST, limits=Limits(seconds=seconds), callbacks=callbacks) as session:
                outcome = await session.call(function, program, *arguments)
            failure = failure_of(outcome, seconds)
            return Execution(failure) if failure else _ended(_ENDING.validate_python(outcome.value))
        except IrrecoverableError as error:
            return Execution(Solution(failure="crashed", reason=str(error)))
        except ValidationError:
            return Execution(Solution(failure="crashed", reason="The program interfered with the interpreter."))

    execution = await call("run", simulator is not None)
    if execution.solution.failure == "timeout" and not trace.simulated:
        # Counting steps slows a tight loop, which must not cost an answer that plain Python reaches in time.
        untraced = await call("run_untraced")
        return execution if untraced.solution.failure else untraced
    return execution


def _ended(ending: _Ending) -> Execution:
    if ending.status == "answered":
        return Execution(Solution(ending.text, form="value"))
    failure: Failure = "no_answer" if ending.status == "no_answer" else "crashed"
    return Execution(Solution(failure=failure, reason=ending.text), unparsable=ending.status == "unparsable")
