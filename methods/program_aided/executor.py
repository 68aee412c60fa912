"""Run a whole program in the sandbox, as PoT and PAL do."""

from pathlib import Path

from harness import Attempt, Context, Guest, Limits, Outcome, Problem, Reply, Solution, traces

from .extraction import WrittenProgram

_GUEST = Guest.of(Path(__file__).with_name("guest.py"))
_STDOUT_BYTES = 4096


async def run_program(
    problem: Problem, context: Context, reply: Reply, program: WrittenProgram, names: tuple[str, ...], seconds: float
) -> Attempt:
    """The result is the first of `names` that the program defines, called if it is a function."""
    trace = traces.Program(type="program", program=program.source, stdout="", error="")
    if failure := program.unusable():
        return Attempt(failure, reply.text, trace=trace)

    limits = Limits(seconds=seconds, output_bytes=_STDOUT_BYTES)
    preload = tuple(name for name in ("numpy", "sympy") if name in program.source)
    async with context.sandbox.session(_GUEST, limits=limits, preload=preload) as session:
        outcome = await session.call("run", program.source, names, problem.answer_format == "number")
    solution = failure_of(outcome, seconds) or Solution(failure="no_answer", reason=f"`{names[0]}` gave no value.")
    if outcome.status == "returned" and isinstance(outcome.value, str):
        solution = Solution(outcome.value, form="value")
    return Attempt(solution, reply.text, trace=trace | {"stdout": outcome.stdout, "error": solution.reason})


def failure_of(outcome: Outcome, seconds: float) -> Solution | None:
    if outcome.status == "timeout":
        return Solution(failure="timeout", reason=f"The program ran for more than {seconds:g} seconds.")
    if outcome.status != "returned":
        return Solution(failure="crashed", reason=outcome.error[:500])
    return None
