"""A model that thinks, behind each provider's dialect, with no option but its address and name."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from harness import ContextOverflowError, Message, Request, UsageError

from ..dialects import DIALECTS, OLLAMA_CONTEXT, THOUGHT_TOKENS, ollama
from ..serving import asking, serving

ANSWER = "So the answer is 4."
REQUEST = asking(max_tokens=20, stop=("\nQ:", "\n\n"), prefill="```", prefill_stop=("```",))
COUNTED = {"openai", "azure", "deepseek", "gemini", "openrouter", "vllm"}
CLOSES_THOUGHTS = {"claude", "vllm", "llama_cpp"}
every_dialect = pytest.mark.parametrize("name", DIALECTS)


@asynccontextmanager
async def hosted(name, answer=ANSWER, **options):
    """The model, and the requests that the server accepted."""
    accepted = []
    async with serving(lambda body: DIALECTS[name](body, lambda _: accepted.append(body) or answer), **options) as both:
        yield both[0], accepted


@every_dialect
@pytest.mark.parametrize("prefill", [False, True])
async def test_the_first_requests_are_answered_and_paid_for_once(name, prefill):
    count = 64 if name in ("openai", "vllm_opened_by_template") and not prefill else 3
    async with hosted(name, prefill=prefill, prompt_price=0, generated_price=1e6) as (model, accepted):
        replies = await asyncio.gather(*(model.generate(REQUEST) for _ in range(count)))
    assert len(accepted) == count
    assert {(reply.text, reply.finish, reply.thought_ran_out) for reply in replies} == {(ANSWER, "end", False)}
    (usage,) = {reply.usage for reply in replies}
    assert usage.generated == usage.cost == THOUGHT_TOKENS + 5
    assert usage.reasoning == (THOUGHT_TOKENS if name in COUNTED else None)


@every_dialect
async def test_thinking_is_sampled_and_that_is_recorded(name):
    async with hosted(name) as (model, accepted):
        await model.generate(REQUEST)
        reply = await model.generate(REQUEST)
        warm = await model.generate(replace(REQUEST, temperature=0.3, seed=7))
    refuses = name.startswith(("openai", "azure", "claude"))
    expected = None if refuses else 1.0 if name == "gemini" else 0.6
    assert accepted[1].get("temperature") == reply.sent.get("temperature") == expected
    assert reply.notes == ("temperature not applied" if refuses else f"thinking sampled at temperature {expected}",)
    assert warm.sent.get("temperature") == (None if refuses else 0.3)
    assert reply.sent.items() <= accepted[1].items() and "messages" not in reply.sent
    assert warm.sent.get("random_seed") == (7 if name == "mistral" else None)


@every_dialect
@pytest.mark.parametrize("by", ["model", "request"])
async def test_thinking_is_turned_off_or_that_is_noted(name, by):
    async with hosted(name, thinking=by != "model") as (model, accepted):
        if by == "request":
            await model.generate(REQUEST)
        replies = [await model.generate(replace(REQUEST, thinking=by != "request")) for _ in range(2)]
    for reply in replies:
        assert reply.text == ANSWER
        assert ("thinking could not be turned off" in reply.notes) == (name == "gemini") == (reply.usage.reasoning != 0)
    assert name == "gemini" or accepted[-1].get("temperature", 0) == 0


@every_dialect
async def test_an_effort_is_sent_or_noted(name):
    async with hosted(name, effort="high") as (model, accepted):
        reply = await model.generate(REQUEST)
    assert reply.text == ANSWER and accepted[0]["reasoning_effort"] == reply.sent["reasoning_effort"] == "high"
    is_heeded = name in ("openai", "azure", "gemini", "mistral", "openrouter", "ollama")
    assert ("effort sent, but the server may ignore it" in reply.notes) != is_heeded


@pytest.mark.parametrize("name", ["openai", "mistral"])
async def test_an_effort_that_the_provider_refuses_is_a_usage_error(name):
    async with hosted(name, effort="utmost") as (model, _):
        with pytest.raises(UsageError, match=r"model\.effort"):
            await model.generate(REQUEST)


@pytest.mark.parametrize("name", [name for name in DIALECTS if name != "vllm_opened_by_template"])
async def test_a_thought_that_runs_out_is_closed_where_the_server_can_and_is_never_the_answer(name):
    async with hosted(name, thinking_tokens=2000) as (model, _):
        reply = await model.generate(REQUEST)
    assert reply.thought_ran_out and reply.usage.generated <= 2020
    assert (reply.text, reply.truncated) == ((ANSWER, False) if name in CLOSES_THOUGHTS else ("", True))


@every_dialect
async def test_nothing_is_generated_past_the_budget(name):
    async with hosted(name) as (model, accepted):
        replies = [await model.generate(replace(REQUEST, tokens_left=1500)) for _ in range(2)]
    assert [reply.usage.generated for reply in replies] == [1500, 1500] and len(accepted) == 2


@pytest.mark.parametrize("name", sorted(COUNTED))
async def test_an_answer_is_held_to_its_limit_where_its_tokens_are_known(name):
    async with hosted(name, " word" * 100) as (model, _):
        reply = await model.generate(REQUEST)
    assert (reply.text, reply.finish) == (" word" * 20, "length")


@pytest.mark.parametrize(
    ("name", "text", "notes"),
    [
        ("vllm", "```" + ANSWER, ()),
        ("mistral", "```" + ANSWER, ()),
        ("openai", ANSWER, ("prefill ignored: the server refuses it",)),
        ("claude_adaptive", ANSWER, ("temperature not applied", "prefill ignored: the server refuses it")),
    ],
)
async def test_without_thinking_a_prefill_is_honoured_unless_it_is_refused(name, text, notes):
    async with hosted(name, prefill=True) as (model, _):
        replies = [await model.generate(replace(REQUEST, thinking=False)) for _ in range(2)]
    assert {(reply.text, reply.notes) for reply in replies} == {(text, notes)}


async def test_the_providers_own_charge_is_the_cost_where_no_price_is_set():
    async with hosted("openrouter") as (model, _):
        assert (await model.generate(REQUEST)).usage.cost == 0.25


@pytest.mark.parametrize(
    ("words", "is_cut"),
    [([4000], False), ([4096], False), ([4200], True), ([50, 50, 4000], True), ([9000, 5, 5], True), ([9] * 9, False)],
)
async def test_ollamas_silent_cut_is_noticed(words, is_cut):
    turns = tuple(Message(("user", "assistant")[index % 2], "word " * count) for index, count in enumerate(words))
    async with serving(lambda body: ollama(body, lambda _: ANSWER, OLLAMA_CONTEXT)) as (model, server):
        if is_cut:
            with pytest.raises(ContextOverflowError, match="OLLAMA_CONTEXT_LENGTH"):
                await model.generate(Request(turns, 20))
        else:
            assert [(await model.generate(Request(turns, 20))).text for _ in range(3)] == [ANSWER] * 3
            assert len(server.requests) <= 4
