"""A server's failure is never an answer, and its key is never shown."""

import asyncio
import socket
import time
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import ContextOverflowError, InfrastructureError, UsageError
from harness.errors import FilteredError
from harness.models.server import ServerModel
from harness.models.server.complaints import Complaint

from ..mock_server import BROKEN, DROPPED, RATE_LIMITED, Raw, refusal
from ..serving import asking, serving

KEY = "sk-test-0123456789abcdef"


async def test_retry_after_is_honoured_and_left_out_of_latency():
    slow_down = refusal(429, "Slow down.", {"Retry-After": "1"})
    async with serving([slow_down, slow_down, "4"]) as (model, server):
        await model.start()
        began = time.monotonic()
        reply = await model.generate(asking())
        assert time.monotonic() - began - reply.seconds >= 2
    assert (reply.text, len(server.requests)) == ("4", 3)


@pytest.mark.parametrize("fault", [RATE_LIMITED, BROKEN, DROPPED], ids=["429", "500", "dropped"])
async def test_endless_faults_are_an_infrastructure_error(fault):
    async with serving(lambda _: fault, retries=1) as (model, server):
        with pytest.raises(InfrastructureError):
            await model.generate(asking())
    assert len(server.requests) == 2


async def test_a_slow_server_is_an_infrastructure_error():
    async with serving(["4"], {"latency": 2}, timeout=0.2, retries=0) as (model, _):
        with pytest.raises(InfrastructureError, match=r"model\.timeout"):
            await model.generate(asking())


async def test_a_server_that_is_down_is_an_infrastructure_error():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InfrastructureError, match="is down"):
            await ServerModel(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", "mock").start()


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<html>Gateway</html>",
        "[]",
        '{"choices": [{"message": {"content": "So the ans',
        "[" * 100_000,
        {"choices": []},
        {"choices": [None]},
        {"choices": [{"finish_reason": "stop"}]},
        {"choices": [{"message": {}, "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": None}}]},
        {"choices": [{"message": {"content": 4}, "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": "So"}, "finish_reason": "abort"}]},
        {"choices": [{"message": {"content": "4"}}], "usage": {"completion_tokens": -1}},
    ],
    ids=lambda body: str(body)[:70],
)
async def test_nonsense_is_an_infrastructure_error(body):
    async with serving([Raw(200, body)]) as (model, _):
        with pytest.raises(InfrastructureError, match="other than a completion"):
            await model.generate(asking())


async def test_a_wrong_model_name_is_a_usage_error_at_once():
    async with serving(["4"], name="mook") as (model, _):
        with pytest.raises(UsageError, match=r"mook.*model\.name"):
            await model.generate(asking())


async def test_a_wrong_name_is_caught_where_the_server_would_answer_to_any():
    async with serving(["4"], {"owner": "llamacpp"}, name="mook") as (model, _):
        with pytest.raises(UsageError, match=r"set model\.name to 'mock'"):
            await model.start()


async def test_the_key_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    async with serving(["4"], {"key": KEY}) as (model, _):
        assert (await model.generate(asking())).text == "4"
        assert KEY not in f"{model!r} {model.identity} {await model.start()}"


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429, 500])
async def test_an_error_that_echoes_the_key_does_not_show_it(status, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level("DEBUG")
    async with serving(lambda _: refusal(status, f"Bad token {KEY}"), retries=0) as (model, server):
        with pytest.raises(UsageError if status < 429 else InfrastructureError) as caught:
            await model.generate(asking())
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert len(server.requests) == 1


@pytest.mark.parametrize("key", ["", "wrong", "two\nlines", "clé"])
async def test_a_wrong_key_is_a_usage_error(key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    async with serving(["4"], {"key": KEY}) as (model, _):
        with pytest.raises(UsageError, match="OPENAI_API_KEY"):
            await model.generate(asking())


@pytest.mark.parametrize(
    "url",
    [
        f"http://me:{KEY}@127.0.0.1:1/v1",
        f"http://127.0.0.1:1/v1?key={KEY}",
        f"127.0.0.1/{KEY}",
        f"http://127.0.0.1:{KEY}/v1",
        "http://[/v1",
        "",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(UsageError, match=r"model\.url") as caught:
        ServerModel(url, "mock")
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "too_long",
    [
        refusal(400, "This model's maximum context length is 8192 tokens. However, your prompt contains 9000."),
        refusal(400, "request (9001 tokens) exceeds the available context size (8192 tokens), try increasing it"),
        refusal(400, "max_tokens=9000 cannot be greater than max_model_len=8192."),
        refusal(400, "Too much input.", code="context_length_exceeded"),
        Raw(400, [{"error": {"message": "The input token count (9000) exceeds the maximum number of tokens."}}]),
        refusal(400, "Provider returned error", metadata={"error_type": "context_length_exceeded"}),
        refusal(200, "Provider returned error", metadata={"raw": '{"error": {"message": "prompt is too long"}}'}),
    ],
)
async def test_a_prompt_that_is_too_long_is_reported_as_such(too_long, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    async with serving(lambda _: too_long) as (model, _):
        with pytest.raises(ContextOverflowError):
            await model.generate(asking())


async def test_a_prompt_that_fits_is_answered_though_its_limit_would_not():
    too_long = refusal(400, "This model's maximum context length is 64 tokens.")
    async with serving(lambda body: too_long if body["max_tokens"] else "4") as (model, _):
        assert (await model.generate(asking())).text == "4"


async def test_cancelling_frees_the_place_of_a_request():
    async with serving(lambda _: "4", {"latency": 30}, concurrency=1) as (model, server):
        stuck = asyncio.create_task(model.generate(asking()))
        while not server.in_flight:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)
        server.latency = 0
        stuck.cancel()
        assert (await asyncio.wait_for(model.generate(asking()), 10)).text == "4"


@pytest.mark.parametrize(
    "empty",
    [
        refusal(429, "You exceeded your current quota.", type="insufficient_quota", code="spend_limit_exceeded"),
        refusal(402, "Top up."),
        refusal(200, "Top up.", code=402),
        refusal(400, "Your credit balance is too low to access the API."),
    ],
)
async def test_an_empty_account_is_asked_once(empty):
    async with serving(lambda _: empty) as (model, server):
        errors = await asyncio.gather(*(model.generate(asking()) for _ in range(8)), return_exceptions=True)
    assert all(isinstance(error, UsageError) and "no credit" in str(error) for error in errors)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("filtered", "reason"),
    [
        (refusal(400, "It broke a rule.", code="content_filter", param="prompt"), "broke a rule"),
        (refusal(403, "Not allowed.", code=403, metadata={"reasons": ["violence"]}), "violence"),
        (refusal(400, "Content Exists Risk"), "Risk"),
    ],
)
async def test_a_filtered_first_prompt_has_its_reason_and_the_next_is_answered(filtered, reason):
    async with serving([filtered, "4"]) as (model, _):
        with pytest.raises(FilteredError, match=reason):
            await model.generate(asking())
        assert (await model.generate(asking())).text == "4"


async def test_a_filtered_reply_is_finished_and_noted():
    cut = {"choices": [{"message": {"role": "assistant"}, "finish_reason": "content_filter: RECITATION"}]}
    async with serving([cut]) as (model, _):
        reply = await model.generate(asking())
    assert (reply.text, reply.notes) == ("", ("cut by the server's content filter",))


OVERLOADED = {"error": {"code": 502, "message": "Upstream is overloaded"}}


@pytest.mark.parametrize("body", [OVERLOADED, [OVERLOADED], {"choices": [{"message": {"content": "So"}} | OVERLOADED]}])
async def test_an_error_inside_a_200_is_retried_and_shown(body):
    error = Raw(200, body, {"Retry-After": "0.01"})
    async with serving([error, "4", error, error], retries=1) as (model, _):
        assert (await model.generate(asking())).text == "4"
        with pytest.raises(InfrastructureError, match="Upstream is overloaded"):
            await model.generate(asking())


_NAMES = st.sampled_from(["error", "message", "detail", "metadata", "raw", "reasons", "code", "param", "choices"])


@given(
    st.recursive(
        st.none() | st.integers() | st.text(), lambda one: st.lists(one) | st.dictionaries(_NAMES, one), max_leaves=8
    )
)
def test_any_json_is_read_as_a_complaint(body):
    assert isinstance(Complaint.parse(500, body).message, str)
    assert Complaint.within(body) is None or "error" in str(body)
