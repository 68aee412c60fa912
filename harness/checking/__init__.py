"""Running programs on test cases, for graders and methods alike."""

from .asserts import entry_point_of, parse_cases
from .grading import grade_program
from .results import CaseResult
from .running import run_cases

VERSION = 2
"""Raise it whenever a case's result could change."""

__all__ = ["VERSION", "CaseResult", "entry_point_of", "grade_program", "parse_cases", "run_cases"]
