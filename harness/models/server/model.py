"""A model behind a server's chat or completions endpoint."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ...contracts.model import Ability, Reply, Request, Usage
from ...digests import digest
from ...errors import ContextOverflowError, InfrastructureError, UsageError
from ...records.weights import weight_facts
from ..checkpoints import checkpoint_identity
from ..templating import Chat, Template
from .guidance import GuidedDecoding
from .prompting import BIAS_IGNORED, ServerPrompt, as_ids, as_messages, as_text, load_template
from .reading import read_reply
from .wire import NEUTRAL_EXTENSIONS, Answer

if TYPE_CHECKING:
    from .connection import Connection

_TOKENS_PER_LINE = 32  # a first guess, since no server can stop after a number of lines


@dataclass(eq=False)
class ServerModel:
    """The options are explained in conf/model/server.yaml."""

    url: str
    name: str
    api: Literal["chat", "completions"] = "chat"
    prefill: bool = False
    tokenizer: str | None = None
    chat: Chat = "auto"
    thinking: bool = True
    max_stops: NonNegativeInt = 4
    top_logprobs: NonNegativeInt = 5
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    extra: Mapping[str, Any] = field(default_factory=dict)
    deployment: str | None = None
    notice_changes: bool = True
    prompt_price: NonNegativeFloat | None = None
    cached_price: NonNegativeFloat | None = None
    generated_price: NonNegativeFloat | None = None
    concurrency: PositiveInt = 256
    retries: NonNegativeInt = 10
    timeout: PositiveFloat = 600.0

    def __post_init__(self) -> None:
        _check_url(self.url)
        if (self.prompt_price is None) != (self.generated_price is None):
            raise UsageError("A cost needs both prices; set model.prompt_price and model.generated_price.")
        if self.cached_price is not None and self.prompt_price is None:
            raise UsageError(
                "model.cached_price alone gives no cost; set model.prompt_price and model.generated_price."
            )
        self._connection: Connection | None = None
        self._template: Template | None = None
        self._facts: dict[str, str] = {}
        self._starting = asyncio.Lock()
        self._has_reasoned = False

    @cached_property
    def identity(self) -> Mapping[str, Any]:
        """Two servers may give one name to different weights, so the address counts."""
        options = ("name", "api", "prefill", "chat", "thinking", "max_stops", "top_logprobs")
        return {
            "back end": "server",
            "deployment": self.deployment or self.url.rstrip("/"),
            "tokenizer": self.tokenizer and checkpoint_identity(self.tokenizer),
            "extra": dict(self.extra),
            **{option: getattr(self, option) for option in options},
        }

    @property
    def abilities(self) -> frozenset[Ability]:
        if self.api == "completions" and self.top_logprobs:
            return frozenset({"prefill", "guidance"})
        return frozenset({"prefill"} if self.prefill or self.api == "completions" else ())

    async def start(self) -> Mapping[str, str]:
        """Raises `InfrastructureError` where the server is down."""
        from .connection import Connection

        async with self._starting:
            if self._connection is None:
                if self.tokenizer:
                    self._template = load_template(self.tokenizer, self.chat, self.thinking)
                connection = Connection(
                    self.url, self.name, concurrency=self.concurrency, retries=self.retries, timeout=self.timeout
                )
                try:
                    self._facts = self._recorded(await connection.describe())
                except BaseException:
                    await connection.close()
                    raise
                self._connection = connection
        return self._facts

    async def peek(self) -> Mapping[str, str]:
        """A finished run can be shown while its server is down."""
        try:
            return weight_facts(await self.start())
        except (InfrastructureError, UsageError):
            return {}

    async def generate(self, request: Request) -> Reply:
        if self._connection is None:
            await self.start()
        if (guidance := request.guidance) is None:
            return await self._generate_plain(request)
        if "guidance" not in self.abilities:
            raise UsageError("Guidance needs raw text and log-probabilities; set model.api=completions.")
        plain = replace(request, guidance=None, temperature=0.0)
        guided = replace(plain, messages=guidance.messages)
        if guidance.gamma in (0, 1):
            return await self._generate_plain(guided if guidance.gamma else plain)
        return await self._generate_guided(plain, guided, guidance.gamma)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()

    def _recorded(self, listed: dict[str, str]) -> dict[str, str]:
        if root := listed.get("root"):  # with no path of the server's
            listed["root"] = PurePosixPath(root).name + ("" if self.deployment else f"@{digest(root)[:6]}")
        if self.deployment:  # its copies lie in different folders, and were made at different times
            listed.pop("created", None)
        unwatched = () if self.notice_changes else weight_facts(listed)
        kept = {name: value for name, value in listed.items() if name not in unwatched}
        return {"hardware": f"server {self.deployment or self.url}", **kept}

    async def _generate_plain(self, request: Request) -> Reply:
        prompt = self._prompt(request)
        thinks = self._has_reasoned or bool(self._template and self._template.may_think)
        fields = dict(prompt.fields)
        if prompt.logit_bias:
            fields["logit_bias"] = {str(token): max(-100, min(bias, 100)) for token, bias in prompt.logit_bias.items()}
        stops = [] if thinks else list(dict.fromkeys(prompt.stops))[: self.max_stops]
        limit = request.max_tokens
        if request.max_lines and self.api == "completions":
            limit = min(limit, _TOKENS_PER_LINE * request.max_lines)
            if self.top_logprobs:
                fields["logprobs"] = 1  # shows where tokens end
        answers: list[Answer] = []
        while True:
            answer = await self._ask(request, fields | ({"stop": stops} if stops else {}), limit)
            answers.append(answer)
            template = self._template if self.api == "completions" else None
            reply = read_reply(answer, prompt, request.max_lines, limit, template)
            self._has_reasoned |= bool(reply.reasoning)
            unanswered = reply.text == prompt.prefill and (reply.reasoning or answer.choice.content is None)
            if unanswered and "stop" in answer.sent and answer.choice.finish_reason != "length":
                stops = []  # one of them fired in the reasoning
            elif reply.truncated and limit < request.max_tokens:
                limit = request.max_tokens
            else:
                break
        generated = _total(one.counts.completion_tokens for one in answers)
        return replace(
            reply,
            usage=Usage(answer.counts.prompt_tokens, answer.counts.cached_tokens, generated, self._cost(answers)),
            seconds=sum(one.seconds for one in answers),
            snapshot=answer.snapshot if self.notice_changes else "",
            fingerprint=answer.fingerprint if self.notice_changes else "",
            notes=reply.notes + ((BIAS_IGNORED,) if request.logit_bias and "logit_bias" not in answer.sent else ()),
        )

    async def _generate_guided(self, plain: Request, guided: Request, gamma: float) -> Reply:
        if self._template and self._template.may_think:
            raise UsageError("A model that thinks first cannot be guided; set model.thinking=false.")
        ask = partial(self._ask, plain, logprobs=self.top_logprobs)
        decoding = GuidedDecoding(ask, self._template, self.top_logprobs)
        reply = await decoding.run(plain, self._prompt(plain), self._prompt(guided), gamma)
        first = [answer.counts for step in decoding.steps[:1] for answer in step]
        usage = Usage(
            prompt=_total(counts.prompt_tokens for counts in first),
            cached=_total(counts.cached_tokens for counts in first),
            generated=len(decoding.tokens),
            cost=self._cost([answer for step in decoding.steps for answer in step]),
        )
        seconds = sum(max(answer.seconds for answer in step) for step in decoding.steps)
        notes = reply.notes + ((BIAS_IGNORED,) if plain.logit_bias else ())
        return replace(reply, usage=usage, seconds=seconds, notes=notes)

    def _prompt(self, request: Request) -> ServerPrompt:
        if self.api == "chat":
            # llama.cpp repeats a prefill, and vLLM never does: there the model itself would have.
            may_echo = self._facts.get("served by") != "vllm"
            return as_messages(request, self._template, self.prefill, may_echo)
        return as_ids(request, self._template) if self._template else as_text(request)

    async def _ask(self, request: Request, fields: Mapping[str, Any], limit: int, **more: Any) -> Answer:
        assert self._connection is not None
        sampling = {"temperature": request.temperature, "top_p": request.top_p, "seed": request.seed}
        neutral = {"presence_penalty": 0.0, "frequency_penalty": 0.0, **NEUTRAL_EXTENSIONS}
        body = {**fields, **more, self.limit_field: limit, **sampling, **neutral, **self.extra}
        body = {name: value for name, value in body.items() if value is not None}
        if "logprobs" in body and self._template:
            body["return_tokens_as_token_ids"] = True
        path = "/chat/completions" if self.api == "chat" else "/completions"
        try:
            return await self._connection.complete(path, body)
        except ContextOverflowError:
            if limit == 1:
                raise
            # Many servers refuse a limit that passes the context's end. With none, they write up to that end.
            return await self._connection.complete(path, body | {self.limit_field: None})

    def _cost(self, answers: Sequence[Answer]) -> float | None:
        prompt = _total(answer.counts.prompt_tokens for answer in answers)
        generated = _total(answer.counts.completion_tokens for answer in answers)
        if prompt is None or generated is None or self.prompt_price is None or self.generated_price is None:
            return None
        cached = sum(answer.counts.cached_tokens or 0 for answer in answers)
        cached_price = self.prompt_price if self.cached_price is None else self.cached_price
        return ((prompt - cached) * self.prompt_price + cached * cached_price + generated * self.generated_price) / 1e6


def _total(counts: Iterable[int | None]) -> int | None:
    listed = list(counts)
    return None if None in listed else sum(filter(None, listed))


def _check_url(url: str) -> None:
    """The messages leave the URL out, as it may hold a secret."""
    if "@" in url or "?" in url or "#" in url:
        raise UsageError("model.url is recorded, so it takes no password or query; put the key in OPENAI_API_KEY.")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise UsageError("model.url is not a server's address; write it like http://127.0.0.1:8000/v1.")
