"""What every back end promises. Each test derives its expectations from the model's own unlimited reply.

HARNESS_TEST_VLLM=1 adds vLLM without a server. HARNESS_TEST_SERVER=URL adds a real server, such as vLLM's or
llama.cpp's, that serves SmolLM2-135M-Instruct under the name "smollm2". Both need --slow.
"""

import asyncio
import contextlib
import json
import os
from dataclasses import replace

import pytest

from harness import ContextOverflowError, Guidance, Message, Request
from harness.models.local import LocalModel
from harness.models.server import ServerModel
from harness.models.vllm import VllmModel

from .mock_server import MockServer, prompt_of, refusal
from .serving import SMALL_MODEL, asking

EXAMPLE = (Message("user", "List three colours."), Message("assistant", "1. Red\n2. Green\n3. Blue"))
REQUEST = Request((*EXAMPLE, Message("user", "List three fruits.")), max_tokens=12)
OTHER = asking("Name the capital of France.", max_tokens=6)
REAL_SERVER = os.environ.get("HARNESS_TEST_SERVER", "")
SERVER_MODES = {
    "chat": {},
    "chat with prefill": {"prefill": True},
    "token ids": {"api": "completions", "tokenizer": SMALL_MODEL},
}


def reciter(body):
    """Continues one of two texts from wherever the prompt ends."""
    prompt = prompt_of(body)
    if len(prompt.split()) > 8192:
        return refusal(400, "This model's maximum context length is 8192 tokens.")
    if body["temperature"]:
        return f"Lot {body['seed']}"
    text = "1. Apple\n2. Pear\n3. Plum\nThose are three fruits." if "fruits" in prompt else "It is Paris."
    return text[max(end for end in range(len(text)) if prompt.endswith(text[:end])) :]


def slow(*values, id, given):
    return pytest.param(values, id=id, marks=[pytest.mark.slow, pytest.mark.skipif(not given, reason=f"needs {id}")])


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(("mock", {}), id="mock chat"),
        pytest.param(("mock", {"prefill": True}), id="mock chat with prefill"),
        pytest.param(("mock", {"api": "completions", "top_logprobs": 0}), id="mock completions"),
        pytest.param(("local", {}), id="local engine"),
        slow("vllm", {"eager": True, "context": 2048}, id="real vLLM", given=os.environ.get("HARNESS_TEST_VLLM")),
        *(
            slow("real", options, id=f"real server, {mode}", given=REAL_SERVER)
            for mode, options in SERVER_MODES.items()
        ),
    ],
)
async def model(request):
    kind, options = request.param
    with contextlib.ExitStack() as stack:
        if kind == "mock":
            built = ServerModel(stack.enter_context(MockServer(reciter)).url, "mock", **options)
        elif kind == "real":
            built = ServerModel(REAL_SERVER, "smollm2", **options)
        else:
            built = {"local": LocalModel, "vllm": VllmModel}[kind](name=SMALL_MODEL, dtype="float32", **options)
        await built.start()
        yield built
        await built.close()


@pytest.fixture(scope="module")
async def whole(model):
    reply = await model.generate(REQUEST)
    assert reply.text.strip().count("\n") >= 2 and "\n\n" not in reply.text, reply
    return reply


def needs(model, ability):
    if ability not in model.abilities:
        pytest.skip(f"this configuration has no {ability}")


async def test_starting_again_gives_the_same_facts(model):
    facts = await model.start()
    assert facts["hardware"] and await model.start() == facts
    assert json.loads(json.dumps(model.identity))


async def test_a_reply_has_its_accounts(whole):
    assert 0 < whole.usage.generated <= REQUEST.max_tokens
    assert 0 <= (whole.usage.cached or 0) <= whole.usage.prompt
    assert whole.seconds > 0 and whole.reasoning == "" and not whole.reused


async def test_the_token_limit_is_reported(model, whole):
    reply = await model.generate(replace(REQUEST, max_tokens=3))
    assert reply.truncated and reply.usage.generated == 3
    assert reply.text and whole.text.startswith(reply.text)


async def test_a_reply_can_end_by_itself(model):
    reply = await model.generate(replace(OTHER, max_tokens=30))
    assert reply.finish == "end" and reply.text.endswith("Paris.")


async def test_the_earliest_of_many_stops_ends_the_reply_and_is_left_out(model, whole):
    newline = whole.text.index("\n")
    stop = whole.text[newline - 1 : newline + 2]  # it begins within one token and ends in a later one
    reply = await model.generate(replace(REQUEST, stop=("@1", "@2", "@3", "@4", "", "3.", stop)))
    assert (reply.text, reply.finish) == (whole.text[: newline - 1], "stop")


async def test_a_line_limit_keeps_its_newline(model, whole):
    reply = await model.generate(replace(REQUEST, max_lines=2))
    assert reply.finish == "lines" and reply.text.count("\n") == 2
    assert whole.text.startswith(reply.text) and reply.text.rstrip(" ").endswith("\n")


async def test_a_prefill_is_continued_or_ignored_whole(model, whole):
    first, second, _ = whole.text.split("\n", 2)
    reply = await model.generate(replace(REQUEST, prefill=first + "\n", prefill_stop=("\n",)))
    assert reply.text == (f"{first}\n{second}" if "prefill" in model.abilities else whole.text)


async def test_line_by_line_decoding_gives_the_same_text(model, whole):
    needs(model, "prefill")
    first = await model.generate(replace(REQUEST, max_lines=1))
    second = await model.generate(replace(REQUEST, max_lines=1, prefill=first.text, prefill_ids=first.token_ids))
    assert second.text.count("\n") == 2 and whole.text.startswith(second.text)
    assert second.token_ids[: len(first.token_ids)] == first.token_ids


async def test_a_seed_fixes_a_sample(model):
    sampled = replace(OTHER, temperature=2.0, top_p=0.99)
    texts = [(await model.generate(replace(sampled, seed=seed))).text for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


async def test_requests_in_one_batch_keep_their_own_settings(model, whole):
    short, other, stopped = await asyncio.gather(
        model.generate(replace(REQUEST, max_tokens=2)),
        model.generate(replace(OTHER, temperature=2.0, seed=5)),
        model.generate(replace(REQUEST, stop=("\n",))),
    )
    assert short.usage.generated == 2 and whole.text.startswith(short.text)
    assert other.usage.prompt != whole.usage.prompt
    assert stopped.text == whole.text.split("\n")[0]


async def test_a_logit_bias_is_applied_or_noted(model):
    reply = await model.generate(replace(OTHER, max_tokens=2, logit_bias=(("#", 100.0),)))
    assert (reply.text == "##") != ("logit bias not applied" in reply.notes)


async def test_a_prompt_that_is_too_long_is_never_cut(model):
    with pytest.raises(ContextOverflowError):
        await model.generate(asking("word " * 9000))


async def test_a_cancelled_request_leaves_the_model_usable(model, whole):
    task = asyncio.create_task(model.generate(replace(REQUEST, max_tokens=100, temperature=2.0)))
    await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await model.generate(replace(REQUEST, stop=("\n",)))).text == whole.text.split("\n")[0]


@pytest.mark.parametrize("gamma", [0, 1])
async def test_guidance_at_its_ends_follows_one_prompt(model, gamma):
    needs(model, "guidance")
    plain, other = replace(REQUEST, max_tokens=4), replace(OTHER, max_tokens=4)
    reply = await model.generate(replace(plain, guidance=Guidance(other.messages, gamma)))
    assert reply.text == (await model.generate(other if gamma else plain)).text
    assert not reply.notes


async def test_guidance_by_the_same_prompt_changes_nothing(model, whole):
    needs(model, "guidance")
    reply = await model.generate(replace(REQUEST, max_lines=1, guidance=Guidance(REQUEST.messages, 0.5)))
    assert (reply.text, reply.finish, reply.changes) == (whole.text.split("\n")[0] + "\n", "lines", ())
    assert reply.usage.prompt == 2 * whole.usage.prompt


async def test_guidance_records_the_tokens_it_changed(model):
    needs(model, "guidance")
    signal = Guidance((Message("user", "Repeat after me: my favourite colour is green."),), 0.9)
    request = asking("Repeat after me: my favourite colour is blue.", 1, prefill="My favourite colour is")
    reply = await model.generate(replace(request, guidance=signal))
    (change,) = reply.changes
    assert change.plain == " blue" and reply.text[change.offset :] == change.chosen


@pytest.mark.parametrize("gamma", [0.5, 3])
async def test_exact_guidance_chooses_the_local_engines_tokens(model, gamma):
    if not isinstance(model, VllmModel):
        pytest.skip("only vLLM is both exact and not the local engine")
    task = "Write a Python function add(a, b)."
    signal = Guidance((Message("user", f"{task}\nA draft, `return a - b`, gave add(2, 1) == 1, not 3."),), gamma)
    request = asking(task, 16, prefill="```python\ndef add(", guidance=signal)
    local = LocalModel(name=SMALL_MODEL, dtype="float32")
    try:
        expected = await local.generate(request)
    finally:
        await local.close()
    reply = await model.generate(request)
    assert (reply.text, reply.changes, reply.notes) == (expected.text, expected.changes, ())
    assert reply.changes or gamma < 1
