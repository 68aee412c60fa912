"""The answer that a careful person would take from a reply, and whether it is the right one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ..contracts.problems import AnswerFormat, Problem, Solution, Verdict
from . import booleans, choices, expressions, numbers, numerals, phrases
from .characters import ordinary
from .precision import same_as_written
from .prose import WINDOW, NoCommitmentError, breaks_off, plain, sentences, without_reasons
from .revisions import revision_in
from .statements import Statement, own_part, statements, unpacked
from .thoughts import BOX_CLOSES, BOX_OPENS, with_answer_box

_Reading = Callable[[str, str], str | None]


@dataclass(frozen=True)
class _Reader:
    """Each reading takes a text and the question, and gives the answer in its canonical form."""

    bare: _Reading  # of a text that is the answer alone
    stated: _Reading  # of what follows "the answer is"
    concluded: _Reading  # of a finished reply that never says so


_READERS: dict[AnswerFormat, _Reader] = {
    "number": _Reader(numbers.bare, numbers.stated, numbers.concluded),
    "choice": _Reader(choices.bare, choices.stated, choices.concluded),
    "boolean": _Reader(booleans.bare, booleans.stated, booleans.concluded),
    "text": _Reader(lambda text, question: None, phrases.stated, phrases.concluded),
}
_DECLINES = re.compile(
    r"\W*(?:none|neither|both|all of|n/a|unknown|unclear|undefined|impossible|not|(?:it )?can(?:not|'t))\b",
    re.IGNORECASE,
)
_RETRACTS = re.compile(r"\b(?:Wait|Actually|Correction)\b")
_WRAPPED = re.compile(r"(?:np\.\w+|Decimal|array|tensor)\((.*)\)|[\[({]([^,]*),?[\])}]")


def read_answer(problem: Problem, solution: Solution) -> str | None:
    """The answer in a canonical form, so that equal answers are equal strings. None if there is none."""
    if solution.failure:
        return None
    try:
        answer = _of_value(problem, solution.text) if solution.form == "value" else _of_reply(problem, solution)
    except NoCommitmentError:
        return None
    return phrases.completion(answer, problem.statement) if answer and problem.answer_format == "text" else answer


def same_answer(problem: Problem, answer: str, reference: str) -> bool:
    match problem.answer_format:
        case "number":
            return numbers.same(answer, reference)
        case "choice":
            return choices.same(answer, reference, problem.statement)
        case "boolean":
            return booleans.same(answer, reference)
        case "text":
            return phrases.same(answer, reference, problem.statement)
        case "expression":
            return expressions.same(answer, reference)


def grade_answer(problem: Problem, solution: Solution, reference: str) -> Verdict:
    answer = read_answer(problem, solution)
    if answer is None and solution.truncated:
        return Verdict("truncated", reason="The reply was cut off before it gave an answer.")
    if answer is None:
        return Verdict("no_answer", reason="No single answer was given.")
    if same_answer(problem, answer, reference):
        return Verdict("correct", answer)
    return Verdict("wrong", answer, reason=f"Expected {reference}")


def grade_as_written(problem: Problem, solution: Solution, reference: str) -> Verdict:
    """For references of any size or length: numbers agree by their digits, and a text may have several sentences."""
    verdict = grade_answer(problem, solution, reference)
    if verdict.answer is None or problem.answer_format not in ("number", "text"):
        return verdict
    reply, _ = _own_reply(solution.text, problem.statement)
    stated = [statement.text for statement in statements(reply)]
    if problem.answer_format == "number":
        written = _as_written(verdict.answer, stated, reply)
        if not same_as_written(written, reference):
            return Verdict("wrong", verdict.answer, reason=f"Expected {reference}")
    elif verdict.status == "wrong":
        whole = stated[0] if stated else reply
        if solution.truncated or len(whole) > WINDOW or not same_answer(problem, whole, reference):
            return verdict
        return Verdict("correct", phrases.canonical(whole))
    return Verdict("correct", verdict.answer)


def format_of(question: str, answer: str) -> AnswerFormat:
    """The format that suits a reference answer."""
    if choices.options_of(question) and choices.bare(answer, question):
        return "choice"
    if numerals.bare_number(answer) is not None:
        return "number"
    return "boolean" if booleans.bare(answer, question) else "text"


@lru_cache(maxsize=1)
def _own_reply(text: str, question: str) -> tuple[str, bool]:
    reply = with_answer_box(text).replace(BOX_OPENS, "<answer>").replace(BOX_CLOSES, "</answer>")
    return own_part(ordinary(unpacked(reply)), ordinary(question))


def _as_written(number: str, stated: list[str], reply: str) -> str:
    """As the reply spells it where it gives it as the answer."""
    for statement in stated:
        for spelling in numerals.spellings(statement, number):
            return spelling
    return next(reversed(numerals.spellings(reply[-WINDOW:], number)), number)


def _of_reply(problem: Problem, solution: Solution) -> str | None:
    reply, ran_on = _own_reply(solution.text, problem.statement)
    finished = ran_on or not solution.truncated
    if problem.answer_format == "expression":
        return expressions.read(reply, finished)
    reader, question = _READERS[problem.answer_format], problem.statement
    if (stated := _last_stated(reader, reply, question, finished)) is not None:
        answer, statement = stated
        return _revised(problem, answer, reply[statement.start :], finished)
    first_line, more, _ = reply[:WINDOW].partition("\n")
    if (more or finished) and reader.bare(first_line, question) and not _RETRACTS.search(reply):
        # Several lines that could each be the answer are a hedge, or a copy of the options.
        readings = [reader.bare(line, question) for line in reply[:WINDOW].split("\n")[:30] if line.strip()]
        if len(set(readings) - {None}) == 1:
            return readings[0]
        if None not in readings:
            return None
    return reader.concluded(reply, question) if finished and not breaks_off(reply) else None


def _last_stated(reader: _Reader, reply: str, question: str, finished: bool) -> tuple[str, Statement] | None:
    """An answer given plainly outranks a boxed formula after it."""
    formula, plainly = None, Statement(reply[:WINDOW].partition("\n")[0], complete=True, start=0)
    for statement in statements(reply):
        if not (finished or statement.complete) or (formula and statement.is_formula):
            continue
        if formula:
            plainly = statement
            break
        if (answer := reader.stated(statement.text, question)) is None:
            if _DECLINES.match(plain(statement.text)):
                raise NoCommitmentError
        elif statement.is_formula:
            formula = answer, statement
        else:
            return answer, statement
    claim = without_reasons(next(iter(sentences(plainly.text)), "") if plainly.start else plainly.text)
    if formula and (answer := reader.bare(claim, question)):
        return formula if revision_in(reply[plainly.start :]) else (answer, plainly)
    return formula


def _revised(problem: Problem, answer: str, afterwards: str, finished: bool) -> str | None:
    """The answer, unless the reply goes on to think better of it."""
    revision = revision_in(afterwards)
    # Any sentence reads as a text, so a mere doubt cannot replace one.
    if revision is None or (problem.answer_format == "text" and not revision.admits_error):
        return answer
    conclude = _READERS[problem.answer_format].concluded
    revised = conclude(revision.text, problem.statement) if finished and not breaks_off(revision.text) else None
    return revised or (None if revision.admits_error else answer)


def _of_value(problem: Problem, value: str) -> str | None:
    value = value.strip()
    if problem.answer_format == "expression":
        return expressions.read(value, True) if "\\boxed" in value else expressions.canonical(value)
    reader, question = _READERS[problem.answer_format], problem.statement
    if problem.answer_format == "text":
        return phrases.canonical(value) or None
    if len(value) > WINDOW:
        return None
    for _ in range(3):
        if (answer := reader.bare(value, question)) is not None:
            return answer
        if wrapped := _WRAPPED.fullmatch(value):
            value = (wrapped[1] or wrapped[2] or "").strip("'\" ")
    if problem.answer_format == "number" and value.startswith(("[", "(", "{", "<")):
        return None
    return reader.stated(value, question)
