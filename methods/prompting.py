"""Direct prompting and Chain-of-Thought: one reply, with or without reasoning before the answer."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from harness import (
    CODE_KINDS,
    Attempt,
    Context,
    FileExemplar,
    Message,
    Problem,
    Prompts,
    Reply,
    Request,
    Solution,
    Traits,
)
from harness.replies import read_answer

from . import coding
from .defaults import REPLY_TOKENS, QuestionMethod
from .exemplars import FOLDER, file_examples, worked_examples

PROMPTS = Prompts(Path(__file__).parent / "prompts" / "questions.yaml")
NEXT_QUESTION = "\nQ:"


@dataclass(frozen=True)
class Direct(QuestionMethod):
    shots: NonNegativeInt | None = None
    max_tokens: PositiveInt = REPLY_TOKENS

    kinds = CODE_KINDS | QuestionMethod.kinds
    files = (PROMPTS.path, coding.PROMPTS.path, FOLDER / "general.yaml")
    executes = False
    reasons = False
    traits = Traits(baseline=0)

    def exemplars_for(self, problem: Problem) -> tuple[FileExemplar, ...]:
        return file_examples(problem, self.shots, "reasoning" if self.reasons else "answer")

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        if problem.kind == "question":
            request = self._question_request(problem)
        else:
            request = (coding.planned_code_request if self.reasons else coding.code_request)(problem, self.max_tokens)
        request = self.sampled(request)
        reply = await context.generate(request)
        if not self._stopped_early(problem, context, reply):
            yield Attempt(Solution(reply.text, truncated=reply.truncated))
            return
        whole = await context.generate(replace(request, stop=(), plain_stop=request.stop))
        # A reader takes "Q:" for the next question, unless the text opens with it.
        from_the_stop = whole.text[whole.text.find(NEXT_QUESTION) + 1 :]
        yield Attempt(Solution(from_the_stop, truncated=whole.truncated), whole.text)

    def _stopped_early(self, problem: Problem, context: Context, reply: Reply) -> bool:
        """Ahead of its answer, a chat model's "Q:" restates the question or names a proposition."""
        is_unprefilled = reply.thought or "prefill" not in context.abilities
        if problem.kind != "question" or reply.finish != "stop" or not is_unprefilled:
            return False
        # Taken as truncated, reasoning gives only an answer that it states, and never its last number.
        stated = read_answer(problem, Solution(reply.text, truncated=self.reasons))
        return stated is None and "answer is" not in reply.text.lower()

    def _question_request(self, problem: Problem) -> Request:
        examples = worked_examples(problem, self.shots)
        cue = problem.answer_cue
        system = PROMPTS.render("system_cot" if self.reasons else "system_direct", shots=len(examples), cue=cue)
        messages = [Message("system", system)]

        def ask(question: str, context: str = "") -> None:
            instruction = problem.instruction if len(messages) == 1 else ""
            text = PROMPTS.render("question", instruction=instruction, context=context, question=question)
            messages.append(Message("user", text))

        for example in examples:
            ask(example.question)
            reasoning = example.reasoning.replace(Problem.answer_cue, cue)
            messages.append(Message("assistant", reasoning if self.reasons else example.answer))
        ask(problem.statement, problem.context)
        prefill = PROMPTS.render("cue") if self.reasons else ""
        return Request(tuple(messages), self.max_tokens, prefill=prefill, stop=(NEXT_QUESTION,))


class ChainOfThought(Direct):
    reasons = True
    traits = Traits(baseline=1)
