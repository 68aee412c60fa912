"""What a server is sent, and how its replies are read."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import InfrastructureError, Message, Request, Usage, UsageError
from harness.models.server import ServerModel
from harness.models.server.limits import cut
from harness.replies.thoughts import split_reasoning

from ..mock_server import refusal, tokens_of
from ..serving import asking, serving

URL = "http://127.0.0.1:1/v1"


def said(content, finish="stop", usage=None, **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}], "usage": usage}


async def test_every_sampling_setting_is_sent():
    async with serving(["4"], known=True) as (model, server):
        await model.generate(asking(temperature=0.7, top_p=0.95, seed=12))
    assert server.requests[0] == {
        "model": "mock",
        "messages": [{"role": "user", "content": "Q: What is 2 + 2?\nA:"}],
        **{"max_tokens": 50, "temperature": 0.7, "top_p": 0.95, "seed": 12, "top_k": -1, "min_p": 0},
        **{"presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1, "repeat_penalty": 1},
        **{"chat_template_kwargs": {"enable_thinking": True}, "reasoning": {"enabled": True}},
    }


async def test_extra_fields_add_and_remove():
    options = {"extra": {"reasoning_effort": "low", "temperature": None}, "limit_field": "max_completion_tokens"}
    async with serving(["4"], known=True, **options) as (model, server):
        await model.generate(asking())
    (body,) = server.requests
    assert (body["reasoning_effort"], body["max_completion_tokens"]) == ("low", 50)
    assert not {"temperature", "max_tokens"} & set(body)


async def test_fields_that_a_strict_server_refuses_are_left_out_from_then_on():
    def strict(body):
        for name in ("top_k", "min_p", "repetition_penalty", "repeat_penalty", "stop"):
            if name in body:
                return refusal(400, "Unknown parameter.", param=name)
        return "4\n\nQ: next"

    async with serving(strict, known=True) as (model, server):
        first = await model.generate(asking(stop=("\n\nQ:",)))
        server.requests.clear()
        await model.generate(asking(stop=("\n\nQ:",)))
    assert (first.text, first.finish) == ("4", "stop")
    assert len(server.requests) == 1


async def test_a_refusal_that_quotes_the_whole_request_costs_no_setting():
    async with serving(["4"], known=True) as (model, server):
        await model.generate(asking())
        server.script = lambda body: refusal(400, f"Bad: {list(body)}")
        with pytest.raises(InfrastructureError, match="refused this request"):
            await model.generate(asking())
        server.script = lambda _: "4"
        await model.generate(asking())
    assert server.requests[-1] == server.requests[0]


@pytest.mark.parametrize("max_stops", [0, 1, 4])
async def test_stops_beyond_the_servers_allowance_are_applied_here(max_stops):
    stops = ("v", "w", "x", "y", "z", " END")
    async with serving(["one END and z"], known=True, max_stops=max_stops) as (model, server):
        reply = await model.generate(asking(stop=stops))
    assert (reply.text, reply.finish) == ("one", "stop")
    assert server.requests[0].get("stop", []) == list(stops[:max_stops])


async def test_base_model_stops_leave_a_chat_reply_whole():
    text = "```python\nimport math\n\ndef strlen(string): return len(string)\n```"
    request = asking(prefill="```python\n", prefill_stop=("```",), plain_stop=("\ndef",))
    async with serving([text]) as (model, server):
        reply = await model.generate(request)
    assert reply.text == text
    assert server.requests[0]["messages"][-1]["role"] == "user"


@pytest.mark.parametrize("written", ["x = 1\n```", "```python\nx = 1\n```"], ids=["continued", "echoed"])
async def test_a_chat_prefill_opens_the_reply_once(written):
    async with serving([written], known=True, prefill=True, max_stops=0) as (model, server):
        reply = await model.generate(asking(prefill="```python\n", prefill_stop=("```",)))
    assert (reply.text, reply.finish) == ("```python\nx = 1\n", "stop")
    assert server.requests[0]["messages"][-1] == {"role": "assistant", "content": "```python\n"}


async def test_completions_send_plain_text_and_base_model_stops():
    turns = (Message("system", "Be brief."), Message("user", "Q: 1\nA:"), Message("assistant", "one"))
    request = Request((*turns, Message("user", "Q: 2\nA:")), 9, prefill="t", plain_stop=("\n\n",))
    async with serving(["wo\n\nQ: 3"], api="completions") as (model, server):
        reply = await model.generate(request)
    assert server.requests[0]["prompt"] == "Q: 1\nA: one\n\nQ: 2\nA: t"
    assert reply.text == "two"


@pytest.mark.parametrize("chat", [True, False])
async def test_token_ids_have_exactly_one_bos(byte_tokenizer, chat):
    async with serving(["4"], api="completions", tokenizer=byte_tokenizer, chat=chat) as (model, server):
        await model.generate(asking("a <s> b"))
    ids = server.requests[0]["prompt"]
    assert ids[0] == 0 and ids.count(0) == 1


async def test_logit_bias_is_applied_or_noted(byte_tokenizer):
    request = asking(logit_bias=(("#", -500.0),))
    async with serving(["4"], tokenizer=byte_tokenizer) as (model, server):
        assert (await model.generate(request)).notes == ()
    assert list(server.requests[0]["logit_bias"].values()) == [-100]
    async with serving(["4"]) as (model, server):
        assert (await model.generate(request)).notes == ("logit bias not applied",)
    async with serving([refusal(400, "logit_bias is unsupported"), "4"], tokenizer=byte_tokenizer) as (model, server):
        assert (await model.generate(request)).notes == ("logit bias not applied",)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_a_stop_that_fires_in_the_reasoning_does_not_lose_the_answer(field):
    def thinker(body):
        return said(None, **{field: "Hm."}) if "stop" in body else said("\n\n4\nQ: more", **{field: "Hm.\nQ: why?"})

    async with serving(thinker, known=True) as (model, server):
        reply = await model.generate(asking(stop=("\nQ:",)))
        await model.generate(asking(stop=("\nQ:",)))
    assert (reply.text, reply.reasoning, reply.finish) == ("4", "Hm.\nQ: why?", "stop")
    assert ["stop" in body for body in server.requests] == [True, False, False]


async def test_reasoning_written_inline_is_set_apart():
    async with serving(lambda _: "<think>\nQ: is it 5?\n</think>\n\n4\nQ: more") as (model, _):
        reply = await model.generate(asking(stop=("is it", "\nQ: more")))
    assert (reply.text, reply.reasoning) == ("4", "Q: is it 5?")


async def test_null_content_is_an_empty_reply():
    async with serving(lambda _: said(None, reasoning="So the answer is 4.")) as (model, _):
        reply = await model.generate(asking(stop=("\n",)))
    assert (reply.text, reply.truncated) == ("", False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>a</think>\n\nb", ("a", "b")),
        ("a\n</think>\n\nb", ("a", "b")),
        (" <think>never ends", ("never ends", "")),
        ("print('</think>')", ("", "print('</think>')")),
        ("x = '''<think>a</think>\n'''", ("", "x = '''<think>a</think>\n'''")),
    ],
)
def test_split_reasoning(text, expected):
    assert split_reasoning(text) == expected


@pytest.mark.parametrize("finish", ["stop", None])
async def test_a_reply_at_the_token_limit_is_possibly_truncated(finish):
    async with serving([said("a b", finish, {"completion_tokens": 50})]) as (model, _):
        reply = await model.generate(asking(max_tokens=50))
    assert reply.truncated and reply.notes == ("possibly truncated",)


async def test_missing_usage_is_unknown_and_has_no_cost():
    async with serving([said("4")], prompt_price=1, generated_price=1) as (model, _):
        assert (await model.generate(asking())).usage == Usage(None, None, None, None, 0)


@pytest.mark.parametrize(
    "cached", [{"prompt_tokens_details": {"cached_tokens": 600}}, {"prompt_cache_hit_tokens": 600}]
)
async def test_cost_follows_the_three_prices(cached):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, **cached}
    async with serving([said("4", usage=usage)], prompt_price=2, cached_price=0.5, generated_price=8) as (model, _):
        reply = await model.generate(asking())
    assert reply.usage == Usage(1000, 600, 10, pytest.approx((400 * 2 + 600 * 0.5 + 10 * 8) / 1e6), 0)


async def test_a_line_ends_with_the_whole_token_that_holds_the_newline():
    tokens = ["if", " x", ":", "\n   ", " y", "\n"]
    choice = {"text": "".join(tokens), "logprobs": {"tokens": tokens}, "finish_reason": "stop"}
    async with serving([{"choices": [choice]}], api="completions") as (model, _):
        reply = await model.generate(asking(max_lines=1))
    assert (reply.text, reply.finish) == ("if x:\n   ", "lines")


async def test_lines_ask_for_few_tokens_unless_they_turn_out_long():
    async with serving(["a\n" * 500, *["b " * 99 + "\nc"] * 2], api="completions") as (model, server):
        short = await model.generate(asking(max_tokens=500, max_lines=2))
        long = await model.generate(asking(max_tokens=500, max_lines=1))
    assert (short.text, long.text) == ("a\na\n", "b " * 99 + "\n")
    assert [body["max_tokens"] for body in server.requests] == [64, 32, 500]


@given(st.text("ab \n", max_size=30), st.lists(st.text("ab\n", min_size=1, max_size=3)), st.none() | st.integers(1, 3))
def test_cutting_leaves_a_prefix_within_every_limit(text, stops, max_lines):
    kept, limit = cut(text, stops, max_lines, tokens_of(text))
    assert text.startswith(kept) and not any(stop in kept for stop in stops)
    assert max_lines is None or kept.count("\n") <= max_lines
    assert (limit == "lines") == (kept.count("\n") == max_lines)
    assert limit or kept == text


async def test_concurrency_is_bounded_and_queueing_is_not_latency():
    async with serving(lambda _: "4", {"latency": 0.05}, concurrency=2) as (model, server):
        replies = await asyncio.gather(*(model.generate(asking()) for _ in range(40)))
    assert server.most_in_flight == 2
    assert min(reply.seconds for reply in replies[-10:]) < 0.5  # these waited at least 0.75 s for a turn


async def test_lone_surrogates_can_be_sent():
    async with serving(["4"], known=True) as (model, _):
        assert (await model.generate(asking("a\ud800"))).text == "4"


def test_identity_holds_what_changes_replies():
    model = ServerModel(URL, "a")
    assert replace(model, concurrency=1, retries=0, timeout=1, url=URL + "/").identity == model.identity
    for change in ({"name": "b"}, {"url": "http://127.0.0.1:2/v1"}, {"api": "completions"}, {"extra": {"top_k": 4}}):
        assert replace(model, **change).identity != model.identity
    named = replace(model, deployment="cluster")
    assert replace(named, url="http://127.0.0.1:2/v1").identity == named.identity


@pytest.mark.parametrize(
    ("options", "abilities"),
    [
        ({}, {"tools"}),
        ({"prefill": True}, {"prefill", "tools"}),
        ({"api": "completions"}, {"prefill", "guidance"}),
        ({"api": "completions", "top_logprobs": 0}, {"prefill"}),
    ],
)
def test_abilities_follow_the_options(options, abilities):
    assert ServerModel(URL, "a", **options).abilities == abilities


async def test_a_missing_tokenizer_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"model\.tokenizer"):
        await ServerModel(URL, "a", tokenizer=str(tmp_path)).start()


def test_calling_a_server_never_loads_torch(byte_tokenizer):
    program = f"""
import asyncio, sys
from tests.models.serving import asking, serving
async def main():
    async with serving(["4"], api="completions", tokenizer={byte_tokenizer!r}) as (model, _):
        assert (await model.generate(asking(logit_bias=(("#", -1.0),)))).text == "4"
asyncio.run(main())
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
