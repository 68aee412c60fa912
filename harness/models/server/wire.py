"""The replies of both endpoints. The SDK accepts any JSON as one, so nonsense is caught here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, NonNegativeInt, model_validator

NEUTRAL_EXTENSIONS = {"top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0, "repeat_penalty": 1.0}
"""Outside OpenAI's protocol, but vLLM and llama.cpp would otherwise take them from the model's defaults."""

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


class _Message(BaseModel):
    content: Text | None = None
    reasoning: Text | None = None
    reasoning_content: Text | None = None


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
        if self.content is None and not self.reasoning and not said_why:
            raise ValueError("there is no text")
        return self

    @property
    def content(self) -> str | None:
        return self.message.content if self.message else self.text

    @property
    def reasoning(self) -> str:
        return (self.message.reasoning or self.message.reasoning_content or "") if self.message else ""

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


class ListedModel(BaseModel):
    id: str
    aliases: list[str] = []
    owned_by: str | None = None
    root: Any = None  # vLLM: the checkpoint behind the name
    size: Any = Field(default=None, validation_alias=AliasPath("meta", "size"))  # llama.cpp: bytes of weights
    created: Any = None


class Listing(BaseModel):
    data: list[ListedModel]
