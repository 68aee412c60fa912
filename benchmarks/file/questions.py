"""Rows that ask a question and hold its answer."""

import re
from collections.abc import Mapping
from dataclasses import replace

from harness import AnswerFormat, Problem, replies
from harness.inputs import Row

from .answers import as_typed_or_stored, read_answers
from .items import Accepted, Item, Reading
from .layout import Layout
from .multiple_choice import read_choices

_SPOILT_NUMBER = re.compile(r"\(\$?[\d.]{1,20}\)|[\d.,]{1,20}-|#[A-Z/0]{3,8}[!?]?|(?i:nan|n/?a|null)")


def read_questions(layout: Layout, rows: list[Row], blanks: list[Problem], names: Mapping[str, str]) -> Reading:
    questions = [layout.required(row, "question").strip() for row in rows]
    answers, notes = read_answers(layout, rows)
    choices, option_columns = read_choices(layout, rows, questions, answers, names)
    shown: AnswerFormat = "text" if layout.answer_format == "auto" else layout.answer_format
    items = []
    for at, (row, blank) in enumerate(zip(rows, blanks, strict=True)):
        problem = replace(
            blank, statement=choices[at].statement if at in choices else questions[at], answer_format=shown
        )
        accepted: list[Accepted]
        if at in choices:
            accepted = [(f"({letter})", "choice") for letter in choices[at].letters]
        else:
            spellings = [each for answer in answers[at] for each in as_typed_or_stored(layout, row, answer)]
            accepted = _with_formats(layout, row, problem, spellings)
        first, *others = dict.fromkeys(accepted)
        items.append(Item(problem, *first, alternatives=tuple(others)))
    if layout.answer_format == "auto":
        _refuse_spoilt_numbers(rows, items)
        items, notes = _with_shown_formats(items), (*notes, *_doubts_about_options(items))
    return Reading(items, (*layout.names("question", "answer"), *option_columns), notes)


def _with_formats(layout: Layout, row: Row, problem: Problem, answers: list[str]) -> list[Accepted]:
    if layout.answer_format == "auto":
        return [(answer, replies.format_of(problem.statement, answer)) for answer in answers]
    for answer in answers:
        if not replies.same_answer(problem, answer, answer):
            raise row.error(
                f"the answer {answer[:60]!r} is not a {layout.answer_format}; fix it or bench.answer_format"
            )
    return [(answer, layout.answer_format) for answer in answers]


def _refuse_spoilt_numbers(rows: list[Row], items: list[Item]) -> None:
    """Among numbers, "(3)" or "#N/A" is a spreadsheet's doing. As text it would mark right replies wrong."""
    others = [(row, item) for row, item in zip(rows, items, strict=True) if item.graded_as != "number"]
    if 0 < len(others) < len(items) and all(_SPOILT_NUMBER.fullmatch(item.reference) for _, item in others):
        row, item = others[0]
        raise row.error(
            f"the answer {item.reference!r} is no plain number, unlike the rest; fix it or add bench.answer_format=text"
        )


def _with_shown_formats(items: list[Item]) -> list[Item]:
    """Methods learn a format only if all questions with options, or all without, share it."""
    has_options = [bool(replies.options_of(item.problem.statement)) for item in items]
    formats: dict[bool, set[AnswerFormat]] = {True: set(), False: set()}
    for item, group in zip(items, has_options, strict=True):
        formats[group].update(answer_format for _, answer_format in item.accepted)
    return [
        replace(item, problem=replace(item.problem, answer_format=item.graded_as)) if len(formats[group]) == 1 else item
        for item, group in zip(items, has_options, strict=True)
    ]


def _doubts_about_options(items: list[Item]) -> tuple[str, ...]:
    """Both can be meant, as in "Which blood type?" and "How many of A to D hold?", so neither stops the run."""
    listed = [(item, len(replies.options_of(item.problem.statement))) for item in items]
    if all(not count and re.fullmatch(r"\(?[A-J]\)?", item.reference) for item, count in listed):
        return ("the answers are letters, but no options were found (bench.options)",)
    numbers = [(item.reference, count) for item, count in listed if count and item.graded_as == "number"]
    if numbers and all(number in map(str, range(count + 1)) for number, count in numbers):
        return ("some questions with options are graded by a number, not by an option (bench.answer_is)",)
    return ()
