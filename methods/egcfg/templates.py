"""The templates, with and without a signal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from harness import Case, FileExemplar, Kind, Message, Problem, Prompts, Request
from harness.checking import entry_point_of, parse_cases

from .. import coding
from ..coding import FENCE, OPEN_FENCE, code_request, task_text
from .options import Asking, Template

PROMPTS = Prompts(Path(__file__).with_name("prompts.yaml"))
EXAMPLES_PATH = Path(__file__).with_name("examples.yaml")
FILES = (PROMPTS.path, EXAMPLES_PATH, coding.PROMPTS.path)


@dataclass(frozen=True)
class Example:
    problem: Problem
    code: str


def plain_request(problem: Problem, template: Template, options: Asking) -> Request:
    """Greedy and unguided, as far as the first closing fence. Every request is made from this one."""
    prose = options.prose and bool(function_name(problem))  # anything else is guided from its first line
    turns: list[Message] = []
    for example in shown_examples(problem, [template]):
        answer = Message("assistant", f"{OPEN_FENCE}{example.answer.rstrip()}\n{FENCE}")
        turns += [_asking(example.question, problem.kind, template, prose), answer]
    turns.append(_asking(task_text(problem), problem.kind, template, prose))
    own_limit = options.stdio_max_tokens if problem.kind == "stdio" else None
    request = replace(code_request(problem, own_limit or options.max_tokens), messages=tuple(turns))
    return replace(request, prefill="", prefill_stop=(), stop=(f"\n{FENCE}\n",)) if prose else request


def shown_examples(problem: Problem, templates: Sequence[Template]) -> Sequence[FileExemplar]:
    """Each has a whole task for its question, and a program for its answer."""
    if "examples" not in templates:
        return ()
    own = [each for each in problem.exemplars if isinstance(each, FileExemplar)]
    return own or [FileExemplar(task_text(each.problem), each.code) for each in examples(problem.kind)]


def function_name(problem: Problem) -> str:
    """Of the function at whose opening guidance starts, if there is one."""
    return {"function": problem.entry_point, "stdio": "solve"}.get(problem.kind, "")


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


def _asking(task: str, kind: Kind, template: Template, prose: bool) -> Message:
    return Message("user", PROMPTS.render(template, task=task, kind=kind, prose=prose))
