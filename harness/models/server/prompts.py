"""Turns a request into what an endpoint takes: messages, text or token ids."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...contracts.model import Calling, Message, Request, ToolCall, ToolResult, plain_text
from ..template import Template
from ..tool_calls import marked_result


@dataclass(frozen=True)
class ServerPrompt:
    fields: dict[str, Any]  # the part of the request's body that holds the prompt
    prefill: str  # empty unless honoured
    stops: tuple[str, ...]
    prefill_ids: list[int] | None = None
    logit_bias: dict[int, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    may_echo: bool = False  # the server may repeat the prefill before its own text


def as_messages(request: Request, template: Template | None, continues: bool, may_echo: bool) -> ServerPrompt:
    in_text = any(isinstance(message, Calling) and "<tool_call>" in message.written for message in request.messages)
    messages = [_as_sent(message, in_text) for message in request.messages]
    prefill = request.prefill if continues else ""
    if prefill:
        messages.append({"role": "assistant", "content": _encodable(prefill)})
    stops = request.stop + (request.prefill_stop if prefill else ())
    bias = template.prompt(request).logit_bias if template and request.logit_bias else {}
    fields = {"messages": messages} | ({"tools": [tool.offered for tool in request.tools]} if request.tools else {})
    return ServerPrompt(fields, prefill, tuple(filter(None, stops)), logit_bias=bias, may_echo=may_echo)


def _as_sent(message: Message, in_text: bool) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": _encodable(message.content)}
    if isinstance(message, ToolResult):
        return (
            sent | {"tool_call_id": message.call_id} | ({"content": marked_result(sent["content"])} if in_text else {})
        )
    if not isinstance(message, Calling):
        return sent
    echo = dict(message.echo or {})
    extras = echo.pop("extra_content", {})
    if message.written:  # the server did not know them for calls, so its template would not either
        return sent | echo | {"content": _encodable(message.written)}
    calls = [
        _call_as_sent(call) | ({"extra_content": extras[call.id]} if call.id in extras else {})
        for call in message.tool_calls
    ]
    return sent | echo | {"content": sent["content"] or None, "tool_calls": calls}


def _call_as_sent(call: ToolCall) -> dict[str, Any]:
    """Servers parse past calls, and refuse the whole request over one that is malformed."""
    arguments = {"malformed": call.arguments} if call.parsed is None else call.parsed
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name or "unnamed", "arguments": json.dumps(arguments)},
    }


def in_one_turn(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Some models imitate past turns that hold no thought, and skip their own."""
    *past, last = (message for message in messages if message.role != "system")
    if not past or any(isinstance(message, Calling) for message in past):
        return messages
    shown = "".join(f"[{message.role}]\n{message.content}\n\n" for message in past)
    asked = Message("user", f"Earlier messages:\n\n{shown}Reply in the same way to this one:\n\n{last.content}")
    return (*(message for message in messages if message.role == "system"), asked)


def as_text(request: Request) -> ServerPrompt:
    stops = request.stop + (request.prefill_stop if request.prefill else ()) + request.plain_stop
    text = _encodable(plain_text(request.messages, request.prefill))
    return ServerPrompt({"prompt": text}, request.prefill, tuple(filter(None, stops)))


def as_ids(request: Request, template: Template) -> ServerPrompt:
    """Ids, because a server would put a second BOS before the text of a chat template."""
    prompt = template.prompt(request)
    return ServerPrompt(
        {"prompt": prompt.ids}, prompt.prefill, prompt.stops, prompt.prefill_ids, prompt.logit_bias, prompt.notes
    )


def _encodable(text: str) -> str:
    """A program's output can hold lone surrogates, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
