"""Words a request so that the server accepts it, and tells how the result differs from what was meant."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...contracts.model import Request
from ...errors import ContextOverflowError, InfrastructureError, UsageError
from ...records.redaction import redacted
from .. import thinking
from . import ollama, switches, tools
from .dialect import Dialect, RefusedError, Settings
from .prompts import ServerPrompt
from .wire import LIMIT_FIELDS, Answer

if TYPE_CHECKING:
    from .connection import Connection

BIAS_IGNORED = "logit bias not applied"
EFFORT_UNCONFIRMED = "effort sent, but the server may ignore it"
# The last four are outside OpenAI's protocol, but vLLM and llama.cpp would take them from the model's defaults.
_NEUTRAL = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
_NEUTRAL |= {"top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0, "repeat_penalty": 1.0}
_NOT_SETTINGS = ("messages", "prompt", "stop", "logit_bias", "tools")


class PrefillRefusedError(Exception):
    """The request may be accepted without its prefill."""


@dataclass(frozen=True)
class Question:
    """One call to the server, in no provider's words. `request.thinking` heeds the model's switch too."""

    request: Request
    prompt: ServerPrompt
    limit: int
    budget: int = 0  # the part of `limit` that is for thinking
    thinks: bool = False  # so it is never greedy
    stops: tuple[str, ...] = ()
    logprobs: int | None = None


@dataclass(eq=False)
class Asker:
    connection: "Connection"
    name: str
    is_chat: bool
    limit_field: str
    effort: str | None
    extra: Mapping[str, Any]
    has_tokenizer: bool
    is_self_hosted: bool  # a chat endpoint of vLLM, llama.cpp or SGLang
    # By whether thinking is on: some models take sampling settings only while it is off.
    _dialects: dict[bool, Dialect] = field(default_factory=dict)
    _cut_check: ollama.CutCheck = field(default_factory=ollama.CutCheck)
    _describes_tools: bool = False

    async def ask(self, question: Question) -> Answer:
        if question.request.tools and self.is_self_hosted and not self._describes_tools:
            await tools.require_described(question.request, self._post)
            self._describes_tools = True
        try:
            answer = await self._negotiate(question, unlimited=False)
        except ContextOverflowError:
            if question.limit == 1:
                raise
            # Many servers refuse a limit that passes the context's end. With none, they write up to that end.
            answer = await self._negotiate(question, unlimited=True)
        await self._cut_check.check(answer, self._post)
        return answer

    def first_body(self, question: Question) -> dict[str, Any]:
        dialect = self._dialect_for(question.request.thinking)
        return self._body(question, self._settings(question, dialect), dialect)

    def settings_sent(self, question: Question, answer: Answer) -> dict[str, Any] | None:
        """None where they are simply the request's."""
        request = question.request
        meant = {"temperature": request.temperature, "top_p": request.top_p, "seed": request.seed}
        meant["max_tokens"] = request.max_tokens
        is_steered = self.is_chat and (self.effort or not request.thinking)
        if not is_steered and meant.items() <= answer.sent.items():
            return None
        hidden = (*_NOT_SETTINGS, *(_NEUTRAL.keys() - self.extra.keys()))
        sent: dict[str, Any] = redacted({name: value for name, value in answer.sent.items() if name not in hidden})
        return sent

    def notes(self, question: Question, answer: Answer) -> tuple[str, ...]:
        request, sent = question.request, answer.sent
        dialect = self._dialects[request.thinking]
        refused = {name for name in dialect.refused if name not in sent}
        # A server that refuses other providers' words has read the ones that it accepts.
        heeds_effort = "reasoning" in refused or answer.counts.cost is not None or ollama.is_from_ollama(answer)
        heeds_effort |= self.is_chat and self.name.startswith("deepseek-") and "/" not in self.name
        is_warmed = "temperature" not in self.extra and sent.get("temperature", 0) > request.temperature
        notes = {
            f"thinking sampled at temperature {sent.get('temperature')}": is_warmed,
            "temperature not applied": "temperature" in refused,
            "top-p not applied": "top_p" in refused and request.top_p < 1,
            "seed not applied": "seed" in refused and "random_seed" not in sent and request.temperature > 0,
            f"the server allows {dialect.ceiling} tokens a reply": answer.choice.is_cut
            and answer.limit == dialect.ceiling is not None,
            "tokens of a cut reply estimated": answer.is_estimated,
            BIAS_IGNORED: request.logit_bias and "logit_bias" not in sent,
            EFFORT_UNCONFIRMED: self.is_chat and self.effort and request.thinking and not heeds_effort,
            **{f"model.extra.{name} not applied": self.extra.get(name) is not None for name in sorted(refused)},
        }
        return tuple(note for note, applies in notes.items() if applies)

    async def _negotiate(self, question: Question, *, unlimited: bool) -> Answer:
        """What is learnt is kept only if it helped, as a complaint may quote the whole request."""
        mode = question.request.thinking
        dialect = self._dialect_for(mode)
        while True:
            settings = self._settings(question, dialect)
            body = self._body(question, settings, dialect)
            if unlimited:
                body |= {name: None for name in LIMIT_FIELDS if name in body}
            try:
                answer = await self._post(body)
            except RefusedError as refusal:
                dialect = self._reworded(refusal, question, dialect, settings, body)
            else:
                self._dialects[mode] = dialect.joined(self._dialects.get(mode, dialect))
                return answer

    def _dialect_for(self, is_thinking: bool) -> Dialect:
        return self._dialects.get(is_thinking) or Dialect(is_gemini="gemini" in self.name.lower())

    def _reworded(
        self, refusal: RefusedError, question: Question, dialect: Dialect, settings: Settings, body: Mapping[str, Any]
    ) -> Dialect:
        tools.refuse_if_about_tools(refusal, question.request)
        other = dialect.after(refusal.complaint, settings, body)
        if other is None and self._dialects:  # so the settings are right, and the other problems can go on
            raise InfrastructureError(f"The server refused this request ({refusal}).") from None
        if other is None:
            raise UsageError(
                f"The server refused the request ({refusal}); check model.name and the other model options."
            ) from None
        lost = settings.keys() - other.worded(settings).keys()
        if "prefill" in lost:
            raise PrefillRefusedError from None
        if "reasoning_effort" in lost and self.effort and question.request.thinking:
            raise UsageError(f"The server refused model.effort ({refusal}); change it or leave it out.") from None
        return other

    async def _post(self, body: Mapping[str, Any]) -> Answer:
        return await self.connection.complete("/chat/completions" if self.is_chat else "/completions", body)

    def _body(self, question: Question, settings: Settings, dialect: Dialect) -> dict[str, Any]:
        """The user's extra fields win, unless they are settings that the server refused."""
        body = dict(question.prompt.fields)
        for ways in dialect.worded(settings).values():
            body |= ways[0]
        for name, value in self.extra.items():
            if name == "chat_template_kwargs" and isinstance(value, Mapping):
                value = {**body.get(name, {}), **value}
            if name in body or name not in settings or not dialect.refused[name]:
                body[name] = value
        return {name: value for name, value in body.items() if value is not None}

    def _settings(self, question: Question, dialect: Dialect) -> Settings:
        request, prompt = question.request, question.prompt
        temperature, top_p = request.temperature, request.top_p
        if question.thinks and not temperature:
            temperature, top_p = 1.0 if dialect.is_gemini else thinking.TEMPERATURE, thinking.TOP_P
        has_marks = question.thinks or request.tools  # which may be special tokens
        optional = {
            **_NEUTRAL,
            "stop": list(question.stops) or None,
            "logit_bias": {str(token): max(-100, min(bias, 100)) for token, bias in prompt.logit_bias.items()} or None,
            "return_tokens_as_token_ids": True if question.logprobs and self.has_tokenizer else None,
            "logprobs": question.logprobs,
            "skip_special_tokens": False if has_marks and not self.is_chat else None,
            "tool_choice": "none" if request.tools and not request.may_call and self.is_chat else None,
            "top_p": top_p,
            "temperature": temperature,
        }
        settings: Settings = {name: [{name: value}] for name, value in optional.items() if value is not None}
        settings["seed"] = [{"seed": request.seed}, {"random_seed": request.seed}]
        if self.is_chat and prompt.prefill:
            *before, begun = prompt.fields["messages"]
            settings["prefill"] = [
                {"continue_final_message": True, "add_generation_prompt": False},
                {"messages": [*before, begun | {"prefix": True}]},  # Mistral
            ]
        limit = min(question.limit, dialect.ceiling or question.limit)
        names = sorted(LIMIT_FIELDS, key=lambda name: name != self.limit_field)
        settings["limit"] = [{name: limit} for name in names]
        budget = max(0, question.budget - (question.limit - limit))
        return settings | (self._switches(request.thinking, budget, limit, dialect) if self.is_chat else {})

    def _switches(self, is_on: bool, budget: int, limit: int, dialect: Dialect) -> Settings:
        if not is_on:
            return switches.turned_off()
        budgets = switches.budgeted(budget) if budget else {}
        if not self.effort and re.search("think|reason", str(self.extra)):  # the user has worded it
            return budgets
        return budgets | switches.turned_on(self.effort, budget, limit, dialect)
