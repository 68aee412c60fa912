import asyncio

from letters import Letters
from rereading import Rereading

from harness.models.scripted import ScriptedModel
from harness.solving import solve


def test_the_question_is_read_twice():
    problem = Letters(("mirror",)).problem("mirror")
    model = ScriptedModel(["So the answer is 3."])
    solved = asyncio.run(solve(Rereading(), problem, model, sandbox=None))
    assert model.requests[0].messages[0].content.count("mirror") == 2
    assert solved.best.solution.text == "So the answer is 3."
