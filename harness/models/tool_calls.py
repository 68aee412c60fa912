"""Tool calls in raw text. Each family of models has its own marks, around JSON or around tagged values."""

import json
import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from ..contracts.model import Reply, Request, ToolCall

_BAR, _LOW = "\uff5c", "\u2581"  # of DeepSeek's marks
MARKS = re.compile(r'tool|TOOL_CALLS|\[(?:ARGS|CALL_ID)\]|arg_(?:key|value)|python_tag|<\|"\|>')
"""Found in the special tokens that a call is written with, which must therefore survive decoding."""

_OPENS = re.compile(
    rf"<(?:\w{{1,12}}:)?tool_call>|<\|tool_call(?:_begin\|)?>|\[TOOL_CALLS\]|<{_BAR}tool{_LOW}call{_LOW}begin{_BAR}>"
    r"|<\|python_tag\|>|\bto=(?=functions\.)"
    r'|\A\s{0,9}(?=\{\s{0,9}"(?:type": ?"function",\s{0,9}")?name": ?"[\w.-]{1,64}",\s{0,9}"(?:parameters|arguments)")'
)
_LEADS_IN = re.compile(
    rf"(?:<{_BAR}tool{_LOW}calls{_LOW}begin{_BAR}>|<\|tool_calls_section_begin\|>|<\|end\|>|<\|start\|>assistant"
    r"|<\|channel\|>\w{1,12}|\s){1,9}\Z"
)
_NAME = re.compile(
    rf'(?:function<{_BAR}tool{_LOW}sep{_BAR}>|<function=|<invoke name="|functions\.|call:)?([\w-]{{1,64}})'
)
_TAGGED_VALUES = (
    re.compile(r'<parameter(?:=| name=")(\w{1,64})"?>\n?(.*?)\n?(?:(</parameter>)|\Z)', re.DOTALL),
    re.compile(r"<arg_key>(\w{1,64})</arg_key>\s{0,9}<arg_value>(.*?)(?:(</arg_value>)|\Z)", re.DOTALL),
    re.compile(r'[{,](\w{1,64}):<\|"\|>(.*?)(?:(<\|"\|>)|\Z)', re.DOTALL),
)
_NOT_WORDS = re.compile(r"""[<\[]|\{\s{0,9}["'}]|["']\s{0,9}\}|\A\s{0,9}\}""")
_JSON = json.JSONDecoder(strict=False)  # models put real newlines into strings
_MOST_CALLS = 64


def opens_call(text: str) -> bool:
    return _OPENS.search(text) is not None


def split_calls(text: str) -> tuple[str, list[tuple[str, str]]]:
    """What is said first, and each call's name and arguments. Those of a malformed call are its text as written."""
    said, *bodies = _OPENS.split(text, _MOST_CALLS)
    bodies[1:] = filter(_NOT_WORDS.search, bodies[1:])  # a model may close its call with the opening mark
    calls = [call for body in bodies for call in _calls_in(body.strip())]
    return (said[:-200] + _LEADS_IN.sub("", said[-200:]) if bodies else said), calls


def with_calls(reply: Reply, request: Request) -> Reply:
    """For a request that offers tools: the calls are taken out of the reply's text."""
    if not request.tools or reply.tool_calls or not opens_call(reply.text):
        return reply
    said, found = split_calls(reply.text)
    if not request.may_call and not reply.truncated:  # its last chance to answer
        closing = takewhile(lambda line: not _NOT_WORDS.search(line), reversed(reply.text.splitlines()))
        said = "\n".join([said, *reversed(list(closing))]).strip()
    calls = tuple(ToolCall(call_id(request, index), *call) for index, call in enumerate(found))
    return replace(reply, text=said, tool_calls=calls, written=reply.text)


def marked_result(result: str) -> str:
    """For a template that passes a result on as the user's words, where a model takes it for none and calls again."""
    return f"<tool_response>\n{result}\n</tool_response>"


def call_id(request: Request, index: int) -> str:
    """Nine letters and digits, as Mistral's template demands."""
    return f"c{len(request.messages):04d}n{index:03d}"


def _calls_in(body: str) -> list[tuple[str, str]]:
    if body.startswith(("{", "[")):
        value, alone = _first_json(body), body.partition("</tool_call>")[0].strip()
        listed = value if isinstance(value, list) and value else [value]
        return [_from_json(each) if isinstance(each, dict) else ("", alone) for each in listed[:_MOST_CALLS]]
    if (name := _NAME.match(body)) is None:
        return [("", body)]
    for pattern in _TAGGED_VALUES:
        if values := pattern.findall(body.partition("<tool_call|>")[0]):
            is_whole = all(closed for _, _, closed in values)
            return [(name[1], json.dumps({key: value for key, value, _ in values}) if is_whole else body)]
    arguments = _first_json(body[body.find("{") :])
    return [(name[1], json.dumps(arguments)) if isinstance(arguments, dict) else ("", body)]


def _from_json(call: dict[str, Any]) -> tuple[str, str]:
    arguments = call.get("arguments", call.get("parameters", {}))
    return str(call.get("name", "")), arguments if isinstance(arguments, str) else json.dumps(arguments)


def _first_json(text: str) -> Any:
    try:
        return _JSON.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None
