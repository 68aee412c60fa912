import itertools
from dataclasses import replace

import pytest

from harness import Guidance, Message, Reply, Request, Usage
from harness.contracts.model import Origin
from harness.models.cache import CachedModel
from harness.models.scripted import ScriptedModel

REQUEST = Request((Message("user", "Hello"),), 10)


def counting(name):
    numbers = itertools.count()
    model = ScriptedModel(lambda _: Reply(f"{name}{next(numbers)} \ud800", usage=Usage(7, 2, 3), seconds=1.5))
    model.identity = {"name": name}
    return CachedModel(model)


async def test_a_reused_reply_keeps_its_tokens_and_time():
    first = await counting("a").generate(REQUEST)
    again = await counting("a").generate(replace(REQUEST, purpose="repair", origin=Origin("other")))
    assert not first.reused
    assert again == replace(first, reused=True)


async def test_two_models_share_no_replies():
    assert [(await counting(name).generate(REQUEST)).text[0] for name in "ab"] == ["a", "b"]


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0.5},
        {"top_p": 0.9},
        {"max_tokens": 11},
        {"stop": ("x",)},
        {"prefill": "x"},
        {"logit_bias": (("#", -2.0),)},
        {"guidance": Guidance(REQUEST.messages, 3)},
    ],
)
async def test_other_settings_miss(change):
    model = counting("a")
    await model.generate(REQUEST)
    assert not (await model.generate(replace(REQUEST, **change))).reused


async def test_five_samples_come_back_as_the_same_five():
    requests = [replace(REQUEST, temperature=1.0, seed=seed) for seed in range(5)]
    model = counting("a")
    first = [(await model.generate(request)).text for request in requests]
    assert len(set(first)) == 5
    assert [(await model.generate(request)).text for request in requests] == first
