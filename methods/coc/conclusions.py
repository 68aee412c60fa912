"""Read the final answer that the model gives, alone or after a trace."""

import re

from harness import Reply, Solution

from .deltas import InvalidDeltaError, read_delta
from .trace import as_trace

_FINAL_ANSWER = re.compile(
    r"^[ \t>#*`-]*+(?:(?:A|Answer|Final answer)\**+:\**+|(?:Final )?answer\**+$)(?:\s*+```\w*+\n)?",
    re.MULTILINE | re.IGNORECASE,
)
_STEP = re.compile(r"^(?:line|delta state|state):", re.MULTILINE)
_TRACE_LINE = re.compile(r"^[ \t]*+(?:(?:line|state|delta state|Trace):|\.\.\. \(|```).*+", re.MULTILINE)


def stated_answer(written: str, reply: Reply) -> Solution:
    """What follows any trace, so that a value met on the way is never taken for the answer."""
    written, ran_on = _own_part(as_trace(written))
    truncated = reply.truncated and not ran_on
    step = _STEP.search(written)
    for label in (*_FINAL_ANSWER.finditer(written, step.end() if step else 0), *_FINAL_ANSWER.finditer(written)):
        answer, *more = _TRACE_LINE.split(written[label.end() :], maxsplit=1)
        if answer := answer.strip():
            # The label tells the reader that the answer comes before the paragraphs that explain it.
            return Solution(f"Answer: {answer}" if "\n\n" in answer else answer, truncated=truncated and not more)
    if not step:
        return Solution(written.strip(), truncated=truncated)
    if truncated:
        return Solution(failure="truncated", truncated=True, reason="The token limit fell inside the trace.")
    if after_trace := _TRACE_LINE.split(written)[-1].strip():
        return Solution(after_trace)
    try:
        last_delta = read_delta(written.rpartition("delta state:")[2], "", {"answer": ""})
    except InvalidDeltaError:
        return Solution(failure="no_answer", reason="The model's trace ends without an answer.")
    return Solution(str(last_delta.values["answer"]), form="value")


def _own_part(written: str) -> tuple[str, bool]:
    """Up to the next question, and whether there is one. After a heading or an introduction, it is only restated."""
    before, found, after = written.partition("\nQ:")
    if (
        found
        and re.fullmatch(r"\s*+(?:(?:#.*+|.*:\**+|```\w*+)\s*+)*+", before[:1000])
        and not _FINAL_ANSWER.search(before)
    ):
        before, found, _ = after.partition("\nQ:")
    return before, bool(found)
