"""The top-k rule, against scripted next-token distributions."""

import math

import pytest

from harness import Guidance, InfrastructureError, Message, TokenChange, UsageError
from harness.models.guidance import top_choice
from harness.models.server.wire import Token

from ..serving import asking, serving

USAGE = {"prompt_tokens": 10, "completion_tokens": 1}


def guided(gamma, **fields):
    return asking("plain:", guidance=Guidance((Message("user", "signal:"),), gamma), **fields)


def by_text(probabilities):
    """One token in vLLM's layout."""
    top = {text: math.log(probability) for text, probability in probabilities.items()}
    choice = {"text": next(iter(top)), "finish_reason": "length", "logprobs": {"top_logprobs": [top]}}
    return {"choices": [choice], "usage": USAGE}


def by_id(*tokens):
    """One token in llama.cpp's layout."""
    top = [{"id": number, "token": text, "logprob": math.log(probability)} for number, text, probability in tokens]
    logprobs = {"content": [top[0] | {"top_logprobs": top}]}
    return {"choices": [{"text": top[0]["token"], "finish_reason": "length", "logprobs": logprobs}], "usage": USAGE}


@pytest.mark.parametrize(("top_k", "winner", "notes"), [(2, "a", ()), (9, "c", ("approximate guidance (top 5)",))])
async def test_a_top_k_that_the_server_can_list_is_exact(top_k, winner, notes):
    table = {"plain:": {"a": 0.6, "b": 0.399999, "c": 0.000001}, "signal:": {"a": 0.6, "b": 0.399, "c": 0.001}}
    request = asking("plain:", guidance=Guidance((Message("user", "signal:"),), 3, top_k), max_tokens=1)
    async with serving(lambda body: by_text(table[body["prompt"]]), api="completions") as (model, _):
        reply = await model.generate(request)
    assert (reply.text, reply.notes) == (winner, notes)


@pytest.mark.parametrize(("top", "winner"), [(3, "c"), (2, "a")])
async def test_the_third_token_wins_only_when_it_is_listed(top, winner):
    table = {"plain:": {"a": 0.6, "b": 0.399999, "c": 0.000001}, "signal:": {"a": 0.6, "b": 0.399, "c": 0.001}}
    async with serving(lambda body: by_text(table[body["prompt"]]), api="completions", top_logprobs=top) as (model, _):
        reply = await model.generate(guided(3, max_tokens=1))
    assert (reply.text, reply.finish, reply.notes) == (winner, "length", (f"approximate guidance (top {top})",))


def test_only_the_plain_prompts_tokens_can_win():
    a, b, c = Token("a"), Token("b"), Token("c")
    assert top_choice({a: -0.1, b: -3.0}, {c: -0.01, b: -6.0}, 0.5) == b


async def test_a_line_is_decoded_with_its_changes_and_accounts():
    table = {
        "plain: x": {" +": 0.6, " -": 0.4},
        "signal: x": {" -": 0.9, " +": 0.1},
        "plain: x -": {"\n  ": 1.0},
        "signal: x -": {"\n  ": 1.0},
    }
    options = {"api": "completions", "prompt_price": 1e6, "generated_price": 0}
    async with serving(lambda body: by_text(table[body["prompt"]]), **options) as (model, _):
        reply = await model.generate(guided(0.5, prefill="x", max_lines=1))
    assert (reply.text, reply.finish, reply.changes) == ("x -\n  ", "lines", (TokenChange(1, " -", " +"),))
    assert (reply.usage.prompt, reply.usage.generated, reply.usage.cost) == (20, 2, 40)


async def test_two_ids_with_one_text_keep_separate_probabilities():
    table = {
        "plain:": by_id((1, "a", 0.5), (2, "b", 0.3), (3, "a", 0.2)),
        "signal:": by_id((3, "a", 0.5), (2, "b", 0.49), (1, "a", 0.01)),
    }
    async with serving(lambda body: table[body["prompt"]], api="completions") as (model, _):
        assert (await model.generate(guided(0.5, max_tokens=1))).text == "b"


async def test_with_a_tokenizer_the_chosen_ids_continue_both_prompts(byte_tokenizer):
    from transformers import PreTrainedTokenizerFast

    line = PreTrainedTokenizerFast.from_pretrained(byte_tokenizer).encode("é\n", add_special_tokens=False)

    def script(body):
        assert body["return_tokens_as_token_ids"]
        last = body["prompt"][-1]
        return by_text({f"token_id:{line[line.index(last) + 1 if last in line else 0]}": 1.0})

    async with serving(script, api="completions", tokenizer=byte_tokenizer) as (model, _):
        reply = await model.generate(guided(3, max_lines=1))
    assert (reply.text, reply.token_ids) == ("é\n", tuple(line))


@pytest.mark.parametrize("end", ["<|im_end|>", "</s>"])
async def test_guidance_can_choose_to_end(end):
    table = {"plain:": {"a": 0.6, end: 0.4}, "signal:": {"a": 0.5, end: 0.5}}
    async with serving(lambda body: by_text(table[body["prompt"]]), api="completions") as (model, _):
        reply = await model.generate(guided(3))
    assert (reply.text, reply.finish) == ("", "end")


async def test_a_stop_can_span_guided_tokens():
    async with serving(lambda _: by_text({"`": 1.0}), api="completions") as (model, _):
        reply = await model.generate(guided(3, prefill="x", prefill_stop=("```",)))
    assert (reply.text, reply.finish) == ("x", "stop")


@pytest.mark.parametrize("part", ["\ufffd", by_text({"": 0.6, "\n": 0.4})], ids=["llama.cpp", "vLLM"])
async def test_a_character_that_spans_tokens_is_taken_unguided(part):
    def script(body):
        return "😀 and" if body["max_tokens"] > 1 else part

    async with serving(script, api="completions") as (model, _):
        reply = await model.generate(guided(0.5, max_tokens=1))
    assert reply.text == "😀" and "multi-byte character left unguided" in reply.notes


@pytest.mark.parametrize(("gamma", "prompt"), [(0, "plain:"), (1, "signal:")])
async def test_one_prompt_suffices_at_gamma_0_and_1(gamma, prompt):
    async with serving(["a b\nc"], api="completions") as (model, server):
        reply = await model.generate(guided(gamma, max_lines=1))
    assert (reply.text, reply.notes) == ("a b\n", ())
    assert [body["prompt"] for body in server.requests] == [prompt]


@pytest.mark.parametrize("api", ["chat", "completions"])
async def test_a_server_that_cannot_guide_is_refused(api):
    async with serving(lambda _: "a", api=api) as (model, _):
        with pytest.raises(UsageError, match="log-probabilities"):
            await model.generate(guided(3))


async def test_impossible_log_probabilities_are_an_infrastructure_error():
    async with serving(lambda _: by_text({"a": 7.0}), api="completions") as (model, _):
        with pytest.raises(InfrastructureError):
            await model.generate(guided(3))
