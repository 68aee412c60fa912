"""Rows that ask a question and hold its answer."""

import re
from collections import Counter
from collections.abc import Mapping

from harness import AnswerFormat, Problem, replies
from harness.inputs import Row

from .answers import as_typed_or_stored, read_answers
from .items import Accepted, Heading, Item, Reading
from .layout import Layout
from .multiple_choice import read_choices

_SPOILT_NUMBER = re.compile(r"\(\$?[\d.]{1,20}\)|[\d.,]{1,20}-|#[A-Z/0]{3,8}[!?]?|(?i:nan|n/?a|null)")


def read_questions(layout: Layout, rows: list[Row], headings: list[Heading], names: Mapping[str, str]) -> Reading:
    questions = [layout.required(row, "question").strip() for row in rows]
    answers, notes = read_answers(layout, rows)
    choices, option_columns = read_choices(layout, rows, questions, answers, names)
    accepted: list[list[Accepted]] = []
    for at, row in enumerate(rows):
        if at in choices:
            questions[at] = choices[at].statement
            accepted.append([(f"({letter})", "choice") for letter in dict.fromkeys(choices[at].letters)])
        else:
            spellings = dict.fromkeys(
                each for answer in answers[at] for each in as_typed_or_stored(layout, row, answer)
            )
            accepted.append([(each, _format_of(layout, row, questions[at], each)) for each in spellings])
    if layout.answer_format == "auto":
        firsts, option_counts = [own[0] for own in accepted], [len(replies.options_of(each)) for each in questions]
        _refuse_spoilt_numbers(rows, firsts)
        shown, notes = _shown_formats(accepted, option_counts), (*notes, *_doubts_about_options(firsts, option_counts))
    else:
        shown = [layout.answer_format] * len(rows)
    items = [
        Item(Problem(id_, task, "question", question, layout.instruction, context, told), *own[0], (), (*own[1:],))
        for (id_, task, context), question, told, own in zip(headings, questions, shown, accepted, strict=True)
    ]
    return Reading(items, (*layout.names("question", "answer"), *option_columns), notes)


def _format_of(layout: Layout, row: Row, question: str, answer: str) -> AnswerFormat:
    if layout.answer_format == "auto":
        return replies.format_of(question, answer)
    if not replies.same_answer(
        Problem("", "", "question", question, answer_format=layout.answer_format), answer, answer
    ):
        raise row.error(f"the answer {answer[:60]!r} is not a {layout.answer_format}; fix it or bench.answer_format")
    return layout.answer_format


def _refuse_spoilt_numbers(rows: list[Row], answers: list[Accepted]) -> None:
    """Among numbers, "(3)" or "#N/A" is a spreadsheet's doing. As text it would mark right replies wrong."""
    others = [(row, answer) for row, (answer, graded_as) in zip(rows, answers, strict=True) if graded_as != "number"]
    if 0 < len(others) < len(rows) and all(_SPOILT_NUMBER.fullmatch(answer) for _, answer in others):
        row, answer = others[0]
        raise row.error(
            f"the answer {answer!r} is no plain number, unlike the rest; fix it or add bench.answer_format=text"
        )


def _shown_formats(accepted: list[list[Accepted]], option_counts: list[int]) -> list[AnswerFormat]:
    """Methods learn a format only if all questions with options, or all without, share it."""
    groups = list(zip(accepted, map(bool, option_counts), strict=True))
    formats = Counter(group for group, _ in {(group, graded_as) for own, group in groups for _, graded_as in own})
    return [own[0][1] if formats[group] == 1 else "text" for own, group in groups]


def _doubts_about_options(answers: list[Accepted], option_counts: list[int]) -> tuple[str, ...]:
    """Both can be meant, as in "Which blood type?" and "How many of A to D hold?", so neither stops the run."""
    listed = list(zip(answers, option_counts, strict=True))
    if all(not count and re.fullmatch(r"\(?[A-J]\)?", answer) for (answer, _), count in listed):
        return ("the answers are letters, but no options were found (bench.options)",)
    numbers = [(answer, count) for (answer, graded_as), count in listed if count and graded_as == "number"]
    if numbers and all(number in map(str, range(count + 1)) for number, count in numbers):
        return ("some questions with options are graded by a number, not by an option (bench.answer_is)",)
    return ()
