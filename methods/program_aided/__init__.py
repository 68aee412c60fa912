"""What PoT, PAL and Chain of Code share: asking for a program, and finding it in the reply."""

from .asking import FENCE, fenced, few_shot, question_of
from .reading import WrittenProgram, find_program
from .running import failure_of, run_program

__all__ = [
    "FENCE",
    "WrittenProgram",
    "failure_of",
    "fenced",
    "few_shot",
    "find_program",
    "question_of",
    "run_program",
]
