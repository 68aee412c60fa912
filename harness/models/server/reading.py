"""What the client does to a server's text: sets reasoning apart, and applies the request's limits."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from ...contracts.model import Reply
from ...replies.thoughts import split_reasoning
from ..templating import Template
from .prompting import ServerPrompt
from .wire import Answer, Token

POSSIBLY_TRUNCATED = "possibly truncated"
FILTERED = "cut by the server's content filter"


def read_reply(
    answer: Answer, prompt: ServerPrompt, max_lines: int | None, max_tokens: int, template: Template | None
) -> Reply:
    """Without usage. `template` is the one that made the prompt's ids, if any."""
    choice = answer.choice
    reasoning, text = choice.reasoning.strip(), choice.content or ""
    if prompt.may_echo:
        text = text.removeprefix(prompt.prefill)
    if reasoning:
        text = text.lstrip("\n")
    elif not prompt.prefill:
        reasoning, text = split_reasoning(text, bool(template and template.starts_thinking))
    pieces = _pieces(choice.tokens, template)
    text, limit = cut(text, prompt.stops, max_lines, pieces)

    finish: Literal["end", "stop", "lines", "length"] = "end"
    notes = prompt.notes
    if limit or isinstance(choice.stop_reason, str):
        finish = limit or "stop"
    elif choice.finish_reason == "length":
        finish = "length"
    elif choice.finish_reason == "content_filter":
        notes += (FILTERED,)
    elif (answer.counts.completion_tokens or 0) >= max_tokens:
        finish, notes = "length", (*notes, POSSIBLY_TRUNCATED)

    token_ids: tuple[int, ...] = ()
    if finish == "lines" and template and prompt.prefill_ids is not None:
        kept = zip(choice.tokens, accumulate(map(len, pieces)), strict=True)
        ids = [token.id for token, end in kept if end <= len(text) and token.id is not None]
        token_ids = (*prompt.prefill_ids, *ids) if template.piece(ids) == text else ()
    return Reply(prompt.prefill + text, finish, reasoning, token_ids=token_ids, notes=notes)


def _pieces(tokens: Sequence[Token], template: Template | None) -> list[str]:
    """The text that each token adds, which is none until a character is complete."""
    pieces, pending = [], []
    for token in tokens:
        if template and token.text is None and token.id is not None:
            pending.append(token.id)
            piece = template.piece(pending)
            piece, pending = ("", pending) if piece.endswith("\ufffd") else (piece, [])
        else:
            piece = token.text or ""
        pieces.append(piece)
    return pieces


def cut(
    text: str, stops: Sequence[str], max_lines: int | None, pieces: Sequence[str] = ()
) -> tuple[str, Literal["stop", "lines"] | None]:
    """`text` up to the first limit that generation would have met. `pieces` are its tokens, where known."""
    line_end = None if max_lines is None else _end_of_lines(text, max_lines, pieces)
    text = text[:line_end]
    if places := [place for stop in stops if (place := text.find(stop)) >= 0]:
        return text[: min(places)], "stop"
    return text, None if line_end is None else "lines"


def _end_of_lines(text: str, count: int, pieces: Sequence[str]) -> int | None:
    """A token such as a newline with the next indentation stays whole."""
    *lines, rest = text.split("\n", count)
    if len(lines) < count:
        return None
    newline = len(text) - len(rest)
    token_end = next((end for end in accumulate(map(len, pieces)) if end >= newline), newline)
    return token_end if "".join(pieces)[:token_end] == text[:token_end] else newline
