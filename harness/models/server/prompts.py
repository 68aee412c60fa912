"""Turns a request into what an endpoint takes: messages, text or token ids."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...contracts.model import Message, Request, plain_text
from ...errors import UsageError
from ..template import Chat, Template


@dataclass(frozen=True)
class ServerPrompt:
    fields: dict[str, Any]  # the part of the request's body that holds the prompt
    prefill: str  # empty unless honoured
    stops: tuple[str, ...]
    prefill_ids: list[int] | None = None
    logit_bias: dict[int, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    may_echo: bool = False  # the server may repeat the prefill before its own text


def load_template(name: str, chat: Chat, thinking: bool, effort: str | None) -> Template:
    from transformers import PreTrainedTokenizerFast  # AutoTokenizer would import torch

    try:
        tokenizer = PreTrainedTokenizerFast.from_pretrained(str(Path(name).expanduser()))
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot load the tokenizer {name!r}; set model.tokenizer to a Hub id or a folder with tokenizer.json."
        ) from error
    return Template(tokenizer, sys.maxsize, chat=chat, thinking=thinking, effort=effort)  # the server judges length


def as_messages(request: Request, template: Template | None, continues: bool, may_echo: bool) -> ServerPrompt:
    messages = [{"role": message.role, "content": _encodable(message.content)} for message in request.messages]
    prefill = request.prefill if continues else ""
    if prefill:
        messages.append({"role": "assistant", "content": _encodable(prefill)})
    stops = request.stop + (request.prefill_stop if prefill else ())
    bias = template.prompt(request).logit_bias if template and request.logit_bias else {}
    fields = {"messages": messages}
    return ServerPrompt(fields, prefill, tuple(filter(None, stops)), logit_bias=bias, may_echo=may_echo)


def in_one_turn(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Some models imitate past turns that hold no thought, and skip their own."""
    *past, last = (message for message in messages if message.role != "system")
    if not past:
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
