"""Turns generated token ids into a `Reply`, and says when to stop generating."""

from typing import Literal

from ..contracts.model import Reply, TokenChange, Usage
from .templating import Prompt, Template

_LONGEST_CHARACTER = 4  # in byte tokens


class Transcript:
    """Call `add` with each token until `finish` is set, then `reply`."""

    def __init__(self, template: Template, prompt: Prompt) -> None:
        self._template, self._prompt = template, prompt
        self.ids: list[int] = []
        self.finish: Literal["end", "stop", "lines", "length"] | None = None if prompt.max_tokens > 0 else "length"
        self._phase: Literal["undecided", "thinking", "after thinking", "answer"] = (
            "thinking"
            if template.starts_thinking
            else "undecided"
            if template.marks and not prompt.prefill
            else "answer"
        )
        self._text = ""  # of the current phase
        self._reasoning = ""
        self._lines = 0
        self._undecoded: list[int] = []  # tokens that end within a character
        self._changes: list[TokenChange] = []

    def add(self, token: int, plain: int | None = None) -> bool:
        """Returns whether the reply is finished. `plain` is the token that the unguided prompt favoured."""
        assert self.finish is None
        self.ids.append(token)
        if plain is not None and plain != token:
            offset = len(self._prompt.prefill) + len(self._text)
            self._changes.append(TokenChange(offset, self._spell(token), self._spell(plain)))
        ended = token in self._template.end_ids
        last = ended or len(self.ids) >= self._prompt.max_tokens
        if not ended:
            self._undecoded.append(token)
        piece = self._template.piece(self._undecoded)
        if last or not piece.endswith("\ufffd") or len(self._undecoded) >= 4 * _LONGEST_CHARACTER:
            self._undecoded = []
            self._read(piece)
        if last and self.finish is None:
            self.finish = "end" if ended and self._phase != "thinking" else "length"
        return self.finish is not None

    def reply(self, usage: Usage, seconds: float) -> Reply:
        """A reply cut short by the caller counts as ended by length."""
        prompt, thinking = self._prompt, self._phase == "thinking"
        text = "" if thinking else prompt.prefill + self._text
        ids_known = self.finish == "lines" and not self._reasoning and prompt.prefill_ids is not None
        return Reply(
            text=text,
            finish=self.finish or "length",
            reasoning=(self._text if thinking else self._reasoning).strip(),
            usage=usage,
            seconds=seconds,
            token_ids=(*(prompt.prefill_ids or ()), *self.ids) if ids_known else (),
            changes=tuple(change for change in self._changes if change.offset <= len(text)),
            notes=prompt.notes,
        )

    def _spell(self, token: int) -> str:
        return self._template.piece([token]) or str(self._template.tokenizer.decode([token]))

    def _read(self, piece: str) -> None:
        opening, closing = self._template.marks or ("", "")
        if self._phase == "undecided":
            piece, self._text = self._text + piece, ""
            if piece.lstrip().startswith(opening):
                self._phase, piece = "thinking", piece.lstrip().removeprefix(opening)
            elif opening.startswith(piece.lstrip()):
                self._text = piece
            else:
                self._phase = "answer"
        if self._phase == "thinking":
            self._text += piece
            if closing in self._text[-len(piece) - len(closing) :]:
                self._reasoning, _, piece = self._text.partition(closing)
                self._phase, self._text = "after thinking", ""
        if self._phase == "after thinking" and (piece := piece.lstrip("\n")):
            self._phase = "answer"
        if self._phase == "answer":
            self._read_answer(piece)

    def _read_answer(self, piece: str) -> None:
        seen = len(self._text)
        self._text += piece
        self._lines += piece.count("\n")
        found = (self._text.find(stop, max(0, seen - len(stop) + 1)) for stop in self._prompt.stops)
        if places := [place for place in found if place >= 0]:
            self._text, self.finish = self._text[: min(places)], "stop"
        elif self._prompt.max_lines is not None and self._lines >= self._prompt.max_lines:
            self.finish = "lines"
