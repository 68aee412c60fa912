"""Whether a model's expression is the reference's. It is untrusted, so only the sandbox ever parses it."""

import re
from functools import cache
from pathlib import Path

from harness import Environment, Guest, InfrastructureError, Limits, Problem, Sandbox, Solution, Verdict, replies

ENVIRONMENT = Environment("maths")
LONGEST = 500  # characters; the longest reference has 60
_LIMITS = Limits(seconds=3.0, memory_mb=512)
_INTEGER = re.compile(r"0|-?[1-9]\d*")
_WORD = re.compile(r"\\text\{[A-Za-z ]{3,}\}")  # which algebra would take for a product of its letters


async def grade_expression(problem: Problem, solution: Solution, reference: str, sandbox: Sandbox) -> Verdict:
    verdict = replies.grade_answer(problem, solution, reference)  # which compares them as text
    answer = verdict.answer
    if verdict.status != "wrong" or not answer:
        return verdict
    if _WORD.fullmatch(reference) or (_INTEGER.fullmatch(answer) and _INTEGER.fullmatch(reference)):
        return verdict
    if len(answer) > LONGEST:
        return Verdict("wrong", answer[:LONGEST], reason=f"The answer has over {LONGEST} characters. {verdict.reason}")
    async with sandbox.session(_guest(), limits=_LIMITS, preload=("math_verify",)) as session:
        if (outcome := await session.call("expect", reference)).status != "returned":
            raise InfrastructureError(f"The reference {reference} cannot be read in the sandbox ({outcome.error}).")
        outcome = await session.call("is_expected", answer)
    if outcome.status != "returned":
        return Verdict("wrong", answer, reason=f"The answer is too large to work out. {verdict.reason}")
    return Verdict("correct", answer) if outcome.value is True else verdict


@cache
def _guest() -> Guest:
    return Guest.of(Path(__file__).with_name("guest.py"))
