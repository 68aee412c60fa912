"""Program of Thoughts (arXiv 2211.12588): the model writes a program, and Python's `ans` is the answer."""

import re
import textwrap
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from harness import Attempt, Context, FileExemplar, Problem, Prompts, Request, WordProblem

from .defaults import REPLY_TOKENS, QuestionMethod
from .exemplars import FOLDER, file_examples, program_examples
from .program_aided import FENCE, fenced, few_shot, find_program, question_of, run_program

PROMPTS = Prompts(Path(__file__).parent / "prompts" / "pot.yaml")

_ASSIGNS_RESULT = re.compile(r"^[ \t]*+ans(?:wer)? *+[=:]", re.MULTILINE)
_RETURNS = re.compile(r"^[ \t]*+return\b", re.MULTILINE)
_ANSWER_OR_TEXT = re.compile(r"""(?P<name>\banswer\b)|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|#.*""")


@dataclass(frozen=True)
class ProgramOfThoughts(QuestionMethod):
    shots: NonNegativeInt | None = None
    max_tokens: PositiveInt | None = REPLY_TOKENS
    seconds: PositiveFloat = 5.0
    comment_bias: float = -2.0
    paper_limits: bool = True  # as in stored configurations that lack it; conf/method turns it off

    files = (PROMPTS.path, FOLDER)

    def exemplars_for(self, problem: Problem) -> tuple[FileExemplar, ...]:
        return file_examples(problem, self.shots, "program")

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        yield await (self._zero_shot if self.shots == 0 else self._few_shot)(problem, context)

    async def _few_shot(self, problem: Problem, context: Context) -> Attempt:
        opening = PROMPTS.render("opening")
        shown = [
            (PROMPTS.render("question", question=example.question), fenced(opening + _as_shown(example.inlined)))
            for example in program_examples(problem, self.shots)
        ]
        asked = PROMPTS.render("question", question=question_of(problem))
        as_published = self.paper_limits and isinstance(problem, WordProblem)
        request = Request(
            few_shot(PROMPTS.render("system"), problem.instruction, shown, asked),
            self.max_tokens or (256 if as_published else REPLY_TOKENS),
            prefill=FENCE + opening,
            prefill_stop=("```",),
            plain_stop=("\n\n", "\nQ:") if as_published else ("\nQ:",),
        )
        reply = await context.generate(self.sampled(request))
        program = find_program(reply, _ASSIGNS_RESULT)
        return await run_program(problem, context, reply, program, ("ans", "answer"), self.seconds)

    async def _zero_shot(self, problem: Problem, context: Context) -> Attempt:
        imports = PROMPTS.render("zero_shot_imports")
        opening = f"{imports}\n{PROMPTS.render('zero_shot_opening', question=problem.statement)}"
        asked = PROMPTS.render("question", question=question_of(problem))  # as well, since a prefill may be ignored
        request = Request(
            few_shot(PROMPTS.render("zero_shot_system"), problem.instruction, [], asked),
            self.max_tokens or (360 if self.paper_limits and isinstance(problem, WordProblem) else REPLY_TOKENS),
            prefill=FENCE + opening,
            prefill_stop=("```", "\n# Question"),
            logit_bias=(("#", self.comment_bias), (" #", self.comment_bias)) if self.comment_bias else (),
        )
        reply = await context.generate(self.sampled(request))
        # The question may hold fences or words that would be taken for the model's.
        written = replace(reply, text=reply.text.replace(opening, "def solver():", 1))
        program = find_program(written, _RETURNS)
        if program.source:
            program = replace(program, source=f"{imports}\n{_with_header(program.source)}")
        return await run_program(problem, context, reply, program, ("solver", "ans", "answer"), self.seconds)


def _as_shown(program: str) -> str:
    """With `answer` renamed, and no blank line, since one ends a base model's program."""
    renamed = _ANSWER_OR_TEXT.sub(lambda found: "ans" if found["name"] else found[0], program)
    return "\n".join(line for line in renamed.splitlines() if line.strip())


def _with_header(source: str) -> str:
    """A reply may hold the function's body alone."""
    is_body = re.search(r"^return\b", source, re.MULTILINE) or (_RETURNS.search(source) and "def " not in source)
    return f"def solver():\n{textwrap.indent(source, '    ')}" if is_body else source
