"""Tool calls on a chat endpoint: reading them, and knowing a server that cannot make them."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from ...contracts.model import Calling, Reply, Request, ToolCall
from ...errors import UsageError
from ..tool_calls import call_id, with_calls
from .dialect import RefusedError
from .wire import Answer


def with_served_calls(reply: Reply, answer: Answer, request: Request, *, is_self_hosted: bool) -> Reply:
    """With the calls that the server parsed or, if it parsed none, those in the text."""
    served, message = answer.choice.calls if request.tools else [], answer.choice.message
    calls = [ToolCall(each.id or call_id(request, n), each.name or "", each.arguments) for n, each in enumerate(served)]
    reply = with_calls(replace(reply, tool_calls=tuple(calls)), request)
    if not (reply.tool_calls and message):
        return reply
    # A provider gets back only the fields that it sent: one demands what another refuses.
    wanted = {"reasoning_content", "reasoning_details", *["reasoning"] * is_self_hosted}
    echo = message.model_dump(include=wanted, exclude_none=True)
    if extras := {call.id: each.extra_content for call, each in zip(calls, served, strict=True) if each.extra_content}:
        echo["extra_content"] = extras
    return replace(reply, echo=echo or None)


def refuse_if_about_tools(refusal: RefusedError, request: Request) -> None:
    """Rewording could only get past it by turning the model's thinking off unasked."""
    is_first = not any(isinstance(message, Calling) for message in request.messages)
    if request.tools and is_first and re.search(r"\btool", refusal.complaint.message, re.IGNORECASE):
        while_thinking = request.thinking and re.search("reasoning|thinking", refusal.complaint.message, re.IGNORECASE)
        fix = "set model.thinking=false" if while_thinking else "use a model and server that can call them"
        raise UsageError(f"The server refused the tools ({refusal}); {fix}.") from None


async def require_described(request: Request, post: Callable[[Mapping[str, Any]], Awaitable[Answer]]) -> None:
    """A self-hosted server gives tools to the chat template, which may leave them out without a word."""
    bare = {"messages": [{"role": "user", "content": "a"}], "max_tokens": 1}
    try:
        answers = [await post(bare | tools) for tools in ({}, {"tools": [tool.offered for tool in request.tools]})]
    except RefusedError:  # the request itself will meet that, and say why
        return
    without, offered = (answer.counts.prompt_tokens for answer in answers)
    if without and without == offered:
        raise UsageError("The server's chat template leaves tools out of the prompt; use a model that can call them.")
