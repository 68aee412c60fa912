"""Every request that Chain of Code makes about one problem."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import Message, Prompts, Request

from ..exemplars import ProgramExemplar
from ..program_aided import FENCE, fenced, few_shot
from .examples import exemplar_trace
from .trace import OPENING, FailedStep

PROMPTS = Prompts(Path(__file__).with_name("prompts.yaml"))
EXEMPLAR_TRACE_CHARACTERS = 9000  # for all the exemplars of a prompt together
_NEXT_QUESTION = "\nQ:"


@dataclass(frozen=True)
class Prompter:
    question: str
    instruction: str
    examples: tuple[ProgramExemplar, ...]
    can_prefill: bool

    def program(self, max_tokens: int) -> Request:
        shown = [(PROMPTS.render("question", question=each.question), fenced(each.program)) for each in self.examples]
        messages = self._turns("program_system", shown, PROMPTS.render("question", question=self.question))
        return Request(messages, max_tokens, prefill=FENCE, prefill_stop=("```",), plain_stop=(_NEXT_QUESTION,))

    def answer(self, program: str, max_tokens: int) -> Request:
        shown = [(_posed(each.question, each.program, "A:"), each.answer) for each in self.examples]
        messages = self._turns("answer_system", shown, _posed(self.question, program, "A:"))
        return Request(messages, max_tokens, "simulate", plain_stop=(_NEXT_QUESTION,))

    def whole_trace(self, program: str, max_tokens: int) -> Request:
        messages = self._turns("trace_system", self._traced, _posed(self.question, program, "Trace:\n"))
        return Request(messages, max_tokens, "simulate", prefill=OPENING, plain_stop=(_NEXT_QUESTION,))

    def step(self, program: str, trace: str, failed: FailedStep, max_tokens: int) -> Request:
        target = next(iter(failed.targets), "")
        if not self.can_prefill:
            trace += f"\n\n{PROMPTS.render('step_request', step=failed, target=target)}"
        elif target:
            trace += f" {{{target!r}:"  # the model need only supply the value
        stop = ("\nline:", "\nA:", "\n\n", "\nrejected:")  # after a retry, models copy the rejection too
        return self._continuation("step_system", program, trace, max_tokens, stop)

    def conclusion(self, program: str, trace: str, max_tokens: int) -> Request:
        return self._continuation("conclusion_system", program, f"{trace}A:", max_tokens, ("\nline:", "\n\n"))

    def _continuation(self, system: str, program: str, trace: str, max_tokens: int, stop: tuple[str, ...]) -> Request:
        """The trace comes last either way, so that a longer one extends the prompt before."""
        asked = _posed(self.question, program, "Trace:\n")
        if self.can_prefill:
            messages = self._turns("trace_system", self._traced, asked)
            return Request(
                messages, max_tokens, "simulate", prefill=trace, prefill_stop=stop, plain_stop=(_NEXT_QUESTION,)
            )
        # As turns, the exemplars would teach such a model to reply with a whole trace.
        parts = [self.instruction, *(posed + traced for posed, traced in self._traced), asked + trace]
        messages = (Message("system", PROMPTS.render(system)), Message("user", "\n\n".join(filter(None, parts))))
        return Request(messages, max_tokens, "simulate")

    @cached_property
    def _traced(self) -> list[tuple[str, str]]:
        share = EXEMPLAR_TRACE_CHARACTERS // max(len(self.examples), 1)
        return [
            (_posed(each.question, each.program, "Trace:\n"), f"{exemplar_trace(each, share)}A: {each.answer}")
            for each in self.examples
        ]

    def _turns(self, system: str, shown: list[tuple[str, str]], asked: str) -> tuple[Message, ...]:
        return few_shot(PROMPTS.render(system, shots=len(shown)), self.instruction, shown, asked)


def _posed(question: str, program: str, cue: str) -> str:
    return PROMPTS.render("program", question=question, program=fenced(program), cue=cue)
