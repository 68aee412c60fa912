"""Reading answers and programs out of replies. All methods and graders share these readers."""

from .answers import format_of, grade_answer, grade_as_written, read_answer, same_answer
from .blocks import parse, parse_or_raise, statements_of
from .characters import folded
from .choices import options_of
from .programs import read_program
from .thoughts import after_reasoning

VERSION = 3
"""Raise it whenever a reading could change, so that stored solutions are graded again."""

__all__ = [
    "VERSION",
    "after_reasoning",
    "folded",
    "format_of",
    "grade_answer",
    "grade_as_written",
    "options_of",
    "parse",
    "parse_or_raise",
    "read_answer",
    "read_program",
    "same_answer",
    "statements_of",
]
