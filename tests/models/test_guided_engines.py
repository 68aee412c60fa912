"""Guidance on each exact back end, over scripted distributions."""

import math

import pytest

from harness import Guidance, Message
from harness.models.template import Template
from tests.models import tiny
from tests.models.tiny import ask
from tests.models.writer import PATHS, Writer

TEMPLATE = Template(tiny.tokenizer(), 1024)


def rule(text):
    """The signal makes a token a thousand times likelier that the plain prompt all but rules out."""
    chances = (0.6, 0.399, 0.001) if "signal" in text else (0.6, 0.399999, 0.000001)
    return dict(zip("abc", map(math.log, chances), strict=True))


def guided(gamma, top_k=None, tokens=1):
    return ask("plain", tokens, guidance=Guidance((Message("user", "signal"),), gamma, top_k))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("top_k", "winner"), [(None, "c"), (2, "a"), (3, "c"), (10_000, "c")])
async def test_only_the_plain_prompts_top_k_can_win(path, top_k, winner, monkeypatch):
    reply = await Writer(TEMPLATE, rule).serve(path, monkeypatch).generate(guided(3, top_k))
    assert (reply.text, reply.notes) == (winner, ())


async def test_a_guided_step_on_vllm_takes_as_long_as_the_slower_of_its_prompts(monkeypatch):
    times = iter([0.1, 0.5, 0.3, 0.2])
    monkeypatch.setattr("harness.models.vllm.engine._seconds", lambda output: next(times))
    reply = await Writer(TEMPLATE, rule).serve("vllm", monkeypatch).generate(guided(0.5, tokens=2))
    assert reply.seconds == pytest.approx(0.8)


def test_a_request_without_top_k_keeps_its_key():
    assert guided(3).key == "15e912840fc07677923967d6696131f74d2fa87087ecec63a8fa9430a196deed" != guided(3, 5).key
