"""Finding out whether a model thinks, and keeping thought and answer to their own limits."""

import asyncio
from dataclasses import replace

import pytest

from harness import Message, Request, UsageError
from harness.models.server import ServerModel
from harness.records.redaction import REDACTED

from ..dialects import DIALECTS
from ..mock_server import prompt_of, refusal
from ..serving import asking, serving

THOUGHT = "<think>\n" + "hm " * 200 + "\n</think>\n\n"


async def test_a_model_that_does_not_think_is_held_to_the_limit_from_the_first_request():
    async with serving(lambda _: " word" * 500) as (model, server):
        replies = await asyncio.gather(*(model.generate(asking(max_tokens=7)) for _ in range(8)))
    assert {(one.text, one.finish, one.usage.generated, one.usage.reasoning, one.sent) for one in replies} == {
        (" word" * 7, "length", 7, 0, None)
    }
    assert [body["max_tokens"] for body in server.requests[1:]] == [7] * 8


async def test_a_model_that_does_not_think_gets_its_first_prefill():
    async with serving(lambda body: " 4" if len(body["messages"]) > 1 else "Four", prefill=True) as (model, _):
        reply = await model.generate(asking(prefill="It is"))
    assert (reply.text, reply.notes) == ("It is 4", ())


async def test_a_model_that_begins_to_think_later_is_given_room():
    async with serving(lambda _: THOUGHT + "4", known=True) as (model, server):
        replies = [await model.generate(asking()) for _ in range(2)]
    assert [reply.text for reply in replies] == ["4", "4"] and len(server.requests) == 3


async def test_a_first_thought_that_loops_is_sampled_again():
    async with serving(lambda body: THOUGHT + "4" if body["temperature"] else "<think>" + " hm" * 20000) as (model, _):
        reply = await model.generate(asking())
    assert (reply.text, reply.thought_ran_out) == ("4", False)


async def test_a_cut_thought_without_an_opening_mark_is_no_answer():
    bare = THOUGHT.removeprefix("<think>\n")
    async with serving([bare + "4", "So the answer is 5. " * 100], thinking_tokens=300) as (model, _):
        await model.generate(asking())
        reply = await model.generate(asking())
    assert (reply.text, reply.truncated, reply.thought_ran_out) == ("", True, True)


@pytest.mark.parametrize("thinks", [True, False])
async def test_a_model_that_imitates_thoughtless_exemplars_gets_them_in_one_turn(thinks):
    turns = (Message("system", "Add."), Message("user", "1+1"), Message("assistant", "two"), Message("user", "2+2"))

    def imitator(body):
        return THOUGHT * (thinks and len(body["messages"]) == 2) + "four"

    async with serving(imitator, {"owner": "llamacpp"}) as (model, server):
        replies = await asyncio.gather(*(model.generate(Request(turns, 9)) for _ in range(4)))
    assert {(reply.text, reply.thought, "one message" in str(reply.notes)) for reply in replies} == {
        ("four", thinks, thinks)
    }
    assert len(server.requests) == 5 and len({reply.usage for reply in replies}) == 1
    assert all(turn.content in prompt_of(server.requests[-1]) for turn in turns)


async def test_tokens_left_out_of_the_completion_count_are_generated_once():
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 1010}
    said = {"choices": [{"message": {"content": "4"}, "finish_reason": "stop"}], "usage": usage}
    async with serving([said], prompt_price=0, generated_price=1e6) as (model, _):
        counts = (await model.generate(asking())).usage
    assert (counts.generated, counts.reasoning, counts.cost) == (910, 900, 910)


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: {asked}. This model supports at most 8192 completion tokens.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8,192]",
        "maxOutputTokens is out of range.",
    ],
)
@pytest.mark.parametrize("name", ["deepseek", "claude"])
async def test_a_limit_that_is_too_large_is_lowered(name, message):
    def capped(body):
        too_large = refusal(400, message.format(asked=body["max_tokens"]))
        return too_large if body["max_tokens"] > 8192 else DIALECTS[name](body, lambda _: "4")

    async with serving(capped) as (model, server):
        await model.generate(asking())
        await model.generate(asking())
        server.requests.clear()
        reply = await model.generate(asking())
    assert reply.text == "4" and reply.usage.generated > 3000
    assert len(server.requests) == 1 and 4096 < reply.sent["max_tokens"] <= 8192


async def test_the_users_own_switch_wins_and_no_secret_is_recorded():
    extra = {"chat_template_kwargs": {"enable_thinking": False}, "api_key": "sk-0123456789"}
    async with serving(lambda body: DIALECTS["vllm"](body, lambda _: "4"), extra=extra) as (model, server):
        reply = await model.generate(asking())
    assert not reply.thought and reply.sent["api_key"] == REDACTED
    assert not {"thinking", "reasoning"} & set(server.requests[0])


@pytest.fixture(scope="module")
def thinking_tokenizer(byte_tokenizer, tmp_path_factory):
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast.from_pretrained(byte_tokenizer)
    tokenizer.chat_template += "{% if enable_thinking %}<think>\n{% else %}<think>\n\n</think>\n\n{% endif %}"
    folder = tmp_path_factory.mktemp("thinking")
    tokenizer.save_pretrained(folder)
    return tokenizer, str(folder)


async def test_completions_close_a_thought_that_runs_out(thinking_tokenizer):
    tokenizer, folder = thinking_tokenizer

    def endless(body):
        return "4\nQ: next" if "</think>" in tokenizer.decode(body["prompt"]) else "\nQ: hm" * 500

    async with serving(endless, api="completions", tokenizer=folder, thinking_tokens=90) as (model, server):
        reply = await model.generate(asking(max_tokens=9, stop=("\nQ:",), prefill="It is"))
    assert (reply.text, reply.finish, reply.thought_ran_out, reply.usage.generated) == ("4", "stop", True, 94)
    assert reply.reasoning.count("hm") == 30 and [body["max_tokens"] for body in server.requests] == [90, 9]


async def test_completions_carry_an_effort_in_the_prompt(byte_tokenizer, thinking_tokenizer, tmp_path):
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast.from_pretrained(byte_tokenizer)
    tokenizer.chat_template = "Effort: {{ reasoning_effort }}\n" + tokenizer.chat_template
    tokenizer.save_pretrained(tmp_path)
    async with serving(lambda _: "4", api="completions", tokenizer=str(tmp_path), effort="low") as (model, server):
        await model.generate(asking())
    assert tokenizer.decode(server.requests[-1]["prompt"]).startswith("Effort: low\n")
    for without_a_place in (None, thinking_tokenizer[1]):
        with pytest.raises(UsageError, match=r"effort"):
            async with serving(lambda _: "4", api="completions", tokenizer=without_a_place, effort="low") as (model, _):
                await model.generate(asking())


async def test_completions_without_a_tokenizer_close_a_thought_by_its_marks():
    def endless(body):
        return "4" if "</think>" in body["prompt"] else "<think>" + " hm" * 500

    async with serving(endless, api="completions", thinking_tokens=90) as (model, _):
        reply = await model.generate(asking())
    assert (reply.text, reply.finish, reply.thought_ran_out) == ("4", "end", True)


def test_only_options_of_thinking_that_are_set_name_another_model():
    model = ServerModel("http://127.0.0.1:1/v1", "a")
    assert not {"thinking_tokens", "effort"} & set(model.identity)
    assert replace(model, effort="low").identity != model.identity != replace(model, thinking_tokens=9).identity
    with pytest.raises(UsageError, match=r"model\.effort"):
        replace(model, effort="low", thinking=False)
