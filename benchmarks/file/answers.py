"""The answers that a row accepts: one, or any of a list."""

import json
import re
from dataclasses import replace
from typing import Any

from harness import Problem, Solution, replies
from harness.inputs import Formatted, Row

from .layout import Layout

_DECIMAL_COMMA = re.compile(r"([-+−]?(?:\d{1,3}(?:[. \u00a0\u202f]\d{3})+|\d+)(?:,\d+)?)(\s?[%€]?)")
_ASKS_FOR_SEVERAL = re.compile(r"\b(?:list|sort(?:ed)?|arrange|in order|name (?:all|both|the (?:two|three)))\b", re.I)
_BLANK = Problem("", "", "question", "")


def read_answers(layout: Layout, rows: list[Row]) -> tuple[list[list[str]], tuple[str, ...]]:
    """Those of each row, and a note if the meaning of lists was inferred."""
    lists = [_listed(layout, row) for row in rows]
    several = [(row, listed) for row, listed in zip(rows, lists, strict=True) if listed and len(listed) > 1]
    meaning = _meaning_of_lists(layout, several) if layout.answer_lists == "auto" else layout.answer_lists
    answers = [_accepted(layout, row, listed, meaning == "any") for row, listed in zip(rows, lists, strict=True)]
    if not several or layout.answer_lists != "auto":
        return answers, ()
    inferred = "any answer in a list counts" if meaning == "any" else "a list is one answer"
    return answers, (f"{inferred} (bench.answer_lists={meaning})",)


def as_typed_or_stored(layout: Layout, row: Row, answer: str) -> list[str]:
    """A spreadsheet may show 0.33 and hold a third. Both are right, unlike 0.00 for 0.0004."""
    cell = row.cell(layout.name("answer"))
    if isinstance(cell, Formatted):
        shows_only_zeros = re.search("[1-9]", cell.exact) and not re.search("[1-9]", cell.shown)
        if shows_only_zeros or (layout.answer_format == "number" and replies.format_of("", cell.shown) != "number"):
            return [cell.exact]
        return [cell.shown] if replies.same_answer(_BLANK, cell.shown, cell.exact) else [cell.shown, cell.exact]
    if "," not in answer and "." not in answer and layout.decimal_mark != "comma":
        return [answer]
    # Only typed text can have a decimal comma.
    is_typed = isinstance(cell, str) and _listed(layout, row) is None
    has_quotes = f'"{answer}"' in str(cell) or f"'{answer}'" in str(cell)
    return [_with_decimal_point(layout, row, answer) if is_typed or has_quotes else answer]


def _listed(layout: Layout, row: Row) -> list[str] | None:
    column = layout.name("answer")
    structure: Any = row.structure(column)
    if isinstance(structure, dict) and "answer_start" in structure:  # SQuAD's layout
        structure = structure.get("text")
    is_text = isinstance(row.cell(column), str)
    if not isinstance(structure, list) or (is_text and any(isinstance(item, list | dict) for item in structure)):
        return None
    return [text for item in structure if (text := row.text_of(column, item).strip())]


def _meaning_of_lists(layout: Layout, several: list[tuple[Row, list[str]]]) -> str:
    sequences = [(row, listed) for row, listed in several if _may_be_one_answer(layout, row, listed)]
    if len(sequences) == len(several) and all(isinstance(row.cell(layout.name("answer")), str) for row, _ in several):
        return "whole"
    for row, listed in sequences:
        raise row.error(
            f"the list {str(listed)[:60]} may be one answer or several accepted ones; "
            "add bench.answer_lists=whole or bench.answer_lists=any"
        )
    return "any"


def _may_be_one_answer(layout: Layout, row: Row, listed: list[str]) -> bool:
    """Accepted answers are spellings of one thing. Different numbers, letters or words of the question are not."""
    if all(_same_value(item, listed[0]) for item in listed):
        return False
    question = row.text(layout.name("question"))
    words = set(re.findall(r"\w+", replies.folded(question)))
    return (
        _ASKS_FOR_SEVERAL.search(question) is not None
        or all(len(item) == 1 or replies.format_of("", item) in ("number", "boolean") for item in listed)
        or all(words.issuperset(re.findall(r"\w+", replies.folded(item))) for item in listed)
    )


def _same_value(one: str, other: str) -> bool:
    answer_format = replies.format_of("", one)
    if answer_format != replies.format_of("", other):
        return False
    return (
        replies.grade_as_written(replace(_BLANK, answer_format=answer_format), Solution(one), other).status == "correct"
    )


def _accepted(layout: Layout, row: Row, listed: list[str] | None, any_counts: bool) -> list[str]:
    column = layout.name("answer")
    cell = row.cell(column)
    # A list in text stays as it was typed, unless NumPy left out its commas.
    if listed is None or (isinstance(cell, str) and not (listed if any_counts else listed[1:] and "," not in cell)):
        answer = layout.required(row, "answer").rpartition("\n#### ")[2].strip()
        parts = answer.split(layout.answer_separator) if layout.answer_separator else [answer]
        listed = [part.strip() for part in parts if part.strip()]
    elif not any_counts and len(listed) > 1:
        listed = [json.dumps(listed, ensure_ascii=False)]
    if not listed:
        raise row.error(f'"{column}" is missing or empty; fill it in or remove the row')
    return list(dict.fromkeys(listed))


def _with_decimal_point(layout: Layout, row: Row, answer: str) -> str:
    number = _DECIMAL_COMMA.fullmatch(answer[:100]) if layout.answer_format != "text" else None
    if number is None or layout.decimal_mark == "point":
        return answer
    if layout.decimal_mark == "comma":
        return re.sub(r"[.\s]", "", number[1]).replace(",", ".") + number[2]
    # Spreadsheets separate with semicolons just where they write decimal commas.
    in_thousands = re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", number[1]) and row.delimiter != ";"
    if ("," in number[1] and not in_thousands) or ("." in number[1] and row.delimiter == ";"):
        raise row.error(
            f"the answer {answer!r} can be read in two ways; add bench.decimal_mark=comma or bench.decimal_mark=point"
        )
    return answer
