"""What PoT, PAL and Chain of Code share: asking for a program, and finding it in the reply."""

from .executor import failure_of, run_program
from .extraction import find_program
from .prompt import FENCE, fenced, few_shot, question_of

__all__ = ["FENCE", "failure_of", "fenced", "few_shot", "find_program", "question_of", "run_program"]
