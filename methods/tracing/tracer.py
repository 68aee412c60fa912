"""The host's side of tracing. All that comes back may have been forged, so it is checked and bounded again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from harness import Case, Guest, Limits, Outcome, Problem, Sandbox
from harness.checking import leaves_solve_uncalled

from .events import Ending, Event, EventKind, Trace, TraceLimits, Variable
from .guest.values import MAX_VARIABLES, clip

SETUP_SECONDS = 20.0  # on top of the limit: a snippet's set-up may import libraries and fit models
STDOUT_CHARACTERS = 2000
EVENT_BYTES = 16 * 1024
MEMORY_MB = 1024
DEFAULT_LIMITS = TraceLimits()

_Row = tuple[int, EventKind, int, int, str, list[tuple[str, str, str]], str]
_ROW = TypeAdapter[_Row](_Row)
_END: TypeAdapter[tuple[Ending, str, int]] = TypeAdapter(tuple[Ending, str, int])


async def trace_case(
    problem: Problem, program: str, case: Case, sandbox: Sandbox, limits: TraceLimits = DEFAULT_LIMITS
) -> Trace:
    """Run the case's call without its assertion, or the script on its input, or the snippet in its set-up.

    Showing values costs a hundred times more than counting events, so a long run is made twice: once to show
    its first events and count the rest, and once to show the last. After `seconds` only the first are known.
    """
    kept = limits.head + limits.tail
    outcome = await _run(problem, program, case, sandbox, limits, range(kept))
    events = list(_events(outcome, program, limits, range(kept)))
    ending, result, steps = _ending(outcome, limits)
    if steps > kept:
        last = range(steps - limits.tail, steps)
        again = await _run(problem, program, case, sandbox, limits, last)
        events[limits.head :] = _events(again, program, limits, last)
    return Trace(tuple(events), ending, result, clip(outcome.stdout, STDOUT_CHARACTERS))


def invocation(problem: Problem, case: Case) -> str:
    """What `trace_case` runs for a function. Scripts and snippets are not called."""
    return (case.call or case.source.strip()) if problem.kind == "function" else ""


async def _run(
    problem: Problem, program: str, case: Case, sandbox: Sandbox, limits: TraceLimits, shown: range
) -> Outcome:
    seconds = limits.seconds + (SETUP_SECONDS if problem.kind == "snippet" else 0)
    job = {
        "kind": problem.kind,
        "program": program,
        "source": case.source,
        "call": case.call,
        "setup": problem.test_setup,
        "entry_point": problem.entry_point,
        "call_solve": problem.kind == "stdio" and leaves_solve_uncalled(program),
    }
    options = {"first": shown.start, "stop": shown.stop, "steps": limits.steps, "width": limits.value_characters}
    session_limits = Limits(seconds, MEMORY_MB, EVENT_BYTES * (len(shown) + 1))
    async with sandbox.session(_guest(), limits=session_limits, preload=problem.preload) as session:
        return await session.call("trace", job, options, stdin=case.stdin)


def _events(outcome: Outcome, program: str, limits: TraceLimits, shown: range) -> Iterator[Event]:
    """They come on the error stream, which outlives a timeout or a crash."""
    lines = re.split(r"\r\n?|\n", program)
    width = limits.value_characters
    for expected_step, row in zip(shown, outcome.stderr.split("\n"), strict=False):
        try:
            step, kind, line, depth, function, variables, value = _ROW.validate_json(row)
        except ValidationError:
            return
        if step != expected_step or not 0 < line <= len(lines):
            return
        checked = (Variable(*(clip(part, width) for part in variable)) for variable in variables[:MAX_VARIABLES])
        source = clip(lines[line - 1].strip(), width)
        yield Event(step, kind, line, depth, clip(function, width), source, tuple(checked), clip(value, width))


def _ending(outcome: Outcome, limits: TraceLimits) -> tuple[Ending, str, int]:
    """With the number of events, if the run lived to count them."""
    if outcome.status == "timeout":
        return "timeout", f"no result within {limits.seconds:g} s", 0
    with suppress(ValidationError):
        ending, result, steps = _END.validate_json(outcome.stderr.rstrip().rpartition("\n")[2])
        return ending, clip(result, limits.value_characters), min(steps, limits.steps)
    return "died", "the program ended its process", 0


@cache
def _guest() -> Guest:
    return Guest.of(*(Path(__file__).parent / "guest" / f"{name}.py" for name in ("programs", "recorder", "values")))
