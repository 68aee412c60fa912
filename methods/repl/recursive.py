"""Runs inside the sandbox: a REPL whose variable `context` holds the input."""

import contextlib
import io
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from .cells import execute, namespace, without_addresses

Host = Callable[..., Any]
FUNCTIONS = ("context_meta", "peek", "search", "chunk", "sub_query", "sub_query_batch", "sub_rlm", "finalize")
LONGEST_PEEK = 20_000
LONGEST_STORED_OUTPUT = 1_000_000
LONGEST_ANSWER = 10_000


class _Finalized(BaseException):
    """Not an `Exception`, so that the block's own handlers let it pass."""


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, LONGEST_STORED_OUTPUT - self.tell())])
        return len(text)


class Tools:
    """The function table. It keeps its own reference to the input, which a block may rebind."""

    def __init__(self, host: Host, text: str, batch_size: int) -> None:
        self.host = host
        self.answer: str | None = None
        self._text = text
        self._batch_size = batch_size

    def context_meta(self) -> dict[str, int | str]:
        text = self._text
        return {"chars": len(text), "lines": len(text.splitlines()), "head": text[:200], "tail": text[-200:]}

    def peek(self, start: int, end: int, unit: str = "chars") -> str:
        if unit not in ("chars", "lines"):
            raise ValueError('unit must be "chars" or "lines"')
        part = self._text[start:end] if unit == "chars" else "\n".join(self._text.splitlines()[start:end])
        return part if len(part) <= LONGEST_PEEK else f"{part[:LONGEST_PEEK]}[cut: {len(part)} characters in all]"

    def search(self, pattern: str, max_hits: int = 100) -> list[dict[str, int | str]]:
        return [
            {
                "start": hit.start(),
                "end": hit.end(),
                "match": hit[0][:200],
                "snippet": self._text[max(0, hit.start() - 80) : min(hit.end(), hit.start() + 200) + 80],
            }
            for hit in itertools.islice(re.finditer(pattern, self._text), max_hits)
        ]

    def chunk(self, max_chars: int = 20_000, overlap: int = 0) -> list[str]:
        """A piece ends with a line where it can, so that records stay whole."""
        if not 0 <= overlap < max_chars:
            raise ValueError("overlap must be at least 0 and less than max_chars")
        pieces, start = [], 0
        while start + max_chars < len(self._text):
            end = self._text.rfind("\n", start + overlap, start + max_chars) + 1 or start + max_chars
            pieces.append(self._text[start:end])
            start = end - overlap
        return [*pieces, self._text[start:]]

    def sub_query(self, prompt: str, slice: object = None) -> str:
        return self.sub_query_batch(prompt, ["" if slice is None else slice])[0]

    def sub_query_batch(self, prompt: str, slices: Iterable[object]) -> list[str]:
        if isinstance(slices, str):
            raise TypeError("slices must be a list of strings")
        texts = [str(piece) for piece in itertools.islice(slices, self._batch_size + 1)]
        if len(texts) > self._batch_size:
            raise ValueError(f"at most {self._batch_size} slices go in one batch; call it in a loop")
        return list(self.host("sub_query", str(prompt), texts)) if texts else []

    def sub_rlm(self, prompt: str, source: object = None) -> str:
        return str(self.host("sub_rlm", str(prompt), None if source is None else str(source)))

    def finalize(self, value: object) -> None:
        self.answer = str(value)[:LONGEST_ANSWER]
        raise _Finalized


_opened: list[Tools] = []


def start(host: Host, text: str, batch_size: int) -> None:
    _opened.append(Tools(host, text, batch_size))
    namespace.update({name: getattr(_opened[0], name) for name in FUNCTIONS}, context=text)


def run(host: Host, code: str, handle: str, longest: int, preview: int) -> dict[str, Any]:
    """Output past `longest` characters is kept in the variable `handle`, and only its start is returned."""
    tools, output, error = _opened[0], _Output(), ""
    tools.host = host
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            execute(code)
    except _Finalized:
        pass
    except BaseException as raised:  # `exit()` ends the block, not the REPL
        error = f"{type(raised).__name__}: {raised}"[:preview]
    text = output.getvalue()
    if stored := len(text) > longest:
        namespace[handle] = text
    return {
        "output": without_addresses(text[:preview] if stored else text),
        "stored": len(text) if stored else 0,
        "error": without_addresses(error),
        "answer": tools.answer,
    }
