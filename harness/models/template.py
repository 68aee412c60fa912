"""Turns requests into token ids, for the back ends that hold a tokenizer. Importing this loads nothing heavy."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from ..contracts.model import Calling, Message, Request, Tool, plain_text
from ..digests import derive_seed
from ..errors import ContextOverflowError, UsageError
from . import tool_calls
from .chat_format import ChatFormat
from .thinking import TEMPERATURE, TOP_P, ThinkingOptions

Chat = Literal["auto"] | bool
"""Whether to use the tokenizer's chat template; "auto" does when there is one."""

PREFILL_IGNORED = "prefill ignored: the model thinks first"
THINKING_OFF = "thinking turned off for this method"
_KEPT_TURNS, _LONGEST_KEPT = 1024, 16_000  # the latter in characters
_LITERAL = "\U0010fffd\U0010fffc"  # private-use characters that fence special-token text inside a message


@dataclass(frozen=True)
class Prompt:
    """A request as one model reads it."""

    request: Request
    ids: list[int]  # ends with the prefill, less `healed`
    guided_ids: list[int] | None  # the same for `Request.guidance`
    room: int  # what the context leaves for thought and answer
    max_tokens: int  # of the answer: the request's, or what there is room for
    prefill: str  # empty unless honoured
    prefill_ids: list[int] | None  # None where a token spans the end of the prompt and the start of the prefill
    healed: str  # the text of the prefill's last token, which the model must write again
    starts_thinking: bool  # `ids` ends inside a thought
    stops: tuple[str, ...]
    max_lines: int | None
    logit_bias: dict[int, float]
    notes: tuple[str, ...]

    @property
    def branches(self) -> list[list[int]]:
        """The prompts that choose a token: guidance at either end of its range needs only one."""
        gamma = self.request.guidance.gamma if self.request.guidance else 0
        guided = self.guided_ids or []
        return [self.ids] if gamma == 0 else [guided] if gamma == 1 else [self.ids, guided]

    @property
    def thought_request(self) -> Request:
        """With the sampling settings of the thought, which is never greedy."""
        request = replace(self.request, seed=derive_seed(self.request.messages, self.request.seed))
        return request if request.temperature else replace(request, temperature=TEMPERATURE, top_p=TOP_P)


class Template:
    """`end_ids` are those of the generation config; `context` is the model's length in tokens.

    `heal` is for back ends that can restrict a token to `continuations`.
    """

    def __init__(
        self,
        tokenizer: Any,
        context: int,
        *,
        chat: Chat = "auto",
        thinking: bool = True,
        thinking_tokens: int = ThinkingOptions.thinking_tokens,
        effort: str | None = None,
        heal: bool = False,
        end_ids: Iterable[int] = (),
    ) -> None:
        if chat is True and not tokenizer.chat_template:
            raise UsageError("This model has no chat template; set model.chat=false.")
        self.tokenizer = tokenizer
        self.context = context
        self.chat = bool(tokenizer.chat_template) if chat == "auto" else chat
        self.end_ids = frozenset({*end_ids, tokenizer.eos_token_id} - {None})
        self.thinking_tokens = thinking_tokens
        self._thinking = thinking
        self._format = form = ChatFormat(tokenizer, effort) if self.chat else None
        if effort and not (form and form.takes_effort):
            raise UsageError(
                "This model's prompt has no place for an effort; leave out model.effort, "
                "and limit its thinking with model.thinking_tokens."
            )
        self.marks = form.marks if form else None

        specials = {number: str(token) for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        of_calls = {text for text in specials.values() if tool_calls.MARKS.search(text)}
        shown = "".join([*(self.marks or ()), *of_calls])
        self._hidden_ids = {number for number, text in specials.items() if text not in shown}
        self._special_text = _any_of(specials.values())
        self._special_but_of_calls = _any_of(set(specials.values()) - of_calls)
        # Text is tokenized apart on either side of such a token, so the turns that prompts share are tokenized once.
        tokens = tokenizer.added_tokens_decoder.values()
        apart = [
            str(token)
            for token in tokens
            if token.special and not (token.lstrip or token.normalized or token.single_word)
        ]
        self._turn_start = re.compile(f"(?={'|'.join(map(re.escape, apart)) or '(?!)'})")
        self._turn_ids = lru_cache(maxsize=_KEPT_TURNS)(self._plain_ids)
        self._token_text = cache(lambda token: self._anchored([token]))
        adds_bos = not self.chat and tokenizer.encode("a")[0] == tokenizer.bos_token_id
        self._opening: list[int] = [tokenizer.bos_token_id] if adds_bos else []

        self.may_think = bool(form and form.reasons and thinking)
        self.starts_thinking = self._opens_thought(self._render((Message("user", "a"),), thinking))
        self.thought_ending = self._plain_ids(form.thought_ending) if form else []
        self._heals = heal and any(map(self._joins_newline, ("):", ".")))
        self.continuations = lru_cache(maxsize=256)(self._continuations)

    @property
    def facts(self) -> dict[str, str]:
        """Keeps runs and cached replies apart from those of the first release, where this model now gets others."""
        form = self._format
        turned_off_otherwise = form and form.reasons and form.marks and form.marks[0] != "<think>"
        changed = self.may_think or turned_off_otherwise or self._heals or (form and form.prints_date)
        return {"prompting": "2"} if changed else {}

    @property
    def takes_tools(self) -> bool:
        return self._format is not None and self._format.takes_tools

    def prompt(self, request: Request) -> Prompt:
        """Raises `ContextOverflowError` when not one token more would fit."""
        thinking = self._thinking and request.thinking
        thinks = self.may_think and thinking
        if thinks and (request.guidance or request.prefill_ids or request.purpose == "candidates"):
            raise UsageError(
                "A model that thinks first cannot continue a reply line by line; set model.thinking=false."
            )
        prefill = "" if thinks else request.prefill
        if request.tools and not self.takes_tools:
            raise UsageError("This model's chat template has no known form for tool calls; choose another method.")
        text = self._render(request.messages, thinking, request.tools)
        ids, prefill_ids = self._begun(text, prefill, request.prefill_ids)
        guided_ids = None
        if request.guidance:
            guided_ids, _ = self._begun(self._render(request.guidance.messages, thinking), prefill, request.prefill_ids)
        longest = max(len(ids), len(guided_ids or ()))
        if longest >= self.context:
            raise ContextOverflowError(
                f"The prompt has {longest} tokens, and the model's context holds {self.context}."
            )
        healed = self._healable(ids, guided_ids or ids) if prefill else ""
        if healed:
            ids, guided_ids, prefill_ids = ids[:-1], guided_ids and guided_ids[:-1], prefill_ids and prefill_ids[:-1]
        stops = request.stop + (request.prefill_stop if prefill else ()) + (() if self.chat else request.plain_stop)
        notes = {PREFILL_IGNORED: prefill != request.prefill, THINKING_OFF: self.may_think and not thinks}
        return Prompt(
            request=request,
            ids=ids,
            guided_ids=guided_ids,
            room=self.context - longest + bool(healed),
            max_tokens=min(request.max_tokens, self.context - longest),
            prefill=prefill,
            prefill_ids=prefill_ids,
            healed=healed,
            starts_thinking=self._opens_thought(text),
            stops=tuple(stop for stop in stops if stop),
            max_lines=request.max_lines,
            logit_bias={token: bias for text, bias in request.logit_bias for token in self._ids_by_text.get(text, ())},
            notes=tuple(note for note, holds in notes.items() if holds),
        )

    def decode(self, ids: Sequence[int]) -> str:
        """Without special tokens, other than those that mark thinking."""
        shown = [token for token in ids if token not in self._hidden_ids]
        return str(self.tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    def spelled(self, ids: Sequence[int]) -> str:
        """With every special token."""
        return str(self.tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    def piece(self, ids: Sequence[int]) -> str:
        """The text of tokens in mid-reply. Alone, some tokenizers would drop their leading space."""
        return self._token_text(ids[0]) if len(ids) == 1 else self._anchored(ids)

    def _anchored(self, ids: Sequence[int]) -> str:
        return self.decode([*self._anchor, *ids]).removeprefix(self.decode(self._anchor))

    @cached_property
    def _anchor(self) -> list[int]:
        return self._plain_ids("a")

    @cached_property
    def _ids_by_text(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        for token in range(len(self.tokenizer)):
            ids[self.piece([token])].append(token)
        return ids

    def _plain_ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False))

    def _joins_newline(self, punctuation: str) -> bool:
        return bool(self.piece(self._plain_ids(f"a{punctuation}\n")[-1:]).strip())

    def _healable(self, ids: list[int], guided_ids: list[int]) -> str:
        """The text of the last token, if both prompts can do without it and it is whole characters."""
        if not self._heals or min(len(ids), len(guided_ids)) < 2 or ids[-1] != guided_ids[-1]:
            return ""
        text = self.piece(ids[-1:])
        return "" if "\ufffd" in text else text

    def _continuations(self, owed: str) -> list[int]:
        """The tokens that begin with `owed`, and those that leave an indent's last space to the next word."""
        shorter = self._ids_by_text.get(owed[:-1], []) if owed.endswith(" ") and owed[:-1] else []
        return shorter + [token for text, ids in self._ids_by_text.items() if text.startswith(owed) for token in ids]

    def _begun(self, text: str, prefill: str, written: tuple[int, ...]) -> tuple[list[int], list[int] | None]:
        """The ids of prompt and prefill together, and of the prefill alone."""
        bare = self._encode(text)
        if not prefill:
            return bare or [min(self.end_ids)], []
        if written and self.piece(written) in (prefill, f" {prefill}"):
            return [*bare, *written], list(written)
        fenced = self._fence(prefill)
        ids = self._encode(text + fenced if self.chat else plain_text((Message("user", text),), fenced))
        return ids, ids[len(bare) :] if ids[: len(bare)] == bare else None

    def _render(self, messages: tuple[Message, ...], thinking: bool, tools: Sequence[Tool] = ()) -> str:
        messages = tuple(map(self._fenced, messages))
        return self._format.render(messages, thinking, tools) if self._format else plain_text(messages)

    def _fenced(self, message: Message) -> Message:
        if not isinstance(message, Calling):
            return replace(message, content=self._fence(message.content))
        calls = tuple(replace(call, arguments=self._fence(call.arguments)) for call in message.tool_calls)
        written = self._fence(message.written, self._special_but_of_calls)
        return Calling("assistant", self._fence(message.content), calls, self._fence(message.reasoning), written)

    def _opens_thought(self, text: str) -> bool:
        return self._format is not None and self._format.leaves_thought_open(text)

    def _fence(self, content: str, special: re.Pattern[str] | None = None) -> str:
        whole = content.replace(_LITERAL[0], "\ufffd").encode(errors="replace").decode()  # no lone surrogates
        return (special or self._special_text).sub(lambda found: _LITERAL + found[0] + _LITERAL, whole)

    def _encode(self, text: str) -> list[int]:
        """Only the template can write special tokens, BOS among them: fenced text is spelled out."""
        ids = list(self._opening)
        for index, part in enumerate(text.split(_LITERAL)):
            if index % 2:
                ids += self.tokenizer.encode(part, add_special_tokens=False, split_special_tokens=True)
            else:
                for turn in self._turn_start.split(part):
                    ids += self._turn_ids(turn) if len(turn) <= _LONGEST_KEPT else self._plain_ids(turn)
        return ids


def load_template(name: str, revision: str | None = None, **options: Any) -> Template:
    """From the tokenizer alone, and with no limit on the context."""
    from transformers import PreTrainedTokenizerFast  # AutoTokenizer would import torch

    try:
        tokenizer = PreTrainedTokenizerFast.from_pretrained(str(Path(name).expanduser()), revision=revision or "main")
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot load the tokenizer {name!r}; model.tokenizer, or a local model's name, "
            "is a Hub id or a folder with tokenizer.json."
        ) from error
    return Template(tokenizer, sys.maxsize, **options)


@lru_cache(maxsize=8)
def takes_tools(name: str, revision: str | None, chat: Chat) -> bool:
    """Once for all the jobs of a sweep."""
    return load_template(name, revision, chat=chat).takes_tools


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")
