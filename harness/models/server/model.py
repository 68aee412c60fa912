"""A model behind a server's chat or completions endpoint."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Literal, cast
from urllib.parse import urlsplit

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ...contracts.model import Ability, Guidance, Preview, Reply, Request, Usage
from ...digests import digest
from ...errors import InfrastructureError, UsageError
from ...records.redaction import redacted
from ...records.usage import add_known
from ...records.weights import weight_facts
from ..checkpoints import checkpoint_identity
from ..template import Chat, Template, load_template, takes_tools
from ..thinking import ThinkingOptions
from .client import BIAS_IGNORED, Asker, Question
from .generator import Generator
from .guidance import GuidedDecoding
from .prices import Prices
from .prompts import ServerPrompt, as_ids, as_messages, as_text
from .wire import SELF_HOSTED, Answer

if TYPE_CHECKING:
    from .connection import Connection

_prices = cache(Prices)  # each looks its model up once


@dataclass(eq=False)
class ServerModel(ThinkingOptions):
    """The options are explained in conf/model/server.yaml."""

    url: str
    name: str
    api: Literal["chat", "completions"] = "chat"
    prefill: bool = False
    tokenizer: str | None = None
    chat: Chat = "auto"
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
    timeout: PositiveFloat = 1800.0

    def __post_init__(self) -> None:
        _check_url(self.url)
        if (self.prompt_price is None) != (self.generated_price is None):
            raise UsageError("A cost needs both prices; set model.prompt_price and model.generated_price.")
        if self.cached_price is not None and self.prompt_price is None:
            raise UsageError(
                "model.cached_price alone gives no cost; set model.prompt_price and model.generated_price."
            )
        if self.effort and not self.thinking:
            raise UsageError("model.effort needs thinking; leave out either it or model.thinking=false.")
        if self.effort and self.api == "completions" and not self.tokenizer:
            raise UsageError("A completions endpoint takes no effort; set model.tokenizer, or model.api=chat.")
        self._generator: Generator | None = None
        self._template: Template | None = None
        self._facts: dict[str, str] = {}
        self._starting = asyncio.Lock()

    @cached_property
    def identity(self) -> Mapping[str, Any]:
        """Two servers may give one name to different weights, so the address counts."""
        options = ("name", "api", "prefill", "chat", "max_stops", "top_logprobs")
        return {
            "back end": "server",
            "deployment": self.deployment or self.url.rstrip("/"),
            "tokenizer": self.tokenizer and checkpoint_identity(self.tokenizer),
            "extra": dict(self.extra),
            **{option: getattr(self, option) for option in options},
            **self.thinking_identity,
        }

    @property
    def abilities(self) -> frozenset[Ability]:
        is_raw = self.api == "completions"
        has: dict[Ability, object] = {
            "prefill": self.prefill or is_raw,
            "guidance": is_raw and self.top_logprobs,
            "tools": not is_raw or self.tokenizer,
        }
        return frozenset(ability for ability, holds in has.items() if holds)

    def lacks(self, ability: Ability) -> bool:
        if ability != "tools" or self.api == "chat" or not self.tokenizer:
            return False
        return not takes_tools(self.tokenizer, None, self.chat)

    async def start(self) -> Mapping[str, str]:
        """Raises `InfrastructureError` where the server is down."""
        from .connection import Connection

        async with self._starting:
            if self._generator is None:
                self._load_template()
                connection = Connection(
                    self.url, self.name, concurrency=self.concurrency, retries=self.retries, timeout=self.timeout
                )
                try:
                    self._facts = self._recorded(await connection.describe())
                except BaseException:
                    await connection.close()
                    raise
                self._facts |= self._template.facts if self._template and self.api == "completions" else {}
                self._generator = self._generator_on(connection)
        return self._facts

    async def peek(self) -> Mapping[str, str]:
        """A finished run can be shown while its server is down."""
        try:
            return weight_facts(await self.start())
        except (InfrastructureError, UsageError):
            return {}

    async def generate(self, request: Request) -> Reply:
        if self._generator is None:
            await self.start()
        assert self._generator is not None
        request = self._switched(request)
        if (guidance := request.guidance) is not None:
            if "guidance" not in self.abilities:
                raise UsageError("Guidance needs raw text and log-probabilities; set model.api=completions.")
            if self._template and self._template.may_think and request.thinking:
                raise UsageError("A model that thinks first cannot be guided; set model.thinking=false.")
            plain = replace(request, guidance=None, temperature=0.0)
            guided = replace(plain, messages=guidance.messages)
            if guidance.gamma not in (0, 1):
                return await self._generate_guided(self._generator, plain, guided, guidance)
            request = guided if guidance.gamma else plain
        reply = await self._generator.generate(request)
        return reply if self.notice_changes else replace(reply, snapshot="", fingerprint="")

    async def close(self) -> None:
        generator, self._generator = self._generator, None
        if generator is not None:
            await generator.asker.connection.close()

    def cost_of(self, usage: Usage) -> float | None:
        return self._prices().of_usage(usage)

    def preview(self, request: Request) -> Preview:
        self._load_template()
        request = self._switched(request)
        body = self._generator_on(cast("Connection", None)).first_body(request)
        messages, prompt = tuple(body.pop("messages", ())), body.pop("prompt", "")
        if isinstance(prompt, list) and self._template:
            return Preview((), self._template.spelled(prompt), redacted(body), len(prompt))
        if not messages:
            return Preview((), prompt, redacted(body), None)
        note = "Requests leave room for a thought until a reply shows none. A refused setting is dropped."
        tokens = len(self._template.prompt(request).ids) if self._template else None
        return Preview(messages, "", redacted(body), tokens, (note,))

    def _load_template(self) -> None:
        if self.tokenizer and not self._template:
            effort = self.effort if self.api == "completions" else None  # where the prompt is ours to template
            self._template = load_template(self.tokenizer, chat=self.chat, thinking=self.thinking, effort=effort)

    def _switched(self, request: Request) -> Request:
        return replace(request, thinking=request.thinking and self.thinking and self.effort != "none")

    def _prices(self) -> Prices:
        name = "" if self._facts.get("served by") in SELF_HOSTED else self.name
        return _prices(self.prompt_price, self.cached_price, self.generated_price, name, self.url)

    def _generator_on(self, connection: "Connection") -> Generator:
        is_chat, has_tokenizer = self.api == "chat", self._template is not None
        is_own = is_chat and self._facts.get("served by") in SELF_HOSTED
        return Generator(
            Asker(connection, self.name, is_chat, self.limit_field, self.effort, self.extra, has_tokenizer, is_own),
            self._prompt,
            self._template,
            self._prices(),
            self.thinking_tokens,
            self.max_stops,
            has_logprobs=self.top_logprobs > 0,
            can_prefill="prefill" in self.abilities,
        )

    def _recorded(self, listed: dict[str, str]) -> dict[str, str]:
        if root := listed.get("root"):  # with no path of the server's
            listed["root"] = PurePosixPath(root).name + ("" if self.deployment else f"@{digest(root)[:6]}")
        if self.deployment:  # its copies lie in different folders, and were made at different times
            listed.pop("created", None)
        unwatched = () if self.notice_changes else weight_facts(listed)
        kept = {name: value for name, value in listed.items() if name not in unwatched}
        return {"hardware": f"server {self.deployment or self.url}", **kept}

    async def _generate_guided(
        self, generator: Generator, plain: Request, guided: Request, guidance: Guidance
    ) -> Reply:
        top = min(self.top_logprobs, guidance.top_k or self.top_logprobs)

        async def ask(fields: dict[str, Any], limit: int) -> Answer:
            prompt = ServerPrompt(fields, "", ())
            return await generator.asker.ask(Question(plain, prompt, limit, logprobs=top))

        decoding = GuidedDecoding(ask, self._template, top, is_approximate=top != guidance.top_k)
        reply = await decoding.run(plain, self._prompt(plain), self._prompt(guided), guidance.gamma)
        first = [answer.counts for step in decoding.steps[:1] for answer in step]
        answers = [answer for step in decoding.steps for answer in step]
        usage = Usage(
            prompt=add_known(counts.prompt_tokens for counts in first),
            cached=add_known(counts.cached_tokens for counts in first),
            generated=len(decoding.tokens),
            cost=generator.prices.of(answers),
            reasoning=0,
        )
        seconds = sum(max(answer.seconds for answer in step) for step in decoding.steps)
        notes = reply.notes + ((BIAS_IGNORED,) if plain.logit_bias else ()) + generator.prices.notes(answers)
        return replace(reply, usage=usage, seconds=seconds, notes=notes)

    def _prompt(self, request: Request) -> ServerPrompt:
        if self.api == "chat":
            # llama.cpp repeats a prefill, and vLLM never does: there the model itself would have.
            may_echo = self._facts.get("served by") != "vllm"
            return as_messages(request, self._template, self.prefill, may_echo)
        return as_ids(request, self._template) if self._template else as_text(request)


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
