"""Thinking, on each way of decoding, with a stand-in for the model."""

import asyncio
from dataclasses import replace

import pytest

from harness import Guidance
from harness.models.local.job import CACHE_FULL
from harness.models.template import THINKING_OFF, Template
from harness.models.transcript import THOUGHT_SAMPLED
from tests.models import tiny
from tests.models.tiny import CHAT, ask
from tests.models.writer import PATHS, Writer

SWITCHED = CHAT + "{% if not enable_thinking %}<think></think>{% endif %}"
UNSWITCHED = "{# strips </think> from past turns #}" + CHAT


def thinker(length=20, ending="</think>", chat_template=SWITCHED, context=4000, capacity=4000, **options):
    """Thinks in a and b, of which greedy decoding would write only a. Then it answers 42, or just as readily 43."""

    def rule(text):
        if "<think>" not in text:
            return {"<think>": 0}
        thought, closed, answer = text.partition("<think>")[2].partition("</think>")
        if closed:
            return {"": {"\n": 0}, "\n": {"4": 0}, "\n4": {"2": 0, "3": -0.01}}.get(answer, {"</s>": 0})
        return {ending: 0, "a": -20} if len(thought.strip()) >= length else {"a": 0, "b": -0.1}

    template = Template(tiny.tokenizer(chat_template, ["<think>", "</think>"]), context, **options)
    return Writer(template, rule, capacity)


@pytest.fixture(params=PATHS)
def serve(request, monkeypatch):
    return lambda *arguments, **options: thinker(*arguments, **options).serve(request.param, monkeypatch).generate


@pytest.mark.parametrize(("chat_template", "marks"), [(SWITCHED, 2), (UNSWITCHED, 3)])
async def test_a_thought_leaves_the_answer_its_whole_limit(serve, chat_template, marks):
    reply = await serve(chat_template=chat_template)(ask("x", 3))
    assert (len(reply.reasoning), reply.text, reply.finish, reply.thought_ran_out) == (20, "42", "end", False)
    assert (reply.usage.reasoning, reply.usage.generated) == (20 + marks, 20 + marks + 3)
    cut = await serve(chat_template=chat_template)(ask("x", 1))
    assert (cut.text, cut.finish) == ("4", "length")


@pytest.mark.parametrize("limit", [{"thinking_tokens": 30}, {"context": 70}])
async def test_a_thought_that_runs_out_is_closed_and_answered(serve, limit):
    reply = await serve(999, **limit)(ask("x", 5))
    assert (reply.text, reply.finish, reply.thought_ran_out) == ("42", "end", True)
    assert 30 <= len(reply.reasoning) < reply.usage.reasoning
    assert reply.usage.prompt + reply.usage.generated <= 70


async def test_an_answer_limit_beyond_the_context_leaves_room_to_think(serve):
    reply = await serve(context=100)(ask("x", 5000))
    assert (len(reply.reasoning), reply.text, reply.thought_ran_out) == (20, "42", False)


async def test_a_turn_that_ends_inside_a_thought_still_gets_its_answer(serve):
    reply = await serve(ending="</s>")(ask("x"))
    assert (len(reply.reasoning), reply.text, reply.thought_ran_out) == (20, "42", False)


@pytest.mark.parametrize("ending", ["</think>", "</s>"])
async def test_a_model_that_would_skip_its_thought_thinks(serve, ending):
    reply = await serve(0, ending)(ask("x"))
    assert (reply.reasoning, reply.text) == ("a", "42")


async def test_an_empty_thought_is_no_thought(serve):
    reply = await serve(0, chat_template=UNSWITCHED)(ask("x"))
    assert (reply.text, reply.thought, reply.usage.reasoning, reply.notes, reply.sent) == ("42", False, 0, (), None)


@pytest.mark.parametrize("left", [1, 10, 23])
async def test_the_budget_stops_thought_and_answer_together(serve, left):
    reply = await serve()(ask("x", tokens_left=left))
    assert (reply.usage.generated, reply.finish, reply.thought_ran_out) == (left, "length", False)


async def test_a_greedy_request_samples_its_thought_reproducibly_and_not_its_answer(serve):
    generate = serve()
    replies = await asyncio.gather(*(generate(ask(text)) for text in "ttuvwxyz"))
    thoughts = [reply.reasoning for reply in replies]
    assert thoughts[0] == thoughts[1] and len(set(thoughts)) == 7
    assert {(reply.text, reply.notes) for reply in replies} == {("42", (THOUGHT_SAMPLED,))}
    assert replies[0].sent == {"thought_temperature": 0.6, "thought_top_p": 0.95}


async def test_a_sampled_request_thinks_with_its_own_settings(serve):
    reply = await serve()(ask("x", temperature=0.001))
    assert (reply.reasoning, reply.sent, reply.notes) == ("a" * 20, None, ())


async def test_bias_and_stops_leave_the_thought_alone(serve):
    plain = await serve()(ask("x", 2))
    reply = await serve()(ask("x", 2, logit_bias=(("#", 100),), stop=("a", "b")))
    assert (reply.reasoning, reply.text) == (plain.reasoning, "##")


async def test_a_request_can_turn_thinking_off_to_be_prefilled_and_guided(serve):
    request = ask("x", prefill="\n4", thinking=False, guidance=Guidance(ask("y").messages, 0.5))
    reply = await serve()(request)
    assert (reply.text, reply.usage.reasoning, reply.notes) == ("\n42", 0, (THINKING_OFF,))
    assert (await serve(thinking=False)(request)).notes == ()


@pytest.mark.parametrize("path", ["batched", "speculative"])
async def test_thoughts_that_outgrow_the_cache_take_turns_and_come_out_the_same(path):
    requests = [ask(text) for text in "wxyz"]
    tight, roomy = thinker(330, capacity=1200), thinker(330)
    expected = await asyncio.gather(*map(roomy.serve("batched").generate, requests))
    service = tight.serve(path)
    replies = await asyncio.gather(*map(service.generate, requests))
    assert [replace(reply, seconds=0) for reply in replies] == [replace(reply, seconds=0) for reply in expected]
    assert tight.rows[0] == 4 and tight.rows[-1] == 1
    assert sorted(service.engine.scheduler.tree.allocate(1200)) == list(range(1200))


async def test_a_thought_that_fills_the_whole_cache_is_closed_and_says_so():
    reply = await thinker(999, capacity=100).serve("speculative").generate(ask("x"))
    assert (reply.text, reply.thought_ran_out, reply.notes[-1]) == ("42", True, CACHE_FULL)
