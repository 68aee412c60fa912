"""What the client does to a server's text: applies the request's limits."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from ...contracts.model import Reply, Request
from ..template import Template
from .prompts import ServerPrompt
from .thoughts import Parts
from .wire import Answer, Token

POSSIBLY_TRUNCATED = "possibly truncated"
FILTERED = "cut by the server's content filter"


def read_reply(
    answer: Answer, parts: Parts, prompt: ServerPrompt, request: Request, template: Template | None, *, had_room: bool
) -> Reply:
    """Without usage. `template` is the one that made the prompt's ids, if any.

    An answer that `had_room` for thinking may have used it for text, so that is cut in proportion to its tokens.
    """
    choice, text, tokens = answer.choice, parts.text, parts.text_tokens or 0
    is_over = had_room and tokens > request.max_tokens
    if is_over:
        text = text[: len(text) * request.max_tokens // tokens]
    pieces = _pieces(choice.tokens, template)
    text, limit = cut(text, prompt.stops, request.max_lines, pieces)

    finish: Literal["end", "stop", "lines", "length"] = "end"
    notes = prompt.notes
    most = request.max_tokens if had_room and parts.reasoning_tokens == 0 else answer.limit or request.max_tokens
    if limit or (isinstance(choice.stop_reason, str) and not is_over):
        finish = limit or "stop"
    elif choice.is_cut or is_over:
        finish = "length"
    elif choice.is_filtered:
        notes += (FILTERED,)
    elif (answer.counts.completion_tokens or 0) >= most and (answer.limit or not parts.thought):
        finish, notes = "length", (*notes, POSSIBLY_TRUNCATED)

    token_ids: tuple[int, ...] = ()
    if finish == "lines" and template and prompt.prefill_ids is not None:
        kept = zip(choice.tokens, accumulate(map(len, pieces)), strict=True)
        ids = [token.id for token, end in kept if end <= len(text) and token.id is not None]
        token_ids = (*prompt.prefill_ids, *ids) if template.piece(ids) == text else ()
    return Reply(prompt.prefill + text, finish, parts.reasoning, token_ids=token_ids, notes=notes)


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
