"""One program for each problem, and six ways to get an answer from it."""

import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from harness import Attempt, Context, FileExemplar, Problem, Sandbox, Solution, Traits, traces

from ..defaults import REPLY_TOKENS, QuestionMethod
from ..exemplars import FOLDER, file_examples, program_examples
from ..program_aided import FENCE, find_program, question_of
from .examples import run_in_sandbox
from .guest.literals import clip
from .interpreter import interpret
from .prompter import PROMPTS, Prompter
from .simulator import Simulator
from .trace import Trace

Variant = Literal["interweave", "python", "lm", "lm_state", "try_python_except_lm", "try_python_except_lm_state"]

_ASSIGNS_ANSWER = re.compile(r"^[ \t]*+answer *+[=:]", re.MULTILINE)
_FINAL_REPLY_CHARACTERS = 20_000


@dataclass(frozen=True)
class _Result:
    solution: Solution
    final_reply: str = ""
    fallback: str = ""  # why the model gave the final answer


@dataclass(frozen=True)
class ChainOfCode(QuestionMethod):
    variant: Variant = "interweave"
    prompting: Literal["single_task", "cross_task"] = "single_task"
    shots: NonNegativeInt | None = None
    max_tokens: PositiveInt = REPLY_TOKENS
    step_tokens: PositiveInt = 256
    trace_tokens: PositiveInt = 2048
    retries: NonNegativeInt = 2
    max_simulated_steps: NonNegativeInt = 200
    seconds: PositiveFloat = 5.0
    short_answers: bool = True  # as in stored configurations that lack it; conf/method turns it off

    files = (PROMPTS.path, FOLDER)
    traits = Traits(title="Chain of Code", variant_option="variant", control="self_consistency", control_inner="cot")

    @property
    def control_options(self) -> dict[str, int | None]:
        return {"inner.shots": self.shots, "inner.max_tokens": self.max_tokens}

    def exemplars_for(self, problem: Problem) -> tuple[FileExemplar, ...]:
        """Cross-task prompts are always drawn from ours."""
        return file_examples(problem, self.shots, "program") if self.prompting == "single_task" else ()

    async def prepare_exemplars(self, problem: Problem, sandbox: Sandbox) -> None:
        for example in program_examples(problem, self.shots):
            await run_in_sandbox(example, sandbox, self.seconds)

    async def solve(self, problem: Problem, context: Context) -> AsyncGenerator[Attempt, None]:
        prompter = self._prompter(problem, context)
        reply = await context.generate(self.sampled(prompter.program(self.max_tokens)))
        program = find_program(reply, _ASSIGNS_ANSWER)
        if reply.thought or not reply.text.startswith(FENCE):
            prompter = replace(prompter, can_prefill=False)
        simulator = Simulator(
            context,
            prompter,
            program.source,
            step_tokens=self.step_tokens,
            answer_tokens=self.step_tokens if self.short_answers else self.max_tokens,
            trace_tokens=self.trace_tokens,
            retries=self.retries,
            max_steps=self.max_simulated_steps,
        )
        trace = Trace()
        unusable = program.unusable()
        result = _Result(unusable) if unusable else await self._answer(simulator, trace)

        tags: dict[str, bool | int] = {"simulated_steps": len(trace.simulated)}
        if not unusable and self.variant not in ("lm", "lm_state"):
            tags["python_only"] = not (trace.simulated or result.fallback or result.solution.failure)
        steps = trace.kept()
        shown: traces.Interweaving = {
            "type": "coc",
            "program": program.source,
            "steps": steps,
            "elided_steps": trace.count - len(steps),
            "fallback": result.fallback,
            "final_reply": clip(result.final_reply, _FINAL_REPLY_CHARACTERS),
        }
        yield Attempt(result.solution, reply.text, trace=shown, tags=tags)

    def _prompter(self, problem: Problem, context: Context) -> Prompter:
        cross_task = self.prompting == "cross_task"
        question, instruction = question_of(problem), problem.instruction
        if cross_task and instruction:  # it describes this question, and none of the exemplars
            question, instruction = f"{instruction}\n{question}", ""
        examples = program_examples(problem, self.shots, cross_task, context.seed)
        return Prompter(question, instruction, examples, can_prefill="prefill" in context.abilities)

    async def _answer(self, simulator: Simulator, trace: Trace) -> _Result:
        if self.variant == "lm":
            return _Result(*await simulator.answer())
        if self.variant == "lm_state":
            return _Result(*await simulator.trace_and_answer())

        stand_in = simulator if self.variant == "interweave" else None
        execution = await interpret(simulator.program, simulator.context.sandbox, self.seconds, trace, stand_in)
        if not execution.solution.failure or self.variant == "python":
            return _Result(execution.solution)
        why = execution.solution.reason or "The program crashed."
        if self.variant == "try_python_except_lm":
            return _Result(*await simulator.answer(), why)
        if self.variant == "try_python_except_lm_state" or execution.unparsable:
            return _Result(*await simulator.trace_and_answer(), why)
        return _Result(*await simulator.conclude(trace), why)
