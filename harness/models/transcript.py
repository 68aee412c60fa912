"""Turns generated token ids into a `Reply`. It says what the next token may be, and when to stop generating."""

from dataclasses import replace
from typing import Literal

from ..contracts.model import Reply, TokenChange, Usage
from .template import Prompt, Template
from .thinking import TEMPERATURE, TOP_P
from .tool_calls import opens_call, split_calls, with_calls

THOUGHT_SAMPLED = f"thinking sampled at temperature {TEMPERATURE}"
_LONGEST_CHARACTER = 4  # in byte tokens
_MOST_REWRITTEN = 2  # tokens of a healed prefill: an indent, and its last space
_NEWLINES_AFTER_THOUGHT = 2
_NEVER = -100.0  # the strongest logit bias that vLLM takes


class Transcript:
    """Call `add` with each token until `finish` is set, then `reply`.

    The next token is the first of `forced`, if there is one. Otherwise it is one of `allowed`, chosen with `bias`,
    and by the settings of `Prompt.thought_request` while `thinking`.
    """

    def __init__(self, template: Template, prompt: Prompt) -> None:
        self._template, self._prompt = template, prompt
        self.ids: list[int] = []  # all that follows the prompt's
        self.forced: list[int] = []
        self._phase: Literal["undecided", "thinking", "after thinking", "answer"] = (
            "thinking" if prompt.starts_thinking else "undecided" if template.marks and not prompt.prefill else "answer"
        )
        self._text = ""  # of the current phase
        self._reasoning = ""
        self._lines = 0
        self._undecoded: list[int] = []  # tokens that end within a character
        self._changes: list[TokenChange] = []
        self._owed = prompt.healed
        self._rewritten = 0  # leading tokens that only spell the prefill again, and so count as prompt
        self._thought_tokens = 0
        self._ran_out = False
        self.confine(prompt.room)
        self.finish: Literal["end", "stop", "lines", "length"] | None = "length" if self._exhausted else None

    def confine(self, room: int) -> None:
        """Fit the thought into `room` tokens with the answer, which keeps its limit or half of them."""
        prompt, ending = self._prompt, len(self._template.thought_ending) + _NEWLINES_AFTER_THOUGHT
        room = min(room, prompt.room)
        self._allowance = min(self._template.thinking_tokens, room - min(prompt.max_tokens, room // 2) - ending)
        thought = 0 if self._phase == "answer" else max(self._allowance, 1) + ending
        self.most_tokens = min(room, thought + prompt.max_tokens + (_MOST_REWRITTEN if prompt.healed else 0))

    @property
    def thinking(self) -> bool:
        return self._phase == "thinking"

    @property
    def allowed(self) -> list[int] | None:
        return self._template.continuations(self._owed) if self._owed and not self._undecoded else None

    @property
    def bias(self) -> dict[int, float]:
        if not self.thinking:
            return self._prompt.logit_bias
        if self._thought or not self._prompt.starts_thinking:
            return {}
        # On means that it thinks, so the thought cannot end before it has begun.
        closing = next(token for token in self._template.thought_ending if self._template.piece([token]).strip())
        return dict.fromkeys([closing, *self._template.end_ids], _NEVER)

    def add(self, token: int, plain: int | None = None) -> bool:
        """Returns whether the reply is finished. `plain` is the token that the unguided prompt favoured."""
        assert self.finish is None
        if self.thinking and not self.forced and token in self._template.end_ids and not self._calls_in_thought:
            self.forced = list(self._template.thought_ending)  # ending here would leave no answer
        if self.forced:
            token = self.forced.pop(0)
        if plain is not None and plain != token:
            offset = len(self._prompt.prefill) + len(self._text)
            self._changes.append(TokenChange(offset, self._spell(token), self._spell(plain)))
        self.ids.append(token)
        ended = token in self._template.end_ids
        if self.allowed and self._owed.startswith(text := self._template.piece([token])):
            self._owed = self._owed.removeprefix(text)
            self._rewritten += 1
        elif not ended:
            self._undecoded.append(token)
            self._decode(whole=False)
        if self.finish is None and (ended or self._exhausted):
            self._decode(whole=True)
            self.finish = self.finish or ("end" if ended else "length")
        if self.finish is None and self.thinking and not self.forced and len(self.ids) >= self._allowance:
            self.forced, self._ran_out = list(self._template.thought_ending), True
        return self.finish is not None

    def usage(self, prompt: int, cached: int | None) -> Usage:
        """Given the tokens of the prompts, and how many of those were not computed."""
        reasoning = self._thought_tokens if self._thought else 0
        return Usage(prompt + self._rewritten, cached, len(self.ids) - self._rewritten, reasoning=reasoning)

    def reply(self, usage: Usage, seconds: float) -> Reply:
        """A reply cut short by the caller counts as ended by length."""
        prompt = self._prompt
        text = "" if self.thinking else prompt.prefill + self._text
        ids_known = self.finish == "lines" and not self._thought_tokens and prompt.prefill_ids is not None
        reply = Reply(
            text=text,
            finish=self.finish or "length",
            reasoning=self._thought,
            usage=usage,
            seconds=seconds,
            token_ids=(*(prompt.prefill_ids or ()), *self.ids) if ids_known else (),
            changes=tuple(change for change in self._changes if change.offset <= len(text)),
            notes=prompt.notes,
            thought_ran_out=self._ran_out,
        )
        if self.finish == "end" and self._calls_in_thought:
            thought, _ = split_calls(self._thought)
            reply = replace(reply, reasoning=thought, text=self._thought.removeprefix(thought))
        reply = with_calls(reply, prompt.request)
        if not self._thought or prompt.request.temperature:
            return reply
        sent = {"thought_temperature": TEMPERATURE, "thought_top_p": TOP_P}
        return replace(reply, notes=(*reply.notes, THOUGHT_SAMPLED), sent=sent)

    @property
    def _thought(self) -> str:
        opening, _ = self._template.marks or ("", "")  # which a model may write again
        return (self._text if self.thinking else self._reasoning).strip().removeprefix(opening).lstrip()

    @property
    def _calls_in_thought(self) -> bool:
        """gpt-oss goes from its thought straight to a call."""
        return self.thinking and bool(self._prompt.request.tools) and opens_call(self._text)

    @property
    def _exhausted(self) -> bool:
        generated, budget = len(self.ids) - self._rewritten, self._prompt.request.tokens_left
        opening = self._phase == "undecided" and self._text.strip()  # may yet turn out to be a thought's
        return (
            len(self.ids) >= self.most_tokens
            or (budget is not None and generated >= budget)
            or (generated - self._thought_tokens >= self._prompt.max_tokens and not opening)
        )

    def _spell(self, token: int) -> str:
        text = self._template.piece([token]) or str(self._template.tokenizer.decode([token]))
        return text.removeprefix(self._owed)

    def _decode(self, whole: bool) -> None:
        """Unless `whole`, waits for the rest of a character."""
        was_thinking = self.thinking
        piece = self._template.piece(self._undecoded)
        if whole or not piece.endswith("\ufffd") or len(self._undecoded) >= 4 * _LONGEST_CHARACTER:
            self._read(piece.removeprefix(self._owed))
            self._undecoded, self._owed = [], ""
        if was_thinking or self._phase in ("thinking", "after thinking"):
            self._thought_tokens = len(self.ids)

    def _read(self, piece: str) -> None:
        opening, closing = self._template.marks or ("", "")
        if self._phase == "undecided":
            piece, self._text = self._text + piece, ""
            if piece.lstrip().startswith(opening):
                self._phase, piece = "thinking", piece.lstrip().removeprefix(opening)
            elif opening.startswith(piece.lstrip()):
                self._text = piece
            else:
                self._phase = "answer"
        if self._phase == "thinking":
            self._text += piece
            if closing in self._text[-len(piece) - len(closing) :]:
                self._reasoning, _, piece = self._text.partition(closing)
                self._phase, self._text, self.forced = "after thinking", "", []
        if self._phase == "after thinking" and (piece := piece.lstrip("\n")):
            self._phase = "answer"
        if self._phase == "answer":
            self._read_answer(piece)

    def _read_answer(self, piece: str) -> None:
        seen = len(self._text)
        self._text += piece
        self._lines += piece.count("\n")
        found = (self._text.find(stop, max(0, seen - len(stop) + 1)) for stop in self._prompt.stops)
        if places := [place for place in found if place >= 0]:
            self._text, self.finish = self._text[: min(places)], "stop"
        elif self._prompt.max_lines is not None and self._lines >= self._prompt.max_lines:
            self.finish = "lines"
