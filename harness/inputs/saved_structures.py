"""Lists and objects that were saved into one cell as text, by JSON, Python or NumPy."""

import ast
import json
import re
import warnings
from typing import Any

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# NumPy puts no commas between items, so Python's own parser would join ['a' 'b'] into ['ab'].
_TOKEN = re.compile(
    rf"(?P<gap>[\s,:)]+|array\(|np\.\w+\(|dtype=(?:\w+|{_STRING}))"
    rf"|(?P<opens>[\[{{])|(?P<closes>[\]}}])|(?P<string>{_STRING})"
    r"|(?P<nothing>None|nan)\b|(?P<bare>(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|True|False)(?=[\s,:)\]}]))",
    re.DOTALL,
)


def saved_structure(text: str) -> list[Any] | dict[Any, Any] | None:
    """None if the text is anything else. Numbers stay text, as they were typed."""
    text = text.strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return None
    try:
        structure: list[Any] | dict[Any, Any] = json.loads(text, parse_float=str, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        try:
            return _printed_structure(text)
        except (ValueError, SyntaxError, TypeError):
            return None
    return structure


def _printed_structure(text: str) -> list[Any] | dict[Any, Any] | None:
    unclosed: list[tuple[str, list[Any]]] = []
    position = 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["opens"]:
            unclosed.append((token[0], []))
        elif token["closes"]:
            opened, items = unclosed.pop()
            if opened + token[0] not in ("[]", "{}"):
                return None
            closed = items if opened == "[" else dict(zip(items[::2], items[1::2], strict=True))
            if not unclosed:
                return closed if position == len(text) else None
            unclosed[-1][1].append(closed)
        elif not token["gap"]:
            unclosed[-1][1].append(_unquoted(token[0]) if token["string"] else token["bare"])
    return None


def _unquoted(string: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(string))
