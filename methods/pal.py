"""Program-aided language models (arXiv 2211.10435): the model writes `solution()`, and Python calls it."""

import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from harness import Attempt, Context, FileExemplar, Problem, Prompts, Request, WordProblem

from .defaults import REPLY_TOKENS, QuestionMethod
from .exemplars import FOLDER, ProgramExemplar, file_examples, program_examples
from .program_aided import FENCE, fenced, few_shot, find_program, question_of, run_program

PROMPTS = Prompts(Path(__file__).parent / "prompts" / "pal.yaml")

_DEFINES_SOLUTION = re.compile(r"^[ \t]*+def solution\b", re.MULTILINE)


@dataclass(frozen=True)
class ProgramAided(QuestionMethod):
    shots: NonNegativeInt | None = None
    max_tokens: PositiveInt | None = REPLY_TOKENS
    seconds: PositiveFloat = 10.0
    paper_limits: bool = True  # as in stored configurations that lack it; conf/method turns it off

    files = (PROMPTS.path, FOLDER)

    def exemplars_for(self, problem: Problem) -> tuple[FileExemplar, ...]:
        return file_examples(problem, self.shots, "program")

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        shown = [
            (PROMPTS.render("question", question=example.question), fenced(_as_function(example)))
            for example in program_examples(problem, self.shots)
        ]
        asked = PROMPTS.render("question", question=question_of(problem))
        as_published = self.paper_limits and isinstance(problem, WordProblem)
        request = Request(
            few_shot(PROMPTS.render("system"), problem.instruction, shown, asked),
            self.max_tokens or (512 if as_published else REPLY_TOKENS),
            prefill=FENCE + PROMPTS.render("opening"),
            prefill_stop=("```",),
            plain_stop=("\n\n\n", "\nQ:") if as_published else ("\nQ:",),
        )
        reply = await context.generate(self.sampled(request))
        program = find_program(reply, _DEFINES_SOLUTION)
        yield await run_program(problem, context, reply, program, ("solution",), self.seconds)


def _as_function(example: ProgramExemplar) -> str:
    docstring = re.sub(r'\\|"(?=""|\Z)', r"\\\g<0>", example.question)
    return PROMPTS.render("function", docstring=docstring, body=example.inlined.rstrip())
