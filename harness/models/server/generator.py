"""One request without guidance: leaves room for thinking, and holds the answer to the request's limits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...contracts.model import Reply, Request, Usage
from ...errors import ContextOverflowError
from ...records.usage import add_known
from ...replies.thoughts import THINKING_MARKS
from ..template import PREFILL_IGNORED, Template
from .client import Asker, PrefillRefusedError, Question
from .habit import Habit
from .limits import read_reply
from .prices import Prices
from .prompts import ServerPrompt, in_one_turn
from .thoughts import Parts, parts_of
from .tools import with_served_calls
from .wire import LIMIT_FIELDS, Answer

PREFILL_REFUSED = "prefill ignored: the server refuses it"
ONE_TURN = "past turns joined into one message, so that the model thinks"
NEVER_THINKS = "thinking could not be turned on"
STILL_THINKS = "thinking could not be turned off"
_TOKENS_PER_LINE = 32  # a first guess, since no server can stop after a number of lines
_NEARLY = 0.97  # counts of a thought differ by its marks, and some are estimates


@dataclass(eq=False)
class Generator:
    """One model's."""

    asker: Asker
    prompt_for: Callable[[Request], ServerPrompt]
    template: Template | None
    prices: Prices
    thinking_tokens: int
    max_stops: int
    has_logprobs: bool
    can_prefill: bool
    habits: dict[bool, Habit] = field(init=False)  # by whether thinking is on
    refuses_prefill: bool = False

    def __post_init__(self) -> None:
        unknown = None if self.asker.is_chat else False
        # Claude shows nothing of a thought, so a short one would pass for part of the answer.
        is_known = self.is_claude or (self.template and self.template.may_think)
        self.habits = {True: Habit(True if is_known else unknown), False: Habit(unknown)}

    @property
    def is_claude(self) -> bool:
        is_left_to_us = not self.asker.extra.keys() & {"thinking", "reasoning"}
        return self.asker.is_chat and "claude" in self.asker.name.lower() and is_left_to_us

    def first_body(self, request: Request) -> dict[str, Any]:
        habit = self.habits[request.thinking]
        return self.asker.first_body(_Generation(self, request, habit, True)._question(habit.thinks is None))

    async def generate(self, request: Request) -> Reply:
        habit = self.habits[request.thinking]
        if habit.thinks is None and self.habits[True].thinks is False:
            habit.thinks = False
        async with habit.turn():
            return await _Generation(self, request, habit, not self.refuses_prefill).run()


@dataclass
class _Generation:
    """One request's."""

    model: Generator
    request: Request
    habit: Habit
    may_prefill: bool
    may_stop: bool = True
    guesses_lines: bool = True
    is_scouting: bool = True
    paid: list[Answer] = field(default_factory=list)
    counted: list[Answer] = field(default_factory=list)  # without one that only showed whether the model thinks

    async def run(self) -> Reply:
        while True:
            is_scout = self.is_scouting and self.habit.thinks is None
            question = self._question(is_scout)
            try:
                answer = await self._ask(question)
            except PrefillRefusedError:
                self.may_prefill = False
                continue
            self.model.refuses_prefill |= not self.may_prefill
            parts = self._parts(question, answer)
            if not parts.thought and self._may_think_in_one_turn(question):
                question, answer, parts = await self._try_one_turn(is_scout) or (question, answer, parts)
            self.habit.learn(answer, parts)
            ran_out = self._ran_out(answer, parts)
            if question.thinks and answer.choice.is_cut and not self.model.asker.is_chat and self._left() > 0:
                answer = await self._finished(question, answer, parts)
                parts = self._parts(question, answer)
            reply = self._reply(question, answer, parts, ran_out)
            if self._left() <= 0:
                return reply
            if is_scout:
                self.is_scouting = False
                if self._left() < self.request.max_tokens or not self._misjudged(question, answer, parts):
                    return reply
                self.counted.clear()
            elif not self._needs_more(question, answer, parts, reply):
                return reply

    def _left(self) -> float:
        if self.request.tokens_left is None:
            return math.inf
        return self.request.tokens_left - sum(answer.counts.generated or 0 for answer in self.paid)

    def _may_think_in_one_turn(self, question: Question) -> bool:
        messages = question.request.messages
        # A chat template may leave it to the model whether to open a thought.
        is_meant_to = self.model.asker.is_self_hosted and self.request.thinking and question.budget > 0
        return is_meant_to and in_one_turn(messages) != messages and self._left() > self.request.max_tokens

    async def _try_one_turn(self, is_scout: bool) -> tuple[Question, Answer, Parts] | None:
        question = self._question(is_scout, one_turn=True)
        answer = await self._ask(question)
        parts = self._parts(question, answer)
        if not (parts.thought or self.habit.thinks):
            self.counted.pop()
            return None
        self.habit.needs_one_turn, self.counted = True, [answer]
        return question, answer, parts

    def _question(self, is_scout: bool, *, one_turn: bool = False) -> Question:
        """A scout is asked as if the model thought, but greedily as if it did not."""
        model, request = self.model, self.request
        if one_turn or self.habit.needs_one_turn:
            request = replace(request, messages=in_one_turn(request.messages))
        thinks = bool(self.habit.thinks)
        has_room = thinks or is_scout
        # A begun reply would keep the model from thinking, or land in the middle of its thought.
        keeps_prefill = self.may_prefill and not thinks and not (is_scout and request.thinking)
        prompt = model.prompt_for(request if keeps_prefill else replace(request, prefill="", prefill_ids=()))
        limit, logprobs = request.max_tokens, None
        if has_room:  # raw text is continued by a second call, and a chat is not
            limit = model.thinking_tokens + (request.max_tokens if model.asker.is_chat else 0)
        elif request.max_lines and not model.asker.is_chat:
            limit = min(limit, _TOKENS_PER_LINE * request.max_lines) if self.guesses_lines else limit
            logprobs = 1 if model.has_logprobs else None  # shows where tokens end
        limit = int(min(limit, self._left()))
        budget = min(model.thinking_tokens, limit - 1) if has_room else 0
        stops = self._stops(prompt) if self.may_stop and not has_room else ()
        return Question(request, prompt, limit, budget, thinks, stops, logprobs)

    def _stops(self, prompt: ServerPrompt) -> tuple[str, ...]:
        return tuple(dict.fromkeys(prompt.stops))[: self.model.max_stops]

    async def _ask(self, question: Question) -> Answer:
        answer = await self.model.asker.ask(question)
        self.paid.append(answer)
        self.counted.append(answer)
        return answer

    def _parts(self, question: Question, answer: Answer) -> Parts:
        template = self.model.template
        opens = bool(template and template.starts_thinking and self.request.thinking)
        if self.model.asker.is_chat:  # whose server may have set the thought apart, or seen none
            opens = (opens or self.habit.is_bare) and answer.choice.is_cut
        parts = parts_of(answer, question.prompt, template, starts_thinking=opens)
        may_hide = self.model.is_claude and "thinking" in answer.sent and self.request.thinking
        if may_hide and not parts.thought and answer.counts.reasoning_tokens is None:
            return replace(parts, reasoning_tokens=None, text_tokens=None)
        return parts

    def _ran_out(self, answer: Answer, parts: Parts) -> bool:
        allowance = self.model.thinking_tokens
        is_unanswered = answer.choice.is_cut and not (parts.text.strip() or answer.choice.calls) and self._left() > 0
        is_spent = (answer.counts.generated or 0) >= allowance and parts.rough_reasoning_tokens >= allowance * _NEARLY
        return parts.thought and (is_unanswered or is_spent)

    async def _finished(self, question: Question, begun: Answer, parts: Parts) -> Answer:
        """The whole of a raw text that reached the allowance, with its thought closed if it was still open."""
        template, written = self.model.template, begun.choice.content or ""
        room = self.request.max_tokens - (parts.text_tokens or 0 if parts.text else 0)
        if not parts.text:
            marks = template.marks if template else next((pair for pair in THINKING_MARKS if pair[0] in written), None)
            if marks is None:
                return begun
            written += "" if marks[1] in written else f"\n{marks[1]}\n\n"
        if room <= 0:
            return begun
        more = template.tokenizer.encode(written, add_special_tokens=False) if template else written
        prompt = replace(question.prompt, fields={"prompt": question.prompt.fields["prompt"] + more})
        try:
            rest = await self._ask(replace(question, prompt=prompt, limit=int(min(room, self._left()))))
        except ContextOverflowError:
            return begun
        choice = rest.choice.model_copy(update={"text": written + (rest.choice.content or "")})
        generated = add_known([begun.counts.generated, rest.counts.generated])
        recounted = {"completion_tokens": generated, "total_tokens": None, "reasoning_tokens": None, "cost": None}
        counts = begun.counts.model_copy(update=recounted)
        limit = dict.fromkeys(begun.sent.keys() & LIMIT_FIELDS, question.limit + (rest.limit or room))
        return replace(rest, choice=choice, counts=counts, sent={**begun.sent, **limit})

    def _misjudged(self, question: Question, answer: Answer, parts: Parts) -> bool:
        """Whether a scout's reply is other than it would have been, had we known the model."""
        if parts.thought:
            may_have_looped = answer.choice.is_cut and answer.sent.get("temperature") == 0
            return may_have_looped or bool(question.prompt.prefill)
        lost_prefill = self.may_prefill and self.model.can_prefill and self.request.prefill != question.prompt.prefill
        is_long = answer.choice.is_cut or (answer.counts.generated or 0) > self.request.max_tokens
        return lost_prefill or (is_long and not self._has_own_limit)

    def _needs_more(self, question: Question, answer: Answer, parts: Parts, reply: Reply) -> bool:
        """Whether a limit that was meant for the answer ended something else."""
        if question.thinks:
            return False
        if parts.thought and (answer.choice.is_cut or question.prompt.prefill):
            return True
        is_unanswered = not parts.text and (parts.thought or answer.choice.content is None)
        if is_unanswered and "stop" in answer.sent and self.may_stop and answer.choice.finish_reason in ("stop", None):
            self.may_stop = False
            return True
        was_guess, self.guesses_lines = self.guesses_lines and self.request.max_lines, False
        return bool(was_guess) and reply.truncated and question.limit < self.request.max_tokens

    @property
    def _has_own_limit(self) -> bool:
        return any(name in self.model.asker.extra for name in LIMIT_FIELDS)

    def _reply(self, question: Question, answer: Answer, parts: Parts, ran_out: bool) -> Reply:
        model, request = self.model, self.request
        has_room = bool(question.budget) and not self._has_own_limit
        template = None if model.asker.is_chat else model.template
        reply = read_reply(answer, parts, question.prompt, request, template, had_room=has_room)
        reply = with_served_calls(reply, answer, request, is_self_hosted=model.asker.is_self_hosted)
        notes = [*reply.notes, *model.asker.notes(question, answer), *model.prices.notes(self.paid)]
        if model.can_prefill and request.prefill and not question.prompt.prefill:
            notes.append(PREFILL_IGNORED if self.may_prefill else PREFILL_REFUSED)
        if question.request.messages != request.messages:
            notes.append(ONE_TURN)
        if parts.thought and not request.thinking:
            notes.append(STILL_THINKS)
        if model.is_claude and request.thinking and not parts.thought and "thinking" not in answer.sent:
            notes.append(NEVER_THINKS)
        usage = Usage(
            answer.counts.prompt_tokens,
            answer.counts.cached_tokens,
            add_known(one.counts.generated for one in self.counted),
            model.prices.of(self.paid),
            parts.reasoning_tokens,
        )
        return replace(
            reply,
            usage=usage,
            seconds=sum(one.seconds for one in self.paid),
            notes=tuple(dict.fromkeys(notes)),
            snapshot=answer.snapshot,
            fingerprint=answer.fingerprint,
            thought_ran_out=ran_out,
            sent=model.asker.settings_sent(question, answer),
        )
