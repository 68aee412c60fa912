"""One sample in the terminal: all that was asked, said and run, and then its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from ..records.schema import Call, Sample
from ..records.tally import STOPPED
from ..text import plural
from .transcript import as_json, block, heading, settings, turns

_TEXTS = ("messages", "prefill", "prefill_ids", "guidance", "tools")


def described(sample: Sample, calls: Sequence[Call], *, is_export: bool) -> Iterator[str]:
    yield heading(f"Problem {sample.id}{f', sample {sample.sample}' * bool(sample.sample)}: {sample.status}", "=")
    if is_export:
        yield "This is an export, which holds no text."
        return
    yield from block("question", sample.question)
    earlier: Sequence[Any] = ()
    for number, call in enumerate(calls, 1):
        unused = any(f"{call.place}/".startswith(f"{place}/") for place in sample.discarded)
        title = f"{number}. {'Call' if call.type == 'model' else 'Execution'}: {call.purpose}, {call.seconds:.2f} s"
        yield heading(title + ", run ahead and not used" * unused)
        yield from _call(call, earlier) if call.type == "model" else _execution(call)
        earlier = call.request.get("messages", earlier)
    if not calls:
        yield from block("reply", sample.reply)
    yield from _steps(sample.trace)
    yield from _attempts(sample)
    yield heading(f"Verdict: {sample.status}")
    yield from block("answer read", sample.answer)
    yield from block("reference", sample.reference)
    yield from block("reason", _reason(sample))
    notes = filter(None, [*sample.notes, sample.flag, STOPPED.get(sample.stopped_by or "")])
    yield from (f"Note: {note}" for note in notes)


def _call(call: Call, earlier: Sequence[Any]) -> Iterator[str]:
    request, result = call.request, call.result
    messages = request.get("messages", [])
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(messages, earlier, strict=False)))
    yield settings({"temperature": 0.0} | {name: value for name, value in request.items() if name not in _TEXTS})
    if result.get("sent"):
        yield settings(result["sent"]).replace("Settings", "As sent", 1)
    yield from block("tools", request.get("tools"))
    if shared:
        yield f"({plural(shared, 'message')} as in the call before)"
    yield from turns(messages[shared:])
    if guidance := request.get("guidance"):
        yield from block(
            f"last message of the second prompt, gamma={guidance['gamma']}", guidance["messages"][-1]["content"]
        )
    yield from block("the reply opens with", request.get("prefill"))
    yield from block("thought", result.get("reasoning"))
    if "text" in result:
        reused = ", reused" * bool(result.get("reused"))
        yield f"[reply, ended by: {result.get('finish', 'end')}{reused}]\n{result['text']}"
    yield from block("tool calls", result.get("tool_calls"))
    yield from block("no reply", result.get("overflow") or result.get("filtered"))
    if counts := [f"{name} {count:,g}" for name, count in result.get("usage", {}).items() if count is not None]:
        yield f"Usage: {', '.join(counts)}"


def _execution(call: Call) -> Iterator[str]:
    for argument in call.request.get("arguments", []):
        yield from block("given", argument)
    yield f"Status: {call.result.get('status')}"
    for part in ("value", "stdout", "stderr", "error"):
        yield from block(part, call.result.get(part))


def _steps(trace: Mapping[str, Any]) -> Iterator[str]:
    if trace.get("type") == "coc" and trace.get("steps"):
        yield heading("Steps")
        for step in trace["steps"]:
            changes = ", ".join(f"{name} = {value}" for name, value in step.get("delta", {}).items())
            yield f"{step['line']:>3} {step['by']:<6}  {step['source']}" + f"  ->  {changes}" * bool(changes)


def _attempts(sample: Sample) -> Iterator[str]:
    for index, attempt in enumerate(sample.attempts):
        if attempt.tests or attempt.score is not None:
            passed = "" if attempt.score is None else f": {attempt.score:.0%} of the visible tests"
            yield heading(f"Attempt {index + 1}{', kept' * (index == sample.chosen)}{passed}")
            yield from block("solution", attempt.solution and attempt.solution.text)
        for test in attempt.tests:
            yield f"{test['status']}: {test['test']}"
            found = {"expected": test["expected"], "got": test["actual"], "error": test["error"]}
            yield from (f"    {name}: {text}" for name, text in found.items() if text and test["status"] != "passed")


def _reason(sample: Sample) -> str:
    if sample.reason:
        return sample.reason
    if sample.status == "wrong" and sample.answer is not None:
        return f"The answer read, {as_json(sample.answer)}, is not the reference's."
    return {
        "correct": "The solution agrees with the reference, or passes its tests.",
        "truncated": "The reply reached its limit before it gave an answer.",
        "no_answer": "No answer could be read from the reply.",
    }.get(sample.status, "")
