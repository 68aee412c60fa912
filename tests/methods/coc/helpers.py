from textwrap import dedent

from harness import Problem
from harness.methods.coc import ChainOfCode
from harness.models.scripted import ScriptedModel
from harness.solving import solve

PROBLEM = Problem("1", "fruit", "question", "How many of these are fruit?")


async def run(sandbox, program, *replies, **options):
    """The attempt and the requests, for a model that writes `program` and then gives `replies`."""
    model = ScriptedModel([f"```python\n{dedent(program).strip()}\n```", *replies])
    attempt = (await solve(ChainOfCode(**{"shots": 0} | options), PROBLEM, model, sandbox)).best
    assert len(model.requests) == 1 + len(replies)
    return attempt, model.requests


def simulated(attempt):
    return [step for step in attempt.trace["steps"] if step["by"] == "model"]


def prompt(request):
    """Up to the end of its trace."""
    return request.messages[-1].content.partition("\n\nDo not answer the question")[0]
