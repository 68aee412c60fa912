"""Running programs on test cases, for graders and methods alike."""

from .asserts import entry_point_of, parse_cases
from .differential import ReferenceTests
from .executor import leaves_solve_uncalled, run_cases
from .results import CaseResult
from .verdicts import grade_program

VERSION = 2
"""Raise it whenever a case's result could change."""

__all__ = [
    "VERSION",
    "CaseResult",
    "ReferenceTests",
    "entry_point_of",
    "grade_program",
    "leaves_solve_uncalled",
    "parse_cases",
    "run_cases",
]
