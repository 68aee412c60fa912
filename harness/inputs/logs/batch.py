"""The results of OpenAI's Batch API. They hold no prompt, so that comes from the batch's own input."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..json_rows import json_rows
from ..rows import Row, collected
from .logged import Logged, asked_in, text_in

KEYS = ("custom_id", "response")


def read_requests(path: Path) -> dict[str, list[str]]:
    asked = {}
    for row in collected(path, json_rows(path, ("custom_id",))):
        if not isinstance(body := row.cell("body"), dict):
            raise row.error('the row has no "body"; give requests= the file that you uploaded')
        asked[row.typed("custom_id")] = asked_in(body.get("messages") or body.get("input") or body.get("prompt", ""))
    return asked


def read_results(rows: Sequence[Row], asked: Mapping[str, list[str]] | None) -> Iterator[Logged]:
    """By id, as they come in any order. Where a request was sent again, its success counts."""
    found: dict[str, list[Logged]] = {}
    for row in rows:
        name, response = row.typed("custom_id"), row.cell("response") or {}
        if asked is not None and name not in asked:
            raise row.error(f"no request has the custom_id {name[:80]!r}; give requests= the input of this batch")
        has_failed = row.cell("error") or response.get("status_code") != 200 or response["body"].get("error")
        replies = [(None, False)] if has_failed else _replies(response["body"])
        earlier = found.get(name, [])
        if earlier and earlier[0].reply is not None and not has_failed:
            raise row.error(f"{name[:80]!r} was also answered on {earlier[0].place.place}; keep one")
        if not (has_failed and earlier):
            found[name] = [Logged(row, name, (asked or {}).get(name, ()), *reply) for reply in replies]
    return (logged for name in sorted(found) for logged in found[name])


def _replies(body: Mapping[str, Any]) -> Sequence[tuple[str | None, bool]]:
    if "choices" not in body:  # the Responses API
        text = "".join(text_in(item["content"]) for item in body["output"] if item["type"] == "message")
        return [(text, (body.get("incomplete_details") or {}).get("reason") == "max_output_tokens")]
    return [
        (
            text_in(each["message"].get("content") if "message" in each else each["text"]),
            each.get("finish_reason") == "length",
        )
        for each in body["choices"]
    ]
