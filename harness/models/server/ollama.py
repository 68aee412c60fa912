"""Ollama drops the start of a long prompt without a word, and counts only what is left."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...errors import ContextOverflowError
from .dialect import RefusedError
from .wire import LIMIT_FIELDS, Answer

_PADDING = " and so on" * 3


def is_from_ollama(answer: Answer) -> bool:
    return answer.fingerprint == "fp_ollama"


def _padded(turn: Mapping[str, str]) -> dict[str, str]:
    return {**turn, "content": turn["content"] + _PADDING}


@dataclass
class CutCheck:
    """Lengthens the oldest message and asks for one token: if the count stays, the model never read that message."""

    whole_bytes: int = 1000  # of the longest prompt that is known to fit
    sparsest: float = 1 / 8  # the fewest tokens a byte that need no check

    async def check(self, answer: Answer, post: Callable[[Mapping[str, Any]], Awaitable[Answer]]) -> None:
        count, sent = answer.counts.prompt_tokens, answer.sent
        if not is_from_ollama(answer) or not count:
            return
        if isinstance(prompt := sent.get("prompt", ""), list):
            return
        turns = sent.get("messages", [])
        size = len("".join([prompt, *(turn["content"] for turn in turns)]).encode())
        if size <= self.whole_bytes and count >= size * self.sparsest:
            return
        oldest = next((at for at, turn in enumerate(turns) if turn["role"] != "system"), None)
        padded = [_padded(turn) if at == oldest else turn for at, turn in enumerate(turns)]
        longer = {"messages": padded} if turns else {"prompt": prompt + _PADDING}
        try:
            again = await post({**sent, **longer, **dict.fromkeys(LIMIT_FIELDS, 1)})
        except (ContextOverflowError, RefusedError):  # so this model refuses what does not fit
            return
        if again.counts.prompt_tokens == count:
            raise ContextOverflowError(
                f"Ollama read only {count} tokens of the prompt; start it with a larger OLLAMA_CONTEXT_LENGTH."
            )
        self.whole_bytes, self.sparsest = max(self.whole_bytes, size), min(self.sparsest, count / size)
