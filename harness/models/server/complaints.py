"""What a server says went wrong, in any provider's layout, and which kind of fault that is."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal, Self

Kind = Literal["no credit", "filtered", "too long", "cut short", "no access", "not found", "refused", "passing"]

_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|billing_hard_limit", re.I)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy|exists risk)|invalid_prompt|prohibited_content|moderation|flagged"
    r"|request blocked",
    re.I,
)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|max(imum)?[ _]model[ _]len|(prompt|input) is too long|input token count",
    re.I,
)
_CUT_SHORT = re.compile(r"output limit was reached", re.I)
_REFUSALS = (400, 413, 422)


@dataclass(frozen=True)
class Complaint:
    status: int
    message: str
    codes: str = ""  # what it says for programs to read
    param: str = ""

    @classmethod
    def parse(cls, status: int, body: Any) -> Self:
        error = _innermost(body)
        if not isinstance(error, dict):
            return cls(status, _worded(error))
        metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
        param = error["param"] if isinstance(error.get("param"), str) else ""
        message = _worded(error.get("message") or error.get("detail") or error)
        codes = [error.get("type"), error.get("code"), metadata.get("error_type")]
        if raw := metadata.get("raw"):  # OpenRouter passes on what the provider behind it said
            behind = cls.parse(status, as_json(raw) if isinstance(raw, str) else raw)
            message, param = f"{message}: {behind.message}", param or behind.param
            codes.append(behind.codes)
        if reasons := metadata.get("reasons"):
            message = f"{message}: {_worded(reasons)}"
            codes.append("moderation")
        if param not in message:
            message = f"{param}: {message}"
        if status == 200 and isinstance(error.get("code"), int) and error["code"] in (402, 403):
            status = error["code"]
        return cls(status, message, " ".join(str(code) for code in codes if code), param)

    @classmethod
    def within(cls, body: Any) -> Self | None:
        """An error that came with status 200, at the top or in a choice."""
        parts = body if isinstance(body, list) else [body]
        if isinstance(body, dict) and isinstance(body.get("choices"), list):
            parts += body["choices"]
        return next((cls.parse(200, part) for part in parts if isinstance(part, dict) and part.get("error")), None)

    @property
    def kind(self) -> Kind:
        said = f"{self.codes} {self.message}"
        if self.status == 402 or _NO_CREDIT.search(said):
            return "no credit"
        if self.status in (200, *_REFUSALS) and _TOO_LONG.search(said):
            return "too long"
        if self.status in (200, 403, *_REFUSALS) and _FILTERED.search(said):
            return "filtered"
        if self.status in _REFUSALS:
            return "cut short" if _CUT_SHORT.search(said) else "refused"
        if self.status in (401, 403):
            return "no access"
        return "not found" if self.status in (404, 405, 501) else "passing"


def as_json(text: str) -> Any:
    """What is no JSON stays text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _innermost(body: Any) -> Any:
    while True:
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict) and body.get("error") and (isinstance(body["error"], dict) or len(body) == 1):
            body = body["error"]
        else:
            return body


def _worded(said: Any) -> str:
    """Without the input that a validator quotes, whose innocent fields would seem to be refused."""
    if isinstance(said, dict):
        said = [value for name, value in said.items() if name not in ("input", "url")]
    return " ".join(map(_worded, said)) if isinstance(said, list) else "" if said is None else str(said)
