"""Writes a conversation with a model's own chat template, with its thinking turned on or off."""

from datetime import date
from functools import cached_property
from typing import Any

import jinja2

from ..contracts.model import Message
from ..errors import UsageError
from ..replies.thoughts import THINKING_MARKS

# A template would otherwise write today's date into the prompt, and so change the replies daily.
# Transformers passes it only plain data, so a macro takes the place of the function.
_DATE_PARTS = {f"%{code}": date(2026, 1, 1).strftime(f"%{code}") for code in "aAbBdeFHIjmMpSTyYzZ"}
_PINNED_DATES = {"date_parts": _DATE_PARTS | {"%-d": "1", "%-m": "1"}, "date_string": "26 Jul 2024"}
_PINNED_CLOCK = (
    "{% macro strftime_now(form) %}{% set now = namespace(text=form) %}"
    "{% for code, part in date_parts.items() %}{% set now.text = now.text.replace(code, part) %}{% endfor %}"
    "{{ now.text }}{% endmacro %}{{ '' }}"
)
_OPENINGS_BEFORE_NEWLINE = ("<think>", "<|channel>thought")
_QUESTION = (Message("user", "a"),)
_PROBE = "\U0010fffd"


class ChatFormat:
    """What a template does is found by trying it, so no model is known by name."""

    def __init__(self, tokenizer: Any, effort: str | None) -> None:
        self._tokenizer, self._effort = tokenizer, effort
        source = str(tokenizer.get_chat_template())
        self.prints_date = "strftime_now" in source
        self._source = _PINNED_CLOCK + source if self.prints_date else source
        self.takes_effort = "reasoning_effort" in source

        self._switches = ["enable_thinking", "thinking"]
        on, off = self._apply(_QUESTION, True), self._apply(_QUESTION, False)
        own_marks = _marks_in(source + on)
        if own_marks is None:  # do not ask for a thought that could not be told from the answer
            self._switches.remove("thinking")
        # Some models that never think inherit the marks in their vocabulary; their templates do not mention them.
        self.marks = own_marks or _marks_in(" ".join(map(str, tokenizer.added_tokens_decoder.values())))
        self._opening, self._closing = self.marks or ("", "")
        self._gap = "\n" if self._opening in _OPENINGS_BEFORE_NEWLINE else ""
        self.thought_ending = self._gap + self._closing
        self.reasons = own_marks is not None and not on.rstrip().endswith(self._closing)
        self._has_switch = on != off
        self._asks_for_thought = self.reasons and not self._has_switch and self._closing in on

    def render(self, messages: tuple[Message, ...], thinking: bool) -> str:
        # Mistral asks for a thought in its default system message, which ours would replace.
        if messages[0].role == "system" and ((thinking and self._asks_for_thought) or not self._has_system_role):
            messages = (Message("user", f"{messages[0].content}\n\n{messages[1].content}"), *messages[2:])
        text = self._apply(messages, thinking)
        if not self.reasons or text.rstrip().endswith(self._closing):
            return text
        opened = text if self.leaves_thought_open(text) else text + self._opening + self._gap
        if thinking:
            # After exemplars without thoughts, a model would skip its own. But a template that only
            # strips past thoughts may belong to a model that has none, so that one is left to choose.
            return opened if self._has_switch or self._asks_for_thought or self.takes_effort else text
        return text if self._has_switch and opened != text else opened + self.thought_ending + 2 * self._gap

    def leaves_thought_open(self, text: str) -> bool:
        return self.reasons and text.rstrip().endswith(self._opening)

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and some drop it without a word."""
        try:
            return _PROBE in self._apply((Message("system", _PROBE), *_QUESTION), True)
        except UsageError:
            return False

    def _apply(self, messages: tuple[Message, ...], thinking: bool) -> str:
        turns = [{"role": message.role, "content": message.content} for message in messages]
        variables = {**_PINNED_DATES, **dict.fromkeys(self._switches, thinking)}
        variables |= {} if thinking else {"thinking_budget": 0}
        variables |= {"reasoning_effort": self._effort} if self._effort else {}
        try:
            text = self._tokenizer.apply_chat_template(
                turns, chat_template=self._source, tokenize=False, add_generation_prompt=True, **variables
            )
        except jinja2.TemplateError as error:
            fix = "check model.effort" if self._effort else "try model.chat=false"
            raise UsageError(f"The model's chat template refused the prompt ({error}); {fix}.") from error
        return str(text)


def _marks_in(text: str) -> tuple[str, str] | None:
    return next((pair for pair in THINKING_MARKS if any(mark in text for mark in pair)), None)
