"""Read and check the model's account of one step. Nothing that it writes is ever evaluated."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import islice
from types import EllipsisType
from typing import Any

from .trace import as_trace

_TOKEN = re.compile(r""""(?:\\.|[^\\"\n])*+"?|'(?:\\.|[^\\'\n])*+'?|[{}]""")
_JSON_WORDS = {"true": True, "false": False, "null": None}
_TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (float, int),
    "str": (str,),
    "tuple": (tuple,),
    "list": (list,),
    "set": (set,),
    "dict": (dict,),
    "iterable": (list, tuple, set, dict, str),
}
_UNPARSABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
_MOST_CANDIDATES = 32


class _Standing(IntEnum):
    """How a dict stands in a reply, from the least likely to be the delta."""

    STATE = auto()
    IN_PROSE = auto()
    APART = auto()
    LABELLED = auto()
    OPENING = auto()


class InvalidDeltaError(Exception):
    """The message is quoted to the model."""


@dataclass(frozen=True)
class Delta:
    values: dict[str, Any]  # the step's targets first
    literal: str  # for the guest, since JSON has no tuples or sets


def read_delta(reply: str, asked: str, targets: Mapping[str, str]) -> Delta:
    """`targets` gives the names that must be there, each with the source of its type or with ""."""
    errors = []
    for _, text in _candidates(_about(asked, as_trace(reply))):
        try:
            return _checked(text, targets)
        except InvalidDeltaError as error:
            errors.append(error)
    raise errors[0] if errors else InvalidDeltaError("expected a complete dict literal")


def _about(asked: str, reply: str) -> str:
    """The part that is about the line asked, since a reply may restate earlier steps or run on to later ones."""
    opening, *steps = re.split(r"(?m)^line: ", reply)
    steps = [step for step in steps if "{" in step.removeprefix(asked)]
    if not steps or any(standing >= _Standing.APART for standing, _ in _candidates(opening)):
        return opening
    echoes = [step for step in steps if step.startswith(f"{asked}\n")]
    # In a loop the line comes more than once, and only a reply that starts from it says which turn is meant.
    if len(echoes or steps) > 1 and (steps[:1] != echoes[:1] or "state: {}" in opening):
        raise InvalidDeltaError("give the last line's delta only, not the whole trace")
    return (echoes or steps)[0].removeprefix(asked)


def _candidates(text: str) -> list[tuple[_Standing, str]]:
    """The likeliest first, and of equals the later. A whole state counts only where there is nothing else."""
    found = [(_standing(text[:start]), text[start:end]) for start, end in islice(_braced(text), _MOST_CANDIDATES)]
    found = [each for each in found if each[0] > _Standing.STATE] or found
    return sorted(found, key=lambda each: each[0])[::-1]


def _standing(before: str) -> _Standing:
    lead = re.sub(r"```\w*+|[*_`]", "", before[-200:]).rstrip(" \t")
    if not lead.strip():
        return _Standing.OPENING
    label = lead.rstrip().rpartition("\n")[2].lower()
    if re.search(r"\bdelta(?: state)?(?: is)?:?$", label):
        return _Standing.LABELLED
    if re.search(r"\bstate\b", label) and "delta" not in label:
        return _Standing.STATE
    return _Standing.APART if lead.endswith("\n") else _Standing.IN_PROSE


def _braced(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost `{...}` starts and ends."""
    position = 0
    while (start := text.find("{", position)) >= 0:
        depth = 0
        for token in _TOKEN.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                break
        if depth:
            return
        position = token.end()
        yield start, position


def _checked(text: str, targets: Mapping[str, str]) -> Delta:
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd escapes, on the user's terminal
            tree = _JsonWords().visit(ast.parse(text, mode="eval"))
        values = ast.literal_eval(tree)
        literal = ast.unparse(tree)
    except _UNPARSABLE:
        raise InvalidDeltaError("values must be literals, with no names, calls or arithmetic") from None
    if not isinstance(values, dict):
        raise InvalidDeltaError("expected a dict from variable names to values")
    if any(isinstance(node, ast.Constant) and _is_exotic(node.value) for node in ast.walk(tree)):
        raise InvalidDeltaError("write each value in full, as bool, int, float, str, None or a container of those")
    for name in values:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name) or name.startswith("__"):
            raise InvalidDeltaError(f"{name!r} is not a variable name")
    for name, declared in targets.items():
        if name not in values:
            raise InvalidDeltaError(f"the value of {name!r} is missing")
        if not _conforms(values[name], _parsed_type(declared)):
            raise InvalidDeltaError(f"{name!r} must be {declared}, not {type(values[name]).__name__}")
    return Delta(dict.fromkeys(targets) | values, literal)


def _is_exotic(value: object) -> bool:
    return value is ... or isinstance(value, bytes | complex)


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_JSON_WORDS[node.id]) if node.id in _JSON_WORDS else node


def _parsed_type(source: str) -> ast.expr | None:
    try:
        return ast.parse(source, mode="eval").body
    except _UNPARSABLE:
        return None


def _conforms(value: Any, declared: ast.expr | None) -> bool:
    """A type that no literal can have, such as `date`, allows anything."""
    match declared:
        case ast.Constant(None):
            return value is None
        case ast.Constant(str(quoted)):
            return _conforms(value, _parsed_type(quoted))
        case ast.Name(name) | ast.Attribute(attr=name):
            return type(value) in _TYPES.get(name.lower(), (type(value),))
        case ast.BinOp(left, ast.BitOr(), right):
            return _conforms(value, left) or _conforms(value, right)
        case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name) as outer, inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return _conforms(value, outer) and _members_conform(value, name.lower(), parts)
    return True


def _members_conform(value: Any, outer: str, parts: list[ast.expr]) -> bool:
    match outer, parts:
        case "optional", [part]:
            return value is None or _conforms(value, part)
        case "union", _:
            return any(_conforms(value, part) for part in parts)
        case ("list" | "set" | "iterable", [part]) | ("tuple", [part, ast.Constant(EllipsisType())]):
            return all(_conforms(member, part) for member in value)
        case "tuple", _:
            return len(value) == len(parts) and all(map(_conforms, value, parts))
        case "dict", [key_type, value_type]:
            return all(_conforms(key, key_type) and _conforms(member, value_type) for key, member in value.items())
    return True
