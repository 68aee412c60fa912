"""Sets an answer's thinking apart, whether the server shows it, counts it or hides it."""

from dataclasses import dataclass

from ...replies.thoughts import split_reasoning
from ..template import Template
from .prompts import ServerPrompt
from .wire import Answer

_EMPTY_THOUGHT = 4  # tokens: its marks and their newlines
_UNSHOWN = 64  # tokens that a reply may have beyond its text without having thought: marks, a stop string
_ROOM_FOR_TEXT = 16  # tokens


@dataclass(frozen=True)
class Parts:
    reasoning: str
    text: str  # what follows the prefill
    thought: bool
    reasoning_tokens: int | None
    text_tokens: int | None
    is_bare: bool  # the thought had no opening mark, as the server's template holds that
    rough_reasoning_tokens: float


def parts_of(answer: Answer, prompt: ServerPrompt, template: Template | None, *, starts_thinking: bool) -> Parts:
    choice, generated = answer.choice, answer.counts.generated
    reasoning, written = choice.reasoning.strip(), choice.content or ""
    text = written.removeprefix(prompt.prefill) if prompt.may_echo else written
    if reasoning:
        text = text.lstrip("\n")
    elif not prompt.prefill:
        reasoning, text = split_reasoning(text, starts_thinking)

    counted = answer.counts.reasoning
    if not (reasoning or counted > _EMPTY_THOUGHT or _hides_thinking(answer)):
        return Parts("", text, False, 0, generated, False, 0)
    if not counted and reasoning and template and generated:
        counted = min(generated, len(template.tokenizer.encode(reasoning, add_special_tokens=False)))
    text_tokens = generated - counted if counted and generated else None
    share = len(reasoning) / len(reasoning + text) if reasoning else 1
    rough = counted or (generated or 0) * share - (0 if reasoning else len(text) / 3)
    is_bare = bool(reasoning) and not choice.reasoning and written.lstrip().startswith(reasoning)
    return Parts(reasoning, text, True, counted or None, text_tokens, is_bare, rough)


def _hides_thinking(answer: Answer) -> bool:
    """No token is shorter than a byte, so more tokens than bytes went somewhere else."""
    if "messages" not in answer.sent or answer.choice.is_filtered:
        return False
    spent = answer.counts.generated or 0
    if answer.choice.is_cut:
        if not answer.choice.shown_bytes:
            return (answer.limit or _ROOM_FOR_TEXT) >= _ROOM_FOR_TEXT
        spent = spent or answer.limit or 0
    return spent > answer.choice.shown_bytes + _UNSHOWN * max(1, len(answer.choice.calls))
