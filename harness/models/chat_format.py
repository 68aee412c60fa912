"""Writes a conversation with a model's own chat template, with its thinking turned on or off."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any, Literal, cast, get_args

import jinja2

from ..contracts.model import Calling, Message, Tool, ToolCall, ToolResult
from ..errors import UsageError
from ..replies.thoughts import THINKING_MARKS
from .tool_calls import marked_result, split_calls

Arguments = Literal["object", "text"]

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
_TEXT = {"type": "string", "description": "Its text."}
_TOOL = Tool("probe", "A tool that probes.", {"type": "object", "properties": {"text": _TEXT}, "required": ["text"]})
_CALL = ToolCall("c0001n000", _TOOL.name, '{"text": "one \\"two\\"\\nthree"}')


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

    def render(self, messages: tuple[Message, ...], thinking: bool, tools: Sequence[Tool] = ()) -> str:
        # Mistral asks for a thought in its default system message, which ours would replace.
        if messages[0].role == "system" and ((thinking and self._asks_for_thought) or not self._has_system_role):
            messages = (Message("user", f"{messages[0].content}\n\n{messages[1].content}"), *messages[2:])
        text = self._apply(messages, thinking, tools, self._past_calls if tools else None)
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

    @cached_property
    def takes_tools(self) -> bool:
        """Whether the template describes them to the model, and calls are written in a way that can be read."""
        try:
            text = self._apply(_QUESTION, True, [_TOOL])
        except UsageError:
            return False
        explains_calls = any(arguments.startswith('{"name"') for _, arguments in split_calls(text)[1])
        return _TOOL.description in text and (self._past_calls is not None or explains_calls)

    @cached_property
    def _past_calls(self) -> Arguments | None:
        """How the template wants a past call's arguments. None if it leaves such calls out, or garbles them."""
        turns = (*_QUESTION, Calling("assistant", "", (_CALL,)), ToolResult("tool", "b", _CALL.id, _CALL.name))
        for form in get_args(Arguments):
            with suppress(UsageError):
                text = self._apply(turns, True, [_TOOL], form)
                # A call with no mark of its own is known only at the start of a reply.
                readings = (text, text[max(0, text.rfind('{"name"')) :])
                if any((_CALL.name, _CALL.arguments) in split_calls(each)[1] for each in readings):
                    return cast(Arguments, form)
        return None

    def _turn(self, message: Message, form: Arguments | None) -> dict[str, Any]:
        turn: dict[str, Any] = {"role": message.role, "content": message.content}
        if isinstance(message, ToolResult):
            turn["content"] = marked_result(message.content) if form is None else message.content
            return turn | {"tool_call_id": message.call_id, "name": message.name}
        if not isinstance(message, Calling):
            return turn
        if form is None or any(call.parsed is None for call in message.tool_calls):
            thought = f"{self._opening}{self._gap}{message.reasoning}{self.thought_ending}{self._gap}"
            return turn | {"content": (thought if message.reasoning else "") + message.written}
        calls = [
            {"name": call.name, "arguments": call.parsed if form == "object" else call.arguments}
            for call in message.tool_calls
        ]
        turn["tool_calls"] = [
            {"id": call.id, "type": "function", "function": function}
            for call, function in zip(message.tool_calls, calls, strict=True)
        ]
        # gpt-oss takes a thought or words before a call, and refuses both.
        names = ("reasoning_content", *["thinking"] * (not message.content))
        return turn | (dict.fromkeys(names, message.reasoning) if message.reasoning else {})

    def _apply(
        self, messages: tuple[Message, ...], thinking: bool, tools: Sequence[Tool] = (), form: Arguments | None = None
    ) -> str:
        turns = [self._turn(message, form) for message in messages]
        variables: dict[str, Any] = {**_PINNED_DATES, **dict.fromkeys(self._switches, thinking)}
        variables |= {"tools": [tool.offered for tool in tools]} if tools else {}
        variables |= {} if thinking else {"thinking_budget": 0}
        variables |= {"reasoning_effort": self._effort} if self._effort else {}
        try:
            text = self._tokenizer.apply_chat_template(
                turns, chat_template=self._source, tokenize=False, add_generation_prompt=True, **variables
            )
        except (jinja2.TemplateError, TypeError) as error:
            fix = "check model.effort" if self._effort else "try model.chat=false"
            raise UsageError(f"The model's chat template refused the prompt ({error}); {fix}.") from error
        return str(text)


def _marks_in(text: str) -> tuple[str, str] | None:
    return next((pair for pair in THINKING_MARKS if any(mark in text for mark in pair)), None)
