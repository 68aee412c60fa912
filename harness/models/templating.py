"""Turns requests into token ids, for the back ends that hold a tokenizer. Importing this loads nothing heavy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import jinja2

from ..contracts.model import Message, Request, plain_text
from ..errors import ContextOverflowError, UsageError
from ..replies.thoughts import THINKING_MARKS

Chat = Literal["auto"] | bool
"""Whether to use the tokenizer's chat template; "auto" does when there is one."""

PREFILL_IGNORED = "prefill ignored: the model thinks first"
_LITERAL = "\U0010fffd\U0010fffc"  # private-use characters that fence special-token text inside a message


@dataclass(frozen=True)
class Prompt:
    """A request as one model reads it."""

    ids: list[int]  # ends with the prefill
    guided_ids: list[int] | None  # the same for `Request.guidance`
    max_tokens: int  # the request's, or what the context has room for
    prefill: str  # empty unless honoured
    prefill_ids: list[int] | None  # None where a token spans the end of the prompt and the start of the prefill
    stops: tuple[str, ...]
    max_lines: int | None
    logit_bias: dict[int, float]
    notes: tuple[str, ...]


class Template:
    """`end_ids` are those of the generation config; `context` is the model's length in tokens."""

    def __init__(
        self, tokenizer: Any, context: int, *, chat: Chat = "auto", thinking: bool = True, end_ids: Iterable[int] = ()
    ) -> None:
        if chat is True and not tokenizer.chat_template:
            raise UsageError("This model has no chat template; set model.chat=false.")
        self.tokenizer = tokenizer
        self.context = context
        self.chat = bool(tokenizer.chat_template) if chat == "auto" else chat
        self.end_ids = frozenset({*end_ids, tokenizer.eos_token_id} - {None})
        self._thinking = thinking

        added = {number: str(token) for number, token in tokenizer.added_tokens_decoder.items()}
        known = [str(tokenizer.chat_template), *added.values()] if self.chat else []
        self.marks = next(
            (pair for pair in THINKING_MARKS if any(mark in text for text in known for mark in pair)), None
        )
        specials = {number: added[number] for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._hidden_ids = {number for number, text in specials.items() if text not in (self.marks or ())}
        longest_first = sorted(specials.values(), key=len, reverse=True)
        self._special_text = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        adds_bos = not self.chat and tokenizer.encode("a")[0] == tokenizer.bos_token_id
        self._opening: list[int] = [tokenizer.bos_token_id] if adds_bos else []

        # Some models that never think inherit the marks in their vocabulary; their templates do not mention them.
        self._reasons = any(mark in str(tokenizer.chat_template) for mark in self.marks or ())
        opening = self._render((Message("user", "a"),)).rstrip()
        self.starts_thinking = self.marks is not None and opening.endswith(self.marks[0])
        self.may_think = self.marks is not None and self._reasons and not opening.endswith(self.marks[1])

    def prompt(self, request: Request) -> Prompt:
        """Raises `ContextOverflowError` when not one token more would fit."""
        if self.may_think and (request.guidance or request.prefill_ids or request.purpose == "candidates"):
            raise UsageError(
                "A model that thinks first cannot continue a reply line by line; set model.thinking=false."
            )
        prefill = "" if self.may_think else request.prefill
        ids, prefill_ids = self._begun(request.messages, prefill, request.prefill_ids)
        guidance = request.guidance
        guided_ids = self._begun(guidance.messages, prefill, request.prefill_ids)[0] if guidance else None
        longest = max(len(ids), len(guided_ids or ()))
        if longest >= self.context:
            raise ContextOverflowError(
                f"The prompt has {longest} tokens, and the model's context holds {self.context}."
            )
        stops = request.stop + (request.prefill_stop if prefill else ()) + (() if self.chat else request.plain_stop)
        return Prompt(
            ids=ids,
            guided_ids=guided_ids,
            max_tokens=min(request.max_tokens, self.context - longest),
            prefill=prefill,
            prefill_ids=prefill_ids,
            stops=tuple(stop for stop in stops if stop),
            max_lines=request.max_lines,
            logit_bias={token: bias for text, bias in request.logit_bias for token in self._ids_by_text.get(text, ())},
            notes=(PREFILL_IGNORED,) if prefill != request.prefill else (),
        )

    def decode(self, ids: Sequence[int]) -> str:
        """Without special tokens, other than those that mark thinking."""
        shown = [token for token in ids if token not in self._hidden_ids]
        return str(self.tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    def piece(self, ids: Sequence[int]) -> str:
        """The text of tokens in mid-reply. Alone, some tokenizers would drop their leading space."""
        return self.decode([*self._anchor, *ids]).removeprefix(self.decode(self._anchor))

    @cached_property
    def _anchor(self) -> list[int]:
        return list(self.tokenizer.encode("a", add_special_tokens=False))

    @cached_property
    def _ids_by_text(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        for token in range(len(self.tokenizer)):
            ids[self.piece([token])].append(token)
        return ids

    def _begun(
        self, messages: tuple[Message, ...], prefill: str, written: tuple[int, ...]
    ) -> tuple[list[int], list[int] | None]:
        """The ids of prompt and prefill together, and of the prefill alone."""
        text = self._render(messages)
        bare = self._encode(text)
        if not prefill:
            return bare or [min(self.end_ids)], []
        if written and self.piece(written) in (prefill, f" {prefill}"):
            return [*bare, *written], list(written)
        fenced = self._fence(prefill)
        ids = self._encode(text + fenced if self.chat else plain_text((Message("user", text),), fenced))
        return ids, ids[len(bare) :] if ids[: len(bare)] == bare else None

    def _render(self, messages: tuple[Message, ...]) -> str:
        messages = tuple(Message(message.role, self._fence(message.content)) for message in messages)
        if not self.chat:
            return plain_text(messages)
        if messages[0].role == "system" and not self._has_system_role:
            messages = (Message("user", f"{messages[0].content}\n\n{messages[1].content}"), *messages[2:])
        try:
            text = self._apply(messages)
        except jinja2.TemplateError as error:
            raise UsageError(
                f"The model's chat template refused the prompt ({error}); try model.chat=false."
            ) from error
        if self.marks and self._reasons and not self._thinking and not text.rstrip().endswith(self.marks[1]):
            opened = text if text.rstrip().endswith(self.marks[0]) else f"{text}{self.marks[0]}\n"
            return f"{opened}\n{self.marks[1]}\n\n"
        return text

    def _apply(self, messages: tuple[Message, ...]) -> str:
        turns = [{"role": message.role, "content": message.content} for message in messages]
        # Llama 3 would otherwise write today's date into the prompt, and so change its replies daily.
        variables = {"enable_thinking": self._thinking, "date_string": "26 Jul 2024"}
        return str(self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **variables))

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and some drop it without a word."""
        try:
            return _LITERAL in self._apply((Message("system", _LITERAL), Message("user", "a")))
        except jinja2.TemplateError:
            return False

    def _fence(self, content: str) -> str:
        whole = content.replace(_LITERAL[0], "\ufffd").encode(errors="replace").decode()  # no lone surrogates
        return self._special_text.sub(lambda found: _LITERAL + found[0] + _LITERAL, whole)

    def _encode(self, text: str) -> list[int]:
        """Only the template can write special tokens, BOS among them: fenced text is spelled out."""
        ids = list(self._opening)
        for index, part in enumerate(text.split(_LITERAL)):
            ids += self.tokenizer.encode(part, add_special_tokens=False, split_special_tokens=index % 2 == 1)
        return ids
