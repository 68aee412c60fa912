"""The templates, with and without a signal."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from harness import Case, Kind, Message, Problem, Prompts, Request
from harness.checking import entry_point_of, parse_cases

from ..coding import FENCE, OPEN_FENCE, code_request, task_text
from .options import Template

PROMPTS = Prompts(Path(__file__).with_name("prompts.yaml"))
EXAMPLES_PATH = Path(__file__).with_name("examples.yaml")


@dataclass(frozen=True)
class Example:
    problem: Problem
    code: str


def plain_request(problem: Problem, template: Template, max_tokens: int) -> Request:
    """Greedy and unguided, from the opening fence and the problem's starter to the closing fence.

    Every request is made from this one. A reply that is continued line by line has no place for a thought.
    """
    turns: list[Message] = []
    for example in examples(problem.kind) if template == "examples" else ():
        turns += [_asking(example.problem, template), Message("assistant", f"{OPEN_FENCE}{example.code}{FENCE}")]
    return replace(code_request(problem, max_tokens), messages=(*turns, _asking(problem, template)), thinking=False)


def with_signal(messages: tuple[Message, ...], signal: str) -> tuple[Message, ...]:
    return (*messages[:-1], Message("user", f"{messages[-1].content}\n{signal}"))


@cache
def examples(kind: Kind) -> tuple[Example, ...]:
    found = []
    for item in yaml.safe_load(EXAMPLES_PATH.read_text(encoding="utf-8"))[kind]:
        cases = parse_cases(item.get("tests", "")) + tuple(Case(**case) for case in item.get("cases", ()))
        problem = Problem("", "", kind, item["task"], entry_point=entry_point_of(cases), visible_tests=cases)
        found.append(Example(problem, item["code"]))
    return tuple(found)


def _asking(problem: Problem, template: Template) -> Message:
    return Message("user", PROMPTS.render(template, task=task_text(problem), kind=problem.kind))
