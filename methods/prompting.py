"""Direct prompting and Chain-of-Thought: one reply, with or without reasoning before the answer."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from harness import CODE_KINDS, Ability, Attempt, Context, Kind, Message, Problem, Prompts, Request, Solution

from . import coding
from .exemplars import FOLDER, worked_examples

PROMPTS = Prompts(Path(__file__).parent / "prompts" / "questions.yaml")


@dataclass(frozen=True)
class Direct:
    shots: NonNegativeInt | None = None
    max_tokens: PositiveInt = 1024
    temperature: NonNegativeFloat = 0.0
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0

    version: ClassVar[int] = 1
    kinds: ClassVar[frozenset[Kind]] = CODE_KINDS | {"question"}
    needs: ClassVar[frozenset[Ability]] = frozenset()
    files: ClassVar[tuple[Path, ...]] = (PROMPTS.path, coding.PROMPTS.path, FOLDER / "general.yaml")
    executes: ClassVar[bool] = False
    reasons: ClassVar[bool] = False

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        if problem.kind == "question":
            request = self._question_request(problem)
        else:
            request = (coding.planned_code_request if self.reasons else coding.code_request)(problem, self.max_tokens)
        reply = await context.generate(replace(request, temperature=self.temperature, top_p=self.top_p))
        yield Attempt(Solution(reply.text, truncated=reply.truncated))

    def _question_request(self, problem: Problem) -> Request:
        examples = worked_examples(problem, self.shots)
        system = PROMPTS.render("system_cot" if self.reasons else "system_direct", shots=len(examples))
        messages = [Message("system", system)]

        def ask(question: str, context: str = "") -> None:
            instruction = problem.instruction if len(messages) == 1 else ""
            text = PROMPTS.render("question", instruction=instruction, context=context, question=question)
            messages.append(Message("user", text))

        for example in examples:
            ask(example.question)
            messages.append(Message("assistant", example.reasoning if self.reasons else example.answer))
        ask(problem.statement, problem.context)
        prefill = PROMPTS.render("cue") if self.reasons else ""
        return Request(tuple(messages), self.max_tokens, prefill=prefill, stop=("\nQ:",))


@dataclass(frozen=True)
class ChainOfThought(Direct):
    reasons: ClassVar[bool] = True
