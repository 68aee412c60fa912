"""The examples in a function's docstring, as test cases. Only literals are read; nothing is run."""

import ast
import re
import warnings
from collections.abc import Iterator

from harness import Case

_ARROW = r"(?:==>|=>|->|➞|==|=|should return|returns?\b)"
_BEFORE_RESULT = re.compile(rf"[ \t]*(?:#[ \t]*)?{_ARROW}\s*")
_INPUT_AND_OUTPUT = re.compile(r"Input:(?P<input>(?s:.){1,500}?)Output:[ \t]*")
_FOR_SENTENCE = re.compile(r"For (?P<input>\w+ = [^\n]{1,300}?),? +the (?:output|result) should be ")
_WORKED_SUM = re.compile(r"\d[\d +*-]{0,80}= ")  # "1 + 9 = 10" gives 10
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
MAX_VALUE_CHARACTERS = 1000


def docstring_examples(prompt: str, entry_point: str) -> tuple[Case, ...]:
    """Reads `>>>` sessions, `f(1) => 2` with any arrow, `Input:`/`Output:` and "For x = 1 the output should be 2"."""
    text = prompt[prompt.rindex(f"def {entry_point}(") :].split("\n", 1)[1]
    found = [*_from_calls(text, entry_point), *_from_prose(text)]
    calls = {f"{entry_point}({arguments})": expected for arguments, expected in found}
    return tuple(_case(call, expected) for call, expected in calls.items())


def _case(call: str, expected: str) -> Case:
    if isinstance(ast.literal_eval(expected), float):  # docstrings round
        return Case(f"assert abs({call} - {expected}) < 1e-06", call=call, expected=expected)
    return Case(f"assert {call} == {expected}", call=call, expected=expected)


def _from_calls(text: str, entry_point: str) -> Iterator[tuple[str, str]]:
    for mention in re.finditer(rf"(>>> *)?\b{re.escape(entry_point)} ?(?=\()", text):
        parenthesis = _leading_value(text[mention.end() :])
        arguments = _arguments(parenthesis[1:-1]) if parenthesis else None
        if arguments is None:
            continue
        rest = text[mention.end() + len(parenthesis) :]
        if arrow := _BEFORE_RESULT.match(rest):
            expected = _result(rest[arrow.end() :])
        elif mention[1]:
            # A session shows nothing for None.
            expected = "None" if rest.lstrip().startswith(">>>") else _result(rest.lstrip())
        else:
            continue
        if expected is not None:
            yield arguments, expected


def _from_prose(text: str) -> Iterator[tuple[str, str]]:
    for match in (*_INPUT_AND_OUTPUT.finditer(text), *_FOR_SENTENCE.finditer(text)):
        # Inputs are listed in the order of the parameters, though not always by their names.
        values = re.sub(r"(?:^|,|\n)\s*\w+ *[=:] ", ",", match["input"].strip()).removeprefix(",")
        arguments, expected = _arguments(values), _result(text[match.end() :])
        if arguments is not None and expected is not None:
            yield arguments, expected


def _arguments(text: str) -> str | None:
    listed = _literal(f"[{text}]")
    return None if listed is None else listed[1:-1]


def _result(text: str) -> str | None:
    if worked := _WORKED_SUM.match(text):
        text = text[worked.end() :]
    value = _leading_value(text)
    if re.match(r"[ \t]*[-+*/]", text[len(value) :]) or text[len(value) :][:1].isalnum():
        return None  # only the start of something longer
    return _literal({"true": "True", "false": "False"}.get(value, value))


def _leading_value(text: str) -> str:
    """The bracketed group, string, number or word that the text starts with."""
    if simple := re.match(r"-?\d+(?:\.\d+)?|\w+", text):
        return simple[0]
    awaited: list[str] = []
    for position, character in enumerate(text[:MAX_VALUE_CHARACTERS]):
        if awaited and character == awaited[-1]:
            awaited.pop()
        elif not awaited or awaited[-1] not in "'\"":
            awaited += character if character in "'\"" else _CLOSERS.get(character, "")
        if not awaited:
            return text[: position + 1]
    return ""


def _literal(text: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError):
        return None
    return ast.unparse(tree)
