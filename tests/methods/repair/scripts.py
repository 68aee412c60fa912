"""Small problems of each kind, and ways to look at what a method did with them."""

from harness import Case, Problem
from harness.checking import parse_cases
from harness.models.scripted import ScriptedModel
from harness.solving import solve

FUNCTION = Problem(
    "squares",
    "toy",
    "function",
    "Add up the squares of a list.",
    entry_point="total",
    visible_tests=parse_cases("assert total([]) == 0\nassert total([3, 4]) == 25"),
)
WRONG = "def total(xs):\n    s = 0\n    for x in xs:\n        s += x * 2\n    return s"
RIGHT = WRONG.replace("x * 2", "x * x")

STDIO = Problem("square", "toy", "stdio", "Print the square.", visible_tests=(Case(stdin="7\n", expected="49\n"),))
SNIPPET = Problem(
    "last", "toy", "snippet", "Set result to the last of xs.", visible_tests=(Case("xs = [5]\n[insert]"),)
)
PROGRAMS = {
    "function": (FUNCTION, WRONG, RIGHT),
    "stdio": (STDIO, "n = int(input())\nprint(n * 2)", "n = int(input())\nprint(n * n)"),
    "snippet": (SNIPPET, "at = len(xs)\nresult = xs[at]", "result = xs[-1]"),
}


def fenced(program):
    return f"```python\n{program}\n```"


async def run(method, problem, script, sandbox, **settings):
    model = ScriptedModel(script)
    return await solve(method, problem, model, sandbox, **settings), model.requests


def turns(solved):
    return [turn for attempt in solved.attempts for turn in attempt.trace["turns"]]


def steps(solved):
    return [turn["step"] for turn in turns(solved)]


def prompts(solved, step):
    return [turn["prompt"] for turn in turns(solved) if turn["step"] == step]
