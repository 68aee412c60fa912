"""A trace as the model reads it: in sentences, since a model copies whatever looks like code.

The signal is most of an attempt's tokens, so nothing is said twice.
"""

from collections.abc import Iterable, Iterator

from harness import Case, Problem
from harness.checking import CaseResult

from ..tracing import Event, Trace, Variable, invocation
from .options import Detail
from .templates import function_name

STREAM_CHARACTERS = 400
_ENDINGS = {"returned": "It returned", "raised": "It raised", "timeout": "It timed out:", "died": "It crashed:"}


def render_invocation(problem: Problem, case: Case) -> str:
    if problem.kind == "stdio":
        return f"the input {_quoted(case.stdin)}"
    call = _cut(invocation(problem, case))
    return f"`{call}`" if call else "the example input"


def render_trace(problem: Problem, case: Case, trace: Trace, detail: Detail) -> list[str]:
    # A snippet's only outcome is its variables.
    shows_state = detail == "minimal" or problem.kind == "snippet"
    rows = [*(_steps(trace.events) if detail == "full" else _final_state(problem, trace.events) if shows_state else ())]
    ending = f"{_ENDINGS[trace.ending]} {trace.result}."
    if trace.result and rows[-1:] != [ending]:
        rows.append(ending)
    if problem.kind == "stdio" or (trace.stdout and detail == "full"):
        rows.append(f"It printed {_quoted(trace.stdout)}.")
    if problem.kind == "stdio" and case.expected is not None:
        rows.append(f"The test expects {_quoted(case.expected)}.")
    return rows


def render_verdict(problem: Problem, result: CaseResult | None) -> list[str]:
    if result is None or result.status == "skipped":
        return []
    if result.passed:
        return ["That is right."]
    expected = result.case.expected if problem.kind == "function" else None
    return [f"That is wrong: the test expects {_cut(expected)}." if expected else "That is wrong."]


def _steps(events: tuple[Event, ...]) -> Iterator[str]:
    """Each line, and then the variables that it changed. A type is named when it is new, a depth when it is not 1."""
    known: dict[int, dict[str, Variable]] = {}
    for before, event in zip((None, *events), events, strict=False):
        if before and (skipped := event.step - before.step - 1):
            known.clear()
            yield f"({skipped} steps are left out.)"
        depth = f"(Depth {event.depth}) " if event.depth > 1 else ""
        if event.kind == "call":
            known[event.depth] = {}
        changes = _changes(known.setdefault(event.depth, {}), event.variables)
        if event.kind == "call":
            yield f"{depth}It entered {event.function}{changes and ', where '}{changes}."
            continue
        if changes:
            yield f"{depth}Now {changes}."
        if event.kind == "line":
            yield f"{depth}It ran `{event.source}`."
        elif event.value:
            yield f"{depth}{_ENDINGS['returned' if event.kind == 'return' else 'raised']} {event.value}."


def _changes(state: dict[str, Variable], variables: Iterable[Variable]) -> str:
    """Says what is new to `state`, and notes it there."""
    parts = []
    for variable in variables:
        old = state.get(variable.name)
        if old != variable:
            type_is_known = (old and old.type == variable.type) or variable.value.startswith(f"{variable.type}(")
            kind = "" if type_is_known or variable.value == "None" else f"the {variable.type} "
            parts.append(f"{variable.name} is {kind}{variable.value}")
            state[variable.name] = variable
    return ", ".join(parts)


def _final_state(problem: Problem, events: tuple[Event, ...]) -> Iterator[str]:
    own = [event for event in events if event.function == function_name(problem)] or events
    if own and (state := _changes({}, min(reversed(own), key=lambda event: event.depth).variables)):
        yield f"At the end {state}."


def _quoted(text: str) -> str:
    return repr(_cut(text))


def _cut(text: str) -> str:
    return text if len(text) <= STREAM_CHARACTERS else f"{text[:STREAM_CHARACTERS]}..."
