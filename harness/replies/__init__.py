"""Reading answers and programs out of replies. All methods and graders share these readers."""

from .answers import format_of, grade_answer, read_answer, same_answer
from .choices import options_of
from .programs import read_program

VERSION = 1
"""Raise it whenever a reading could change, so that stored solutions are graded again."""

__all__ = ["VERSION", "format_of", "grade_answer", "options_of", "read_answer", "read_program", "same_answer"]
