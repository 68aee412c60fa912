"""One request type serves every back end, so caching, replay and accounting are written once."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ..digests import digest, without_defaults

Purpose = Literal["generate", "simulate", "candidates", "guidance", "repair", "sub-query"]
Ability = Literal["prefill", "guidance", "tools"]
"""Continues a reply that is already begun; chooses tokens from two prompts at once; calls tools in its own format."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON schema

    @property
    def offered(self) -> dict[str, Any]:
        """As servers and chat templates take it."""
        return {"type": "function", "function": dict(vars(self))}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str  # empty if it could not be read
    arguments: str  # meant to be a JSON object, but a model may write anything

    @property
    def parsed(self) -> dict[str, Any] | None:
        with suppress(ValueError, RecursionError):
            if self.name and isinstance(arguments := json.loads(self.arguments, strict=False), dict):
                return arguments
        return None


@dataclass(frozen=True)
class Calling(Message):
    """The model's own past turn, in which it called tools. The fields are those of its `Reply`."""

    tool_calls: tuple[ToolCall, ...]
    reasoning: str = ""
    written: str = ""
    echo: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, reply: "Reply") -> "Calling":
        return cls("assistant", reply.text, reply.tool_calls, reply.reasoning, reply.written, reply.echo)


@dataclass(frozen=True)
class ToolResult(Message):
    call_id: str
    name: str


@dataclass(frozen=True)
class Guidance:
    """Choose each token by argmax of (1 - gamma) log(p + 1e-8) + gamma log(q + 1e-8).

    p follows the request's messages and q these, each with the same prefill and chosen tokens.
    """

    messages: tuple[Message, ...]
    gamma: float
    top_k: int | None = None  # unless gamma is 1: only p's k likeliest can win, and q is 0 outside its own


@dataclass(frozen=True)
class Origin:
    """Where in a run a request was made. It does not affect the reply."""

    problem_id: str = ""
    sample: int = 0
    place: str = ""


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]  # ends with the user's turn, or with the results of tool calls
    max_tokens: int  # of the answer; thinking has the model's own allowance
    purpose: Purpose = "generate"
    prefill: str = ""  # opens the reply; a back end without that ability ignores it
    prefill_ids: tuple[int, ...] = ()  # `prefill` as the model wrote it, from `Reply.token_ids`
    stop: tuple[str, ...] = ()  # sought in new text only, after any reasoning, and left out of the reply
    prefill_stop: tuple[str, ...] = ()  # further stops, for when the prefill is honoured
    plain_stop: tuple[str, ...] = ()  # further stops, for base models only
    max_lines: int | None = None  # end with the whole token that holds this many-th new newline
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0  # set by the context when temperature is above 0
    logit_bias: tuple[tuple[str, float], ...] = ()  # by token text
    guidance: Guidance | None = None
    tools: tuple[Tool, ...] = ()
    may_call: bool = True  # false asks for an answer, while the tools stay described for the earlier turns
    thinking: bool = True  # false turns a model's thinking off for this request, so that a prefill is honoured
    # What the budget leaves for thinking and answer together. A reply that reaches it is never used.
    tokens_left: int | None = field(default=None, compare=False)
    origin: Origin = field(default=Origin(), compare=False)

    @property
    def key(self) -> str:
        """As records, the response cache and replay know it. Covers all that can change the reply."""
        asked = without_defaults(self) | ({"guidance": without_defaults(self.guidance)} if self.guidance else {})
        return digest({name: value for name, value in asked.items() if name != "purpose"})

    def spent_by(self, reply: "Reply") -> bool:
        """Whether the budget ended the reply."""
        return reply.truncated and self.tokens_left is not None and (reply.usage.generated or 0) >= self.tokens_left


@dataclass(frozen=True)
class Usage:
    """Token counts. None means that the back end did not say, which is not 0."""

    prompt: int | None = None  # of both prompts, under guidance
    cached: int | None = None  # the part of `prompt` that was not computed again
    generated: int | None = None  # reasoning included
    cost: float | None = None
    reasoning: int | None = None  # the part of `generated` that was thinking; 0 if the model did not think


@dataclass(frozen=True)
class TokenChange:
    """A token that guidance chose over the plain prompt's favourite."""

    offset: int  # in `Reply.text`
    chosen: str
    plain: str


@dataclass(frozen=True)
class Reply:
    text: str  # the whole reply: it starts with the prefill whenever that was honoured
    finish: Literal["end", "stop", "lines", "length"] = "end"  # by itself, or by which limit of the request
    reasoning: str = ""
    usage: Usage = Usage()
    seconds: float = 0.0  # in the model, without queueing or retries
    token_ids: tuple[int, ...] = ()  # of `text`, when `finish` is "lines" and the back end knows them
    changes: tuple[TokenChange, ...] = ()
    notes: tuple[str, ...] = ()  # short fixed phrases that tables show: "approximate guidance (top 5)"
    reused: bool = False  # from the response cache or a replay, with its original usage and seconds
    snapshot: str = ""  # the name that a server gives to the model that answered, such as a dated version
    fingerprint: str = ""  # and to the system that ran it
    thought_ran_out: bool = False  # its thinking reached the allowance, whether or not an answer followed
    sent: Mapping[str, Any] | None = None  # the settings really used, where they are not the request's
    tool_calls: tuple[ToolCall, ...] = ()
    written: str = ""  # `text` with the calls as the model wrote them, where no server has parsed them
    echo: Mapping[str, Any] | None = None  # fields of a server's message that it wants back, such as signed thoughts

    @property
    def thought(self) -> bool:
        return bool(self.reasoning or self.usage.reasoning or self.thought_ran_out)

    @property
    def truncated(self) -> bool:
        return self.finish == "length"


@dataclass(frozen=True)
class Preview:
    """A request as a back end would pass it on."""

    messages: tuple[Mapping[str, Any], ...]  # as sent; empty where it is sent as text
    text: str  # where the harness applies the template
    settings: Mapping[str, Any]
    tokens: int | None  # of the prompt, where there is a tokenizer
    notes: tuple[str, ...] = ()


class Model(Protocol):
    """Building one is cheap and imports nothing heavy; `start` loads it.

    It may also have `async def peek()`: those of `start`'s facts about its weights that can be had without loading it.
    And `def lacks(ability)`: whether it turns out not to have one of its `abilities`, where finding out takes time.
    And `def preview(request)`, which gives a `Preview` and neither loads nor connects.
    One that charges has `def cost_of(usage)`, in dollars or None.
    """

    @property
    def identity(self) -> Mapping[str, Any]:
        """All that changes replies, for run hashes and cache keys. No secret, and no path."""

    @property
    def abilities(self) -> frozenset[Ability]: ...

    async def start(self) -> Mapping[str, str]:
        """Load or connect, once however often it is called. Raises `UsageError` or `InfrastructureError`.

        Returns facts for the record: `hardware`, and others such as `dtype` and `revision`.
        """

    async def generate(self, request: Request) -> Reply:
        """Raises `ContextOverflowError`, `FilteredError`, `InfrastructureError` or `UsageError`.

        Cancelling frees the work.
        """

    async def close(self) -> None:
        """Free everything that `start` took."""


class ModelWrapper:
    """A `Model` that passes on the calls that a subclass does not take."""

    def __init__(self, model: Model) -> None:
        self._model, self.identity, self.abilities = model, model.identity, model.abilities

    async def start(self) -> Mapping[str, str]:
        return await self._model.start()

    async def close(self) -> None:
        await self._model.close()


def plain_text(messages: tuple[Message, ...], prefill: str = "") -> str:
    """The prompt as a base model reads it: no system message, and a blank line after each answer."""
    text = ""
    for message in messages:
        if message.role == "user":
            text += message.content
        elif message.role == "assistant":
            text = _answered(text, message.content) + "\n\n"
    return _answered(text, prefill)


def _answered(text: str, answer: str) -> str:
    needs_space = text and answer and not text[-1].isspace() and not answer[0].isspace()
    return f"{text} {answer}" if needs_space else text + answer
