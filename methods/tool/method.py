"""The model calls the tool for as long as it likes, or may; its last message is the solution."""

from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from harness import (
    CODE_KINDS,
    Attempt,
    Calling,
    Context,
    FileExemplar,
    Message,
    Problem,
    Request,
    Solution,
    ToolResult,
    Traits,
    traces,
)

from .. import coding
from ..defaults import REPLY_TOKENS, QuestionMethod
from ..exemplars import FOLDER, file_examples, worked_examples
from .python import PROMPTS, Python


@dataclass(frozen=True)
class ToolCalling(QuestionMethod):
    shots: NonNegativeInt | None = 0
    rounds: PositiveInt = 8
    max_tokens: PositiveInt = REPLY_TOKENS
    seconds: PositiveFloat = 10.0
    output_characters: PositiveInt = 2000

    kinds = CODE_KINDS | QuestionMethod.kinds
    needs = frozenset({"tools"})
    files = (PROMPTS.path, coding.PROMPTS.path, FOLDER / "general.yaml")
    traits = Traits(title="Tool calling")

    def exemplars_for(self, problem: Problem) -> tuple[FileExemplar, ...]:
        return file_examples(problem, self.shots, "reasoning")

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        messages = [Message("user", self._asking(problem))]
        turns: list[traces.ToolTurn] = []
        async with aclosing(Python(problem, context, self.seconds, self.output_characters)) as python:
            while True:
                may_call = len(turns) < self.rounds
                messages += [] if may_call else [Message("user", PROMPTS.render("last_request", problem=problem))]
                request = Request(tuple(messages), self.max_tokens, tools=(python.tool,), may_call=may_call)
                reply = await context.generate(self.sampled(request))
                turns.append({"thought": reply.reasoning, "reply": reply.text, "calls": []})
                if not (may_call and reply.tool_calls):
                    break
                messages.append(Calling.of(reply))
                for position, call in enumerate(reply.tool_calls):
                    turns[-1]["calls"].append(use := await python.answer(call, position, reply.truncated))
                    messages.append(ToolResult("tool", use["result"], call.id, call.name))
        statuses = Counter(use["status"] for turn in turns for use in turn["calls"])
        tags = {
            "tool_calls": statuses.total(),
            "failed_calls": statuses["failed"],
            "refused_calls": statuses["refused"],
            "rounds_ran_out": not may_call,
        }
        yield Attempt(
            Solution(reply.text, truncated=reply.truncated), trace=traces.Tools(type="tool", turns=turns), tags=tags
        )

    def _asking(self, problem: Problem) -> str:
        if problem.kind == "question":
            return PROMPTS.render("question", problem=problem, examples=worked_examples(problem, self.shots))
        return PROMPTS.render("task", task=coding.task_text(problem))
