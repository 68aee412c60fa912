"""A trace as the model reads it. The signal is most of an attempt's tokens, so nothing is said twice."""

from collections.abc import Iterable, Iterator

from harness import Case, Problem

from ..tracing import Event, Trace, Variable, invocation
from .options import Detail

STREAM_CHARACTERS = 400
_ENDINGS = {"raised": "raised", "timeout": "timed out:", "died": "crashed:"}


def render_invocation(problem: Problem, case: Case) -> str:
    if problem.kind == "stdio":
        return f"stdin {_quoted(case.stdin)}"
    return _cut(invocation(problem, case)) or "the example input"


def render_trace(problem: Problem, case: Case, trace: Trace, detail: Detail) -> str:
    full = detail == "full"
    rows = list(_steps(trace.events) if full else _final_state(problem, trace.events))
    already_said = full and trace.events and trace.events[-1].value == trace.result
    if trace.ending != "returned" and not already_said:
        rows.append(f"{_ENDINGS[trace.ending]} {trace.result}")
    elif trace.result and full and not already_said:
        rows.append(f"result {trace.result}")
    if problem.kind == "stdio":
        rows += [] if case.expected is None else [f"expected stdout {_quoted(case.expected)}"]
        rows.append(f"actual stdout {_quoted(trace.stdout)}")
    elif trace.stdout and full:
        rows.append(f"printed {_quoted(trace.stdout)}")
    return "\n".join(rows)


def _steps(events: tuple[Event, ...]) -> Iterator[str]:
    """Each line with the variables that it changed. A type is named when it is new, a depth when it is not 1."""
    known: dict[int, dict[str, Variable]] = {}
    for before, event, after in zip((None, *events), events, (*events[1:], None), strict=False):
        if before and (skipped := event.step - before.step - 1):
            known.clear()
            yield f"... {skipped} steps left out ..."
        depth = f"[{event.depth}] " if event.depth > 1 else ""
        if event.kind == "call":
            known[event.depth] = {}
        state = known.setdefault(event.depth, {})
        changes = _changes(state, event.variables)
        if event.kind == "call":
            yield f"{depth}call {event.function}({changes})"
            continue
        if changes:
            yield f"{depth}-> {changes}"
        if event.kind == "line":
            follows = after and (after.step, after.depth) == (event.step + 1, event.depth) and after.kind != "call"
            effect = _changes(state, after.variables) if after and follows else ""
            yield f"{depth}{event.source} -> {effect}" if effect else depth + event.source
        elif event.value:
            yield f"{depth}{'returned' if event.kind == 'return' else 'raised'} {event.value}"


def _changes(state: dict[str, Variable], variables: Iterable[Variable]) -> str:
    """Says what is new to `state`, and notes it there."""
    parts = []
    for variable in variables:
        old = state.get(variable.name)
        if old != variable:
            type_is_known = (old and old.type == variable.type) or variable.value.startswith(f"{variable.type}(")
            annotation = "" if type_is_known else f": {variable.type}"
            parts.append(f"{variable.name}{annotation} = {variable.value}")
            state[variable.name] = variable
    return ", ".join(parts)


def _final_state(problem: Problem, events: tuple[Event, ...]) -> Iterator[str]:
    function = "solve" if problem.kind == "stdio" else problem.entry_point
    own = [event for event in events if event.function == function] or events
    if own:
        last = min(reversed(own), key=lambda event: event.depth)
        yield f"-> {_changes({}, last.variables) or 'no variables'}"


def _quoted(text: str) -> str:
    return repr(_cut(text))


def _cut(text: str) -> str:
    return text if len(text) <= STREAM_CHARACTERS else f"{text[:STREAM_CHARACTERS]}..."
