"""The replies of both endpoints. Nonsense is caught here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, NonNegativeInt, model_validator

SELF_HOSTED = ("vllm", "llamacpp", "sglang")  # as they name themselves in the list of models
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")

_CHARACTERS_A_TOKEN = 4
_ID_PREFIX = "token_id:"
_PART_OF_A_CHARACTER = "\ufffd"  # servers spell one as "", which would look like the end of the text
_FAILED = ("abort", "error", "insufficient_system_resource")


def _whole_characters(value: object) -> object:
    """JSON can spell half a surrogate pair, as when a token limit cuts an emoji, and UTF-8 cannot."""
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_whole_characters)]


@dataclass(frozen=True)
class Token:
    """Two ids can have the same text. A server gives one or both."""

    text: str | None
    id: int | None = None

    @classmethod
    def parse(cls, spelling: str, number: int | None = None) -> "Token":
        if spelling.startswith(_ID_PREFIX) and (digits := spelling.removeprefix(_ID_PREFIX)).isdecimal():
            return cls(None, int(digits))
        return cls(spelling, number)


class _Scored(BaseModel):
    token: Text
    id: int | None = None
    bytes: list[int] | None = None
    logprob: float | None = None
    top_logprobs: list["_Scored"] = []

    def parsed(self) -> Token:
        return Token.parse(_PART_OF_A_CHARACTER if self.bytes and not self.token else self.token, self.id)


class _Logprobs(BaseModel):
    """vLLM fills the first two fields, and llama.cpp the last."""

    tokens: list[Text] | None = None
    top_logprobs: list[dict[Text, float] | None] | None = None
    content: list[_Scored] | None = None


def _as_json_text(arguments: object) -> object:
    """Some servers send the arguments parsed."""
    return _whole_characters(arguments) if isinstance(arguments, str) else json.dumps(arguments)


class Call(BaseModel):
    id: str | None = None
    name: Text | None = Field(default=None, validation_alias=AliasPath("function", "name"))
    arguments: Annotated[str, BeforeValidator(_as_json_text)] = Field(
        default="", validation_alias=AliasPath("function", "arguments")
    )
    extra_content: Any = None  # Gemini's signature of its thought


class _Message(BaseModel):
    role: Any = None  # all that Gemini sends of a reply with no text
    content: Text | None = None
    reasoning: Text | None = None
    reasoning_content: Text | None = None
    reasoning_details: Any = None
    tool_calls: list[Call] | None = None

    @model_validator(mode="before")
    @classmethod
    def _joined(cls, message: Any) -> Any:
        """Mistral's content is a list of text and thinking."""
        if not isinstance(message, dict) or not isinstance(parts := message.get("content"), list):
            return message
        thought = _text_of([part.get("thinking") for part in parts if isinstance(part, dict)])
        return message | {"content": _text_of(parts)} | ({"reasoning": thought} if thought else {})


def _text_of(part: Any) -> str:
    if isinstance(part, list):
        return "".join(map(_text_of, part))
    return _text_of(part.get("text")) if isinstance(part, dict) else part if isinstance(part, str) else ""


class Choice(BaseModel):
    text: Text | None = None
    message: _Message | None = None
    finish_reason: str | None = None
    stop_reason: Any = Field(default=None, validation_alias=AliasChoices("stop_reason", "matched_stop"))
    logprobs: _Logprobs | None = None

    @model_validator(mode="after")
    def _is_an_answer(self) -> Self:
        if self.finish_reason in _FAILED:
            raise ValueError(f"generation ended with {self.finish_reason!r}")
        said_why = self.message is not None and self.message.model_fields_set and self.finish_reason
        if self.content is None and not (self.reasoning or self.calls or said_why or self.is_cut or self.is_filtered):
            raise ValueError("there is no text")
        return self

    @property
    def is_cut(self) -> bool:
        return self.finish_reason in ("length", "model_length")

    @property
    def is_filtered(self) -> bool:
        return (self.finish_reason or "").startswith("content_filter")

    @property
    def content(self) -> str | None:
        return self.message.content if self.message else self.text

    @property
    def reasoning(self) -> str:
        return (self.message.reasoning or self.message.reasoning_content or "") if self.message else ""

    @property
    def calls(self) -> list[Call]:
        return (self.message.tool_calls or []) if self.message else []

    @property
    def shown_bytes(self) -> int:
        return len("".join([self.content or "", *(call.arguments for call in self.calls)]).encode())

    @property
    def tokens(self) -> list[Token]:
        logprobs = self.logprobs or _Logprobs()
        if logprobs.content:
            return [scored.parsed() for scored in logprobs.content]
        return [Token.parse(spelling) for spelling in logprobs.tokens or ()]

    @property
    def alternatives(self) -> dict[Token, float]:
        """Log-probabilities of the likeliest first tokens."""
        logprobs = self.logprobs or _Logprobs()
        if logprobs.content:
            top = logprobs.content[0].top_logprobs
            return {one.parsed(): one.logprob for one in top if one.logprob is not None}
        first = logprobs.top_logprobs[0] if logprobs.top_logprobs else None
        blank = "" if self.finish_reason == "stop" else _PART_OF_A_CHARACTER
        return {Token.parse(spelling or blank): logprob for spelling, logprob in (first or {}).items()}


class Counts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    cached_tokens: NonNegativeInt | None = Field(
        default=None,
        validation_alias=AliasChoices(AliasPath("prompt_tokens_details", "cached_tokens"), "prompt_cache_hit_tokens"),
    )
    total_tokens: NonNegativeInt | None = None
    reasoning_tokens: NonNegativeInt | None = Field(
        default=None,
        validation_alias=AliasChoices(AliasPath("completion_tokens_details", "reasoning_tokens"), "reasoning_tokens"),
    )
    cost: Annotated[float | None, BeforeValidator(lambda cost: cost if isinstance(cost, int | float) else None)] = None

    @property
    def generated(self) -> int | None:
        """With reasoning, which some providers leave out of `completion_tokens`."""
        written, reasoning = self.completion_tokens, self.reasoning_tokens or 0
        if self.total_tokens and self.prompt_tokens is not None:
            written = max(written or 0, self.total_tokens - self.prompt_tokens)
        return written + reasoning if written is not None and written < reasoning else written

    @property
    def reasoning(self) -> int:
        """0 also where the server does not count it."""
        return self.reasoning_tokens or (0 if self.completion_tokens is None else self._unlisted)

    @property
    def _unlisted(self) -> int:
        return (self.generated or 0) - (self.completion_tokens or 0)


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Counts | None = None
    model: Any = None
    system_fingerprint: Any = None


@dataclass(frozen=True)
class Answer:
    choice: Choice
    counts: Counts
    seconds: float  # of the try that succeeded
    sent: Mapping[str, Any]
    snapshot: str = ""
    fingerprint: str = ""
    is_estimated: bool = False

    @classmethod
    def cut_short(cls, seconds: float, sent: Mapping[str, Any]) -> Self:
        """For OpenAI's refusal that stands for a reply with no room for text. It counts nothing.

        One unknown count would make a run's cost unknown and its budget impossible to keep.
        """
        answer = cls(Choice(finish_reason="length"), Counts(), seconds, sent, is_estimated=True)
        prompt = len(str(sent.get("messages", ""))) // _CHARACTERS_A_TOKEN
        return replace(answer, counts=Counts(prompt_tokens=prompt, completion_tokens=answer.limit))

    @property
    def limit(self) -> int | None:
        return next((self.sent[name] for name in LIMIT_FIELDS if self.sent.get(name)), None)


class ListedModel(BaseModel):
    id: str
    aliases: list[str] = []
    owned_by: str | None = None
    root: Any = None  # vLLM: the checkpoint behind the name
    size: Any = Field(default=None, validation_alias=AliasPath("meta", "size"))  # llama.cpp: bytes of weights
    created: Any = None


class Listing(BaseModel):
    data: list[ListedModel]
